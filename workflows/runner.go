package workflows

import (
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

// maxPlainClaims is the most claims that the first release, which did not compress the state, carried into a new
// history.
const maxPlainClaims = 1500

// phase is one step of a workflow. An error fails the run.
type phase struct {
	name run.Phase
	do   func(workflow.Context) error
}

// definition is all that the runner knows of the workflow which it carries out.
type definition struct {
	name   string
	phases []phase
	// roles are those in which the input must have a seat. checkInput, if set, refuses whatever else is wrong with it.
	roles      []run.Role
	checkInput func() error
	// obligations, if set, give the gate that is stored when the workflow closes. An analysis can be reopened, so its
	// gate is worked out each time that it is read.
	obligations func(state.Input, *state.Progress) []run.Obligation

	// maxEvents, if set, has the workflow continue as new before Temporal suggests it.
	maxEvents int
	// impatient makes it go without a seat, where another workflow would wait long for a usage limit or for a user
	// who is not there.
	impatient bool
	// readersEndByDeadline shortens the timeout of every call but the executor's to what is left of the deadline.
	readersEndByDeadline bool
}

// runner has what every workflow needs: its state, its signals, its agent calls, and its way of ending.
type runner struct {
	in  state.Input
	def definition
	*state.Progress
	publisher
	controlSync

	// next is the phase to go on with; a phase sets it only to leave the usual order.
	next run.Phase
	// halted is set when the run must end early.
	halted *halt
	// nudged means that a resume, or news of a run that this one has started, has come since it last looked.
	nudged bool
	// background counts the background work that must finish before the workflow does.
	background int
	signals    []workflow.ReceiveChannel
	// blocked has the waits of each coroutine that is in waitFor.
	blocked []*[]control.Wait
	// detaching means that the workflow lets go of its children, to continue as new.
	detaching      bool
	cancelChildren []workflow.CancelFunc
}

func newRunner(in state.Input) *runner {
	progress := in.Progress
	if progress == nil {
		progress = state.New(state.StartPoint{})
	}
	in.Progress = nil
	return &runner{in: in, Progress: progress}
}

// run takes the run through its phases from wherever it stands, and closes it whatever happens.
func (r *runner) run(cancellable workflow.Context, def definition) (state.Status, error) {
	r.def = def
	if err := r.checkInput(); err != nil {
		return state.Status{}, invalidInput(def.name, err)
	}
	// A cancellation must not cut activities short: agents are stopped, and then collected as usual.
	ctx, _ := workflow.NewDisconnectedContext(cancellable)
	ctx = r.withPublisher(r.routeToHost(ctx))
	if err := r.handleSignals(ctx); err != nil {
		return state.Status{}, err
	}
	r.watchForHalt(cancellable, ctx)
	workflow.Go(ctx, r.publishChanges)
	workflow.Go(ctx, r.watchHistory)
	workflow.Go(ctx, r.detachWhenDue)
	r.syncControls(ctx)

	// A workflow that is halted still waits for its children.
	for r.Phase != run.PhaseClosed && (r.halted == nil || len(r.Detached) > 0) {
		r.runPhase(ctx)
		if r.shouldContinueAsNew(ctx) {
			return state.Status{}, workflow.NewContinueAsNewError(ctx, def.name, r.nextInput())
		}
		r.detaching = false
	}
	return r.close(ctx)
}

func (r *runner) isRoot() bool { return r.in.Part == "" }

func (r *runner) excluded(seat string) bool { return slices.Contains(r.Excused, seat) }

func (r *runner) runPhase(ctx workflow.Context) {
	phases := r.def.phases
	i := slices.IndexFunc(phases, func(p phase) bool { return p.name == r.Phase })
	if i < 0 {
		r.halt(ctx, run.Failed, fmt.Sprintf("the run is in a phase, %q, that this synod does not know", r.Phase))
		return
	}
	r.next = run.PhaseClosed
	if i+1 < len(phases) {
		r.next = phases[i+1].name
	}
	r.changed()
	err := phases[i].do(ctx)
	switch {
	case errors.Is(err, errDetached):
		r.next = r.Phase
	case err != nil:
		r.halt(ctx, run.Failed, cause(err))
	}
	r.Phase = r.next
}

func (r *runner) shouldContinueAsNew(ctx workflow.Context) bool {
	possible := func() bool { return r.Phase != run.PhaseClosed && r.halted == nil }
	if !possible() || !r.historyIsLong(ctx) {
		return false
	}
	if len(r.Claims()) > maxPlainClaims && !keepsLimits(ctx) {
		return false
	}
	r.awaitQuiet(ctx)
	return possible() && r.nextInput().Fits() // a state that does not fit stays in this history
}

func (r *runner) historyIsLong(ctx workflow.Context) bool {
	info := workflow.GetInfo(ctx)
	limit := r.def.maxEvents
	if r.mayDetach(ctx) {
		limit = buildingEvents
	}
	return info.GetContinueAsNewSuggested() || limit > 0 && info.GetCurrentHistoryLength() > limit
}

func (r *runner) nextInput() state.Input {
	next := r.in
	next.Progress = r.Progress
	return next
}

// awaitQuiet waits until nothing is under way, and no message is unread.
func (r *runner) awaitQuiet(ctx workflow.Context) {
	await(ctx, func() bool {
		unread := slices.ContainsFunc(r.signals, func(ch workflow.ReceiveChannel) bool { return ch.Len() > 0 })
		if len(r.Detached) > 0 && !r.childrenInSync() {
			return false
		}
		return r.background == 0 && r.published == r.version && !unread && workflow.AllHandlersFinished(ctx)
	})
}

// inBackground runs work that no phase waits for.
func (r *runner) inBackground(ctx workflow.Context, do func(workflow.Context)) {
	r.background++
	spawn(ctx, func(ctx workflow.Context) {
		do(ctx)
		r.background--
	})
}
