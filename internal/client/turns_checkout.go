package client

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// editsDir is the folder, in that of a supervised run, with the checkouts that the user has had after its end.
// No other run can lease one there, and `synod gc` leaves them.
const editsDir = "edits"

// takeSupervised gets the user the executor's checkout once the current step has ended or, if the run has, a checkout
// of its branch. The wait for the latter has no reason.
func (r *Run) takeSupervised(ctx context.Context, current *record.Record, waiting func()) (control.Wait, error) {
	settled := func(now *record.Record) bool {
		_, lent := lentCheckout(now)
		return lent || now.State.Closed() || checkHoldable(now) != nil
	}
	if !settled(current) {
		err := send(ctx, r, run.SignalPause, control.Pause{Checkout: true})
		if err != nil && !errors.Is(err, errClosed) {
			return control.Wait{}, err
		}
		waiting()
		if current, err = r.poll(ctx, settled); err != nil {
			return control.Wait{}, err
		}
	}
	if current.State.Closed() {
		dir, err := r.checkOutBranch(ctx, current)
		return control.Wait{Obstacle: control.Obstacle{Dir: dir}}, err
	}
	if place, lent := lentCheckout(current); lent {
		return place, nil
	}
	return control.Wait{}, checkHoldable(current)
}

func lentCheckout(current *record.Record) (control.Wait, bool) {
	i := slices.IndexFunc(current.Waits, func(w control.Wait) bool { return w.For == run.ForEdits })
	if i < 0 {
		return control.Wait{}, false
	}
	return current.Waits[i], true
}

// checkHoldable refuses a run whose current step cannot end without the user.
func checkHoldable(current *record.Record) error {
	if current.Phase == run.PhasePublication {
		return fault.Usage("run %s is handing its work off", current.ID).
			Next("to change the work first, use `synod reject %s REASON` once it waits for your approval", current.ID)
	}
	for _, w := range current.Waits {
		ofTests := current.Phase == run.PhaseTests && w.For != run.ForRetry
		if w.Worker != "" && w.Until.IsZero() || w.For == run.ForBudget || ofTests {
			return fault.Usage("run %s is in the middle of a step, which waits for: %s", current.ID, w.For).
				Next("%s", current.Next())
		}
	}
	return nil
}

// checkOutBranch leaves a checkout that has edits as it is.
func (r *Run) checkOutBranch(ctx context.Context, current *record.Record) (string, error) {
	if err := checkNotPushed(current); err != nil {
		return "", err
	}
	unlock, err := store.Lock(ctx, r.Path(amendLock))
	if err != nil {
		return "", err
	}
	defer unlock()
	progress, err := r.Progress()
	if err != nil {
		return "", err
	}
	branch, err := r.endedBranch(ctx, progress)
	if err != nil {
		return "", err
	}
	edits, err := branch.edits(ctx)
	if err != nil || len(edits.Changed) > 0 || edits.Tree != "" && branch.checkout.Holds(branch.tip) {
		return branch.checkout.Work(), err
	}
	contents := workspace.Contents{Commit: branch.tip, Base: branch.base}
	if _, err := branch.checkout.Restore(ctx, contents); err != nil {
		return "", err
	}
	return branch.checkout.Work(), branch.checkout.Seal(ctx, contents)
}

// endedBranch is the branch of a supervised run that has ended, with the checkout in which the user may edit it.
type endedBranch struct {
	source          workspace.Source
	checkout        workspace.BuildCheckout
	name, base, tip string
}

func (r *Run) endedBranch(ctx context.Context, progress *state.Progress) (endedBranch, error) {
	source := workspace.Open(r.Spec.Repository)
	b := endedBranch{source: source, name: r.Spec.ResultBranch(), base: progress.Build.Base, tip: progress.Build.Head()}
	// Each end of the run has its own, since the last may still hold ignored files of the user's.
	b.checkout = source.BuildCheckout(r.Local(editsDir, fmt.Sprint(progress.Build.Steps)))
	if err := source.Recover(ctx, r.Folder); err != nil {
		return b, err
	}
	tip, exists := source.Lookup(ctx, "refs/heads/"+b.name)
	if !exists {
		return b, nil
	}
	b.tip = tip
	if !source.Descends(ctx, tip, b.base) {
		return b, fault.Usage("the branch %s no longer starts from %.10s, as its run did", b.name, b.base).
			Next("start a new run from it with --at, or move it out of the way with `git branch --move %s NAME`", b.name)
	}
	return b, nil
}

// edits has no tree if there is no checkout.
func (b endedBranch) edits(ctx context.Context) (workspace.WriteReport, error) {
	if !b.checkout.IsFilled() {
		return workspace.WriteReport{}, nil
	}
	return b.checkout.Capture(ctx, nil)
}

// takeEdits moves a run that has ended to what the user has committed on its branch or left in its checkout, and
// reports whether there was any such work.
func (r *Run) takeEdits(ctx context.Context, progress *state.Progress) (bool, error) {
	if r.Spec.Pool != nil { // its branch is on a host
		return false, nil
	}
	branch, err := r.endedBranch(ctx, progress)
	if err != nil {
		return false, err
	}
	commit, err := r.commitEdits(ctx, branch)
	if err != nil || commit == progress.Build.Head() {
		return false, err
	}
	paths, err := branch.source.Changed(ctx, progress.Build.Head(), commit)
	if err != nil {
		return false, err
	}
	tree, err := branch.source.Tree(ctx, commit)
	if err != nil {
		return false, err
	}
	if err := branch.source.Keep(ctx, r.Folder, editsDir, commit, branch.base); err != nil {
		return false, err
	}
	progress.Build.MoveTo(commit)
	progress.NoteEdits(commit, tree, paths)
	return true, nil
}

// commitEdits puts the edits in the checkout on the branch, as its one commit, and returns the branch's tip.
func (r *Run) commitEdits(ctx context.Context, b endedBranch) (string, error) {
	edits, err := b.edits(ctx)
	if err != nil || len(edits.Changed) == 0 {
		return b.tip, err
	}
	tree, err := b.source.Tree(ctx, b.tip)
	if err != nil || tree == edits.Tree { // an earlier try has got this far
		return b.tip, err
	}
	if !b.checkout.Holds(b.tip) {
		return "", fault.Usage("the branch %s has moved since %s was made, which has edits too", b.name, b.checkout.Work()).
			Next("commit those edits to the branch yourself, and delete %s", b.checkout.Dir())
	}
	const subjectLength = 72
	message := text.Clip(text.Line(r.Spec.Brief), subjectLength)
	if b.tip != b.base {
		message, err = b.source.Message(ctx, b.tip)
	}
	if err != nil {
		return "", err
	}
	commit, err := b.source.Commit(ctx, edits.Tree, message, b.base)
	if err != nil {
		return "", err
	}
	return commit, b.source.SetBranch(ctx, b.name, commit, b.tip)
}
