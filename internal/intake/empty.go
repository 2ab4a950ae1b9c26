package intake

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// ErrNothingToReview refuses a change that is empty, or all left out. A change that no agent could read is neither.
var ErrNothingToReview = errors.New("nothing to review")

// emptyDiff says why there is nothing to review, with advice that fits this repository as it is.
func (d *draft) emptyDiff(ctx context.Context) error {
	change := d.spec.Change
	switch {
	case len(change.Unreadable) > 0:
		return fault.Usage("nothing to review: no agent could read what changed since %s: %s",
			change.BaseName, withReasons(change.Unreadable)).
			Next("review that yourself; an untracked file is reviewed once you add it with `git add --force`")
	case len(change.Excluded) > 0:
		return fault.Usage("%w: all that changed since %s is left out: %s", ErrNothingToReview,
			change.BaseName, withReasons(change.Excluded)).Next("%s", adviceOnExcluded(change.Excluded))
	}
	changed, err := d.Source.Changed(ctx, change.Base, d.spec.Snapshot.Commit)
	if err != nil {
		return err
	}
	if d.Staged { // a hook lets an empty change through, and with a mistyped glob every change would be
		if err := d.checkScope(ctx); err != nil {
			return err
		}
	}
	if len(d.Paths) > 0 && len(changed) > 0 {
		globs := strings.Join(d.Paths, " or ")
		return fault.Usage("%w: no changes since %s match %s", ErrNothingToReview, change.BaseName, globs).
			Next("check the glob; ** crosses folders, and what has changed is %s", text.Line(text.Capped(changed, 5)))
	}
	return fault.Usage("%w: the diff against %s is empty", ErrNothingToReview, change.BaseName).
		Next("%s", d.adviceOnEmpty(ctx))
}

func adviceOnExcluded(excluded []run.Omission) string {
	anyIs := func(reasons ...string) bool {
		return slices.ContainsFunc(excluded, func(o run.Omission) bool { return slices.Contains(reasons, o.Reason) })
	}
	switch {
	case anyIs(workspace.ReasonLockfile, workspace.ReasonGenerated):
		return "add --include-generated to review lockfiles and generated files"
	case anyIs(workspace.ReasonConfigured):
		return "review that yourself, or take it out of `exclude`; a project's `exclude` is read from the base"
	default:
		return "review that yourself, since agents read only text"
	}
}

func (d *draft) adviceOnEmpty(ctx context.Context) string {
	head := d.spec.Snapshot.Head
	switch {
	case d.Staged && d.Source.Dirty(ctx):
		return "stage your work with `git add`, or leave out --staged"
	case d.Range != "":
		start, end, _ := rangeEnds(d.Range)
		tip, _ := d.Source.Resolve(ctx, string(run.FlagRange), start) // findBase has resolved it before
		if tip != head && d.spec.Change.Base == head {
			return "the older commit comes first: use `--range " + shellquote.Join(end+".."+start) + "`"
		}
	case head == "":
		return "make a change"
	case d.Pull != nil:
		return "push a change to the pull request"
	}
	latest := d.Source.LatestChange(ctx, head)
	switch {
	case latest == "":
		return "make a change"
	case latest == head && d.spec.Snapshot.At == "":
		return "make a change, or review the last commit with `synod review --commit HEAD`"
	default:
		return "review the last commit that changes a file with `synod review --commit " + latest[:10] + "`"
	}
}

func withReasons(omitted []run.Omission) string {
	names := make([]string, len(omitted))
	for i, o := range omitted {
		names[i] = o.Path + " (" + o.Reason + ")"
	}
	return text.Capped(names, 5)
}
