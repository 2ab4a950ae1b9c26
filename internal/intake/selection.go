package intake

import (
	"cmp"
	"context"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// SinceLast is the one value that Subject.Since takes.
const SinceLast = "last"

// HookIndexVariable is set by git for the hooks of a commit, to the index that is being committed.
const HookIndexVariable = "GIT_INDEX_FILE"

// Subject says which change a run is about, where that is not all the work on the branch.
type Subject struct {
	// Commit is one commit, and Range those of "A..B".
	Commit, Range string
	// Staged takes the index in place of the working tree.
	Staged bool
	// Since gives the agents only what has changed after the branch's last review.
	Since string
}

// checkSubject refuses flags that each name the change in another way.
func (r Request) checkSubject() error {
	given := map[run.Flag]bool{
		run.FlagCommit: r.Commit != "", run.FlagRange: r.Range != "", run.FlagStaged: r.Staged,
		run.FlagSince: r.Since != "", run.FlagPull: r.Pull != nil,
		run.FlagAt: r.At != "" && r.Pull == nil, run.FlagBase: r.Base != "" && r.Pull == nil,
	}
	for _, rule := range []struct {
		flag   run.Flag
		others []run.Flag
	}{
		{run.FlagCommit, []run.Flag{run.FlagRange, run.FlagStaged, run.FlagSince, run.FlagPull, run.FlagAt, run.FlagBase}},
		{run.FlagRange, []run.Flag{run.FlagStaged, run.FlagSince, run.FlagPull, run.FlagAt, run.FlagBase}},
		{run.FlagStaged, []run.Flag{run.FlagPull, run.FlagAt}},
	} {
		for _, other := range rule.others {
			if given[rule.flag] && given[other] {
				return fault.Usage("%s and %s each say what to review", rule.flag, other).Next("leave one of them out")
			}
		}
	}
	return nil
}

// takeSnapshot freezes the code as it is after the change.
func (d *draft) takeSnapshot(ctx context.Context) (err error) {
	switch {
	case d.Since != "" && d.Since != SinceLast:
		return d.refuseSince(ctx)
	case d.Commit != "":
		d.spec.Snapshot, err = d.snapshotOfCommit(ctx, run.FlagCommit, d.Commit)
	case d.Range != "":
		_, end, isRange := rangeEnds(d.Range)
		if !isRange {
			return fault.Usage("--range takes two commits, as in main..HEAD, and %q has no two dots", d.Range).
				Next("for one commit, use `--commit %s`", d.Range)
		}
		d.spec.Snapshot, err = d.snapshotOfCommit(ctx, run.FlagRange, end)
	case d.Staged:
		d.spec.Snapshot, err = d.Source.SnapshotStaged(ctx, d.folder.Path(store.IndexFile), d.Shell.Get(HookIndexVariable))
	case d.At != "":
		d.spec.Snapshot, err = d.Source.SnapshotAt(ctx, d.At)
	default:
		d.spec.Snapshot, err = d.Source.Snapshot(ctx, d.folder.Path(store.IndexFile), d.Home.Dir)
	}
	return err
}

func (d *draft) refuseSince(ctx context.Context) error {
	err := fault.Usage("--since takes only the word %s, for the branch's last review", SinceLast)
	if _, unknown := d.Source.Resolve(ctx, "", d.Since); unknown != nil {
		return err.Next("use `--since last`, or give --base the commit after which to start")
	}
	return err.Next("for the changes after that commit, use `--base %s`", d.Since)
}

// snapshotOfCommit names the snapshot by the commit's id. Reviews with one name share their findings, and HEAD is
// another commit each time.
func (d *draft) snapshotOfCommit(ctx context.Context, flag run.Flag, revision string) (run.Snapshot, error) {
	if _, _, isRange := rangeEnds(revision); isRange && flag == run.FlagCommit {
		return run.Snapshot{}, fault.Usage("--commit takes one commit, and %s is a range", revision).
			Next("use `--range %s`", revision)
	}
	commit, err := d.Source.Resolve(ctx, string(flag), revision)
	if err != nil {
		return run.Snapshot{}, err
	}
	return d.Source.SnapshotAt(ctx, commit)
}

// rangeEnds reads "A..B" and "A...B". As in git, an end that is left out is HEAD.
func rangeEnds(spec string) (start, end string, isRange bool) {
	start, end, isRange = strings.Cut(spec, "..")
	return cmp.Or(start, "HEAD"), cmp.Or(strings.TrimPrefix(end, "."), "HEAD"), isRange
}

// findBase returns the commit that the change is compared with, and the name under which the report shows it.
func (d *draft) findBase(ctx context.Context) (commit, name string, err error) {
	head := d.spec.Snapshot.Head
	switch {
	case d.Commit != "":
		return d.parentOf(ctx, head)
	case d.Range != "":
		start, _, _ := rangeEnds(d.Range)
		if _, err := d.Source.Resolve(ctx, string(run.FlagRange), start); err != nil {
			return "", "", err
		}
		return d.Source.Base(ctx, start, head)
	case d.Staged && d.Base == "" && d.Since == "" && head != "":
		return head, "HEAD", nil
	default:
		return d.Source.Base(ctx, d.Base, head)
	}
}

func (d *draft) parentOf(ctx context.Context, commit string) (parent, name string, err error) {
	parents, err := d.Source.Parents(ctx, commit)
	if err != nil {
		return "", "", err
	}
	if len(parents) == 0 {
		parent, err = d.Source.EmptyCommit(ctx)
		return parent, "the empty repository", err
	}
	if len(parents) > 1 {
		d.note("Commit %.10s is a merge. It is compared with its first parent, so the change is all that it brought in.",
			commit)
	}
	return parents[0], commit[:10] + "^", nil
}
