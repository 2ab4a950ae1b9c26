package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/replace"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// maxConflictsNamed bounds a message. The JSON has them all.
const maxConflictsNamed = 10

type applyOptions struct {
	part
	conflicts bool
}

// applyDocument is the run's record with one more key.
type applyDocument struct {
	*record.Record
	Apply report.ApplyOutcome `json:"apply"`
	Error *failure            `json:"error,omitempty"`
}

func newApplyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply RUN",
		Short: "Put a run's result or a proven fix into your working tree, or change nothing on a conflict",
		Args:  cobra.ExactArgs(1),
	}
	var o applyOptions
	o.bind(cmd)
	cmd.Flags().BoolVar(&o.conflicts, "conflicts", false, "write conflict markers into text files instead of refusing")
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, _ []string) error { return a.apply(ctx, r, o) })
	return a.jsonFlag(cmd)
}

func (a *app) apply(ctx context.Context, r *client.Run, o applyOptions) error {
	// On these signals, as on Ctrl-C, the changes so far are undone.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	current, err := r.Record()
	if err != nil {
		return err
	}
	chosen, err := r.Choose(current, o.Part)
	if err != nil {
		return err
	}
	home, err := a.LocateHome()
	if err != nil {
		return err
	}
	target, err := a.targetOf(ctx, r)
	if err != nil {
		return err
	}
	base, commit, err := chosen.Commits(ctx, target)
	if err != nil {
		return err
	}
	if len(chosen.Proven) > 0 {
		a.warnOfOtherCode(ctx, home, target, current)
	}
	lacking, err := r.Lacking(ctx, home, target)
	if err != nil {
		return err
	}
	for _, earlier := range lacking {
		a.Say("Your working tree lacks the result of run %s, which this one builds on, so that comes with it.", earlier.ID)
		base = earlier.Base
	}
	options := workspace.ApplyOptions{Base: base, Result: commit, Markers: o.conflicts, Say: a.Say}
	applied, err := target.Apply(ctx, home, options)
	if err != nil && ctx.Err() != nil && !errors.Is(err, replace.ErrUnfinished) {
		return fault.New("interrupted, and nothing was changed").Next("apply again")
	}
	if err != nil {
		return err
	}
	if !applied.Refused && commit == current.Commit {
		_ = store.Write(r.Path(store.AppliedFile), nil) // it is only a hint to `fix`
		for _, earlier := range lacking {
			_ = store.Write(home.Run(earlier.ID).Path(store.AppliedFile), nil)
		}
	}
	outcome := report.ApplyOutcome{Root: target.Root, Applied: applied}
	for _, f := range chosen.Proven {
		outcome.Findings = append(outcome.Findings, f.ID)
	}
	return a.printApplied(current, outcome)
}

// warnOfOtherCode explains the conflicts that are to be expected on another branch, as after a review with --pr.
func (a *app) warnOfOtherCode(ctx context.Context, home store.Home, target workspace.Source, r *record.Record) {
	if r.Change == nil {
		return
	}
	share, err := target.ShareOfWorkingTree(ctx, home, r.Change.Base, r.Snapshot.Commit)
	if err == nil && share == workspace.ShareNone { // the merge reports whatever has gone wrong
		a.Say("Your working tree lacks the change that run %s reviewed, and the fix was made for that code.", r.ID)
	}
}

// sayApplied tells what has changed, and what the user should know of it.
func (a *app) sayApplied(current *record.Record, outcome report.ApplyOutcome) {
	isProof := len(outcome.Findings) > 0
	if isProof && len(outcome.Changed)+len(outcome.Conflicts) == 0 {
		a.Say("Nothing was changed, since %s already has the test and the fix of %s.",
			outcome.Root, strings.Join(outcome.Findings, " and "))
		return
	}
	a.Say("Changed %s in %s. Nothing is staged or committed.", text.Count(len(outcome.Changed), "file"), outcome.Root)
	if len(outcome.Findings) > 1 {
		a.Say("Each fix was proven alone, so run your tests on them together.")
	}
	if !isProof && current.Gate != run.GatePassed {
		a.Say("Note that the run has not passed its gate: %s", report.Headline(current))
	}
}

// targetOf is the repository of the working directory or, outside any, the run's own.
func (a *app) targetOf(ctx context.Context, r *client.Run) (workspace.Source, error) {
	here, err := a.Source(ctx)
	if err != nil && underGitFolder() { // git refuses this repository, which is no reason to change another
		return here, err
	}
	return r.Target(ctx, here)
}

func underGitFolder() bool {
	dir, err := os.Getwd()
	if err != nil {
		return true // it may have been
	}
	for !store.Exists(filepath.Join(dir, ".git")) {
		if dir == filepath.Dir(dir) {
			return false
		}
		dir = filepath.Dir(dir)
	}
	return true
}

func (a *app) printApplied(current *record.Record, outcome report.ApplyOutcome) error {
	if !a.json {
		for _, path := range outcome.Changed {
			a.Print("%s", path)
		}
	}
	if !outcome.Refused {
		a.sayApplied(current, outcome)
	}
	if len(outcome.Ignored) > 0 {
		a.Say("Git ignores these new files, so add them with `git add --force`: %s",
			text.Capped(outcome.Ignored, maxConflictsNamed))
	}
	if len(outcome.Untracked) > 0 {
		a.Say("These files are deleted, and git ignores their paths. To keep one untracked, run `git restore` and then "+
			"`git rm --cached` on it: %s", text.Capped(outcome.Untracked, maxConflictsNamed))
	}
	conflict := conflictError(outcome.Applied)
	if !a.json {
		return conflict
	}
	document := applyDocument{Record: current, Apply: outcome}
	if conflict == nil {
		return printJSON(a, document)
	}
	document.Error = failureOf(conflict)
	a.complain(conflict, false)
	if err := printJSON(a, document); err != nil {
		return err
	}
	return ExitFailed
}

// conflictError is nil if there was no conflict.
func conflictError(applied workspace.Applied) error {
	if len(applied.Conflicts) == 0 {
		return nil
	}
	// Those that --conflicts cannot help with come first, so that the message has room for them.
	var blocking, markable []string
	next := "add --conflicts to get markers in those files, or undo your edits there and apply again"
	for _, c := range applied.Conflicts {
		if c.Kind == workspace.ConflictText {
			markable = append(markable, c.Path)
			continue
		}
		reason, remedy := explainConflict(c.Kind)
		if len(blocking) == 0 {
			next = remedy
		}
		blocking = append(blocking, fmt.Sprintf("%s (%s)", c.Path, reason))
	}
	paths := text.Capped(slices.Concat(blocking, markable), maxConflictsNamed)
	if !applied.Refused {
		return fault.New("there are conflict markers in %s", paths).
			Next("edit those files and remove the markers; the rest of the result is applied")
	}
	return fault.New("nothing was changed, since your working tree conflicts with the result in %s", paths).
		Next("%s", next)
}

func explainConflict(kind workspace.ConflictKind) (reason, remedy string) {
	switch kind {
	case workspace.ConflictInTheWay:
		return "something that git does not track is in the way", "move what is in the way elsewhere, and apply again"
	case workspace.ConflictSubmodule:
		return "a submodule", "merge the run's branch with git instead"
	case workspace.ConflictSparse:
		return "to be deleted, but not checked out", "check it out, as with `git sparse-checkout add`, and apply again"
	default:
		return "changed on both sides, and cannot hold markers", "put your version aside, undo your change, and apply again"
	}
}
