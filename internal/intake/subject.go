package intake

import (
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// takeSubject freezes the code that the run is about.
func (d *draft) takeSubject(ctx context.Context) (err error) {
	if err := d.refuseStrayFlags(); err != nil {
		return err
	}
	if d.spec.Builds() {
		return d.takeBuild(ctx)
	}
	for _, glob := range slices.Concat(d.Paths, d.Config.Exclude) {
		if !doublestar.ValidatePattern(glob) {
			return fault.Usage("%q is no valid glob", glob).Next("close its brackets, or put \\ before them")
		}
	}
	if err := d.takeProofTerms(); err != nil {
		return err
	}
	if err := d.takeSnapshot(ctx); err != nil {
		return err
	}
	if d.spec.Type.Subject == run.SubjectChange {
		err = d.takeChange(ctx)
	} else {
		err = d.checkScope(ctx)
	}
	if err != nil {
		return err
	}
	return d.takeGuidance(ctx)
}

func (d *draft) takeSnapshot(ctx context.Context) (err error) {
	if d.At != "" {
		d.spec.Snapshot, err = d.Source.SnapshotAt(ctx, d.At)
	} else {
		d.spec.Snapshot, err = d.Source.Snapshot(ctx, d.folder.Path(store.IndexFile), d.Home.Dir)
	}
	return err
}

func (d *draft) checkScope(ctx context.Context) error {
	if len(d.Paths) == 0 {
		return nil
	}
	files, err := d.Source.Files(ctx, d.spec.Snapshot.Commit)
	if err == nil && !slices.ContainsFunc(files, func(file string) bool { return pathglob.Matches(d.Paths, file) }) {
		return fault.Usage("no file matches %s", strings.Join(d.Paths, " or ")).Next("check the glob; ** crosses folders")
	}
	return err
}

func (d *draft) takeChange(ctx context.Context) error {
	base, baseName, err := d.Source.Base(ctx, d.Base, d.spec.Snapshot.Head)
	if err != nil {
		return err
	}
	exclude, err := d.exclusions(ctx, base)
	if err != nil {
		return err
	}
	selection := workspace.Selection{Only: d.Paths, Exclude: exclude, Generated: d.Generated, Own: d.Home.Dir}
	change, err := d.Source.Diff(ctx, base, d.spec.Snapshot, selection)
	if err != nil {
		return err
	}
	d.spec.Change = &run.Change{Base: base, BaseName: baseName, Excluded: change.Excluded, Unreadable: change.Unreadable}
	files := change.Files
	if len(files) == 0 {
		return d.emptyDiff()
	}
	if err := d.takeIntent(ctx); err != nil {
		return err
	}
	inline, overflow := workspace.Split(files)
	inline = d.secrets.Known.Text(inline)
	overflow = d.secrets.Known.Text(overflow)
	for _, file := range files {
		d.spec.Change.Files = append(d.spec.Change.Files, file.ChangedFile)
	}
	d.spec.Change.Inline, err = d.folder.Put("change.diff", []byte(inline))
	if err != nil || overflow == "" {
		return err
	}
	d.spec.Change.Overflow, err = d.folder.Put("change-overflow.diff", []byte(overflow))
	return err
}

func (d *draft) emptyDiff() error {
	change := d.spec.Change
	switch {
	case len(change.Unreadable) > 0:
		return fault.Usage("nothing to review: no agent could read what changed since %s: %s",
			change.BaseName, withReasons(change.Unreadable)).
			Next("review that yourself; an untracked file is reviewed once you add it with `git add --force`")
	case len(change.Excluded) > 0:
		return fault.Usage("nothing to review: all that changed since %s is left out: %s",
			change.BaseName, withReasons(change.Excluded)).
			Next("add --include-generated to review lockfiles and generated files")
	case len(d.Paths) > 0:
		return fault.Usage("nothing to review: no changes since %s match %s", change.BaseName, strings.Join(d.Paths, " or ")).
			Next("check the glob; ** crosses folders")
	default:
		return fault.Usage("nothing to review: the diff against %s is empty", change.BaseName).
			Next("make a change, or name an earlier base, such as `--base HEAD~1`")
	}
}

func withReasons(omitted []run.Omission) string {
	names := make([]string, len(omitted))
	for i, o := range omitted {
		names[i] = o.Path + " (" + o.Reason + ")"
	}
	return text.Capped(names, 5)
}
