package workflows

import (
	"errors"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// attempt makes one paid call as soon as it is admitted. If it never is, attempt reports false.
func (c *runner) attempt(ctx workflow.Context, e *callRequest) bool {
	for c.admit(ctx, e) {
		before := *e
		if c.tryCall(ctx, e) {
			return true
		}
		*e = before
	}
	return false
}

// callResult is a call's outcome, with what only the workflow knows of it.
type callResult struct {
	run.Outcome
	// fault is synod's own reason why the call gave no answer.
	fault string
	// accounted means that the call has been charged, or has cost nothing.
	accounted bool
}

// tryCall records a call and carries it out. One that is held back leaves no record, and gives false.
func (c *runner) tryCall(ctx workflow.Context, e *callRequest) bool {
	e.call.Attempt = c.NextAttempt(e.call)
	call := c.call(ctx, e)
	c.Attempts = append(c.Attempts, state.Attempt{Key: e.call, StartedAt: now(ctx), StandIn: call.Substitute})
	c.changed()

	if !sameAgent(e.substitute, call.Substitute) {
		e.patience, e.tools, e.warned = patience{}, run.ToolUse{}, false
	}
	e.reply, e.knew, e.substitute = agent.Reply{}, c.Answers(), call.Substitute
	outcome, err := c.carryOut(ctx, e, call)
	i := slices.IndexFunc(c.Attempts, func(a state.Attempt) bool { return a.Key == call.Key })
	switch {
	case errors.Is(err, errHeldBack):
		c.Attempts = slices.Delete(c.Attempts, i, i+1)
		c.changed()
		return false
	case failedWith(err, activities.ErrorLost):
		outcome.Code, e.reply = run.CodeLost, agent.Reply{}
	case err != nil:
		outcome.Code, outcome.fault = run.CodeInternal, cause(err)
	}
	e.code, e.retryAt, e.audited = outcome.Code, outcome.RetryAt, err == nil
	done := &c.Attempts[i]
	done.EndedAt, done.Code, done.Usage, done.Answer = now(ctx), outcome.Code, outcome.Usage, e.reply.File
	done.Tools, done.Commands, done.Fault = outcome.Tools, outcome.Commands, outcome.fault
	if outcome.Afresh { // what its tools showed it before is gone
		e.tools.Calls = e.tools.Denied + e.tools.Failed
	}
	e.tools = e.tools.Plus(outcome.Tools)
	e.congestion, e.wasted = outcome.Congestion(), 0
	if !outcome.Worked() {
		e.wasted = done.EndedAt.Sub(done.StartedAt)
	}
	c.changed()
	if !outcome.accounted {
		c.charge(ctx, e.seat, outcome.Outcome)
	}
	return true
}

// sameAgent compares two stand-ins, of which nil is the roster's own seat.
func sameAgent(a, b *run.Seat) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

func (c *runner) call(ctx workflow.Context, e *callRequest) agent.Call {
	call := agent.Call{Run: c.in.Run, Key: e.call, Reason: e.reason, Allowance: c.Budget.Left()}
	if e.call.Kind == run.KindExecute || e.call.Kind == run.KindVerify {
		call.Base, call.Commit = c.Build.Base, c.Build.Head()
	}
	if substitute, replaced := c.StandIns.Named(e.seat.Name); replaced {
		call.Substitute = &substitute
	}
	if c.loop == run.WorkflowSupervise && e.call.Kind != run.KindExecute && !c.Deadline.IsZero() {
		call.Time = c.Deadline.Sub(now(ctx))
	}
	return call
}

// carryOut audits every call that was started, whatever came of it.
func (c *runner) carryOut(ctx workflow.Context, e *callRequest, call agent.Call) (outcome callResult, err error) {
	call.SetUp = e.call.Kind.Access() == run.AccessRead && c.setUpForReading(ctx, e.seat.Name, e.call.String())
	call.Input, err = retryAfterResume(ctx, c, e.seat.Name, func() (run.Ref, error) {
		return locally(ctx, activities.WriteCallInput, activities.CallInputRequest{State: c.state(), CallSubject: e.subject})
	})
	if err != nil {
		return outcome, err
	}
	outcome, err = c.runAgent(ctx, e, call)
	if err != nil {
		return outcome, err
	}
	audit := func() error {
		violated, err := callStep(ctx, c, activities.CheckWrites, call)
		if violated {
			outcome.Code = run.CodeViolation
		}
		return err
	}
	collect := func() (err error) {
		if outcome.Code != "" {
			return nil
		}
		if e.reply, err = callStep(ctx, c, activities.Collect, call); e.reply.Invalid {
			outcome.Code = run.CodeInvalidAnswer
		}
		return err
	}
	// A reader's answer is not read after a violation; a writer's says which changes are none.
	first, second := audit, collect
	if e.call.Kind.Access() == run.AccessWrite {
		first, second = collect, audit
	}
	if err = first(); err == nil {
		err = second()
	}
	return outcome, err
}

// runAgent starts the call's agent, waits for its end, and charges it.
func (c *runner) runAgent(ctx workflow.Context, e *callRequest, call agent.Call) (outcome callResult, err error) {
	started, err := c.dispatch(ctx, e, call)
	if err != nil {
		return outcome, err
	}
	if started.failure != nil {
		return callResult{accounted: true}, started.failure
	}
	e.launched = e.launched || started.launched
	if started.launched && e.milestone != "" {
		c.checkpoint(ctx, e.milestone, e.seat, run.CheckpointStarted)
	}
	// Others may have spent more since the call was prepared. An allowance of zero would limit nothing.
	if c.Budget.Obstacle() == "" {
		call.Allowance = c.Budget.Left()
	}
	outcome.Outcome, err = callStep(ctx, c, activities.Await, call)
	if err != nil {
		return outcome, err
	}
	refused := outcome.Code == run.CodeOverBudget && !started.launched
	if refused || started.withdrawn && outcome.Code == run.CodeCancelled {
		outcome.Code, outcome.fault = c.whyWithdrawn(e.seat.Name)
		outcome.accounted = !started.launched
	}
	// The audit can take long or wait for the user, and meanwhile no seat may spend the same money again.
	if !outcome.accounted && c.Budget.Set() && chargesAtOnce(ctx) {
		c.charge(ctx, e.seat, outcome.Outcome)
		outcome.accounted = true
	}
	return outcome, nil
}

// chargesAtOnce is false in the replay of a run whose release charged a call only after its audit.
func chargesAtOnce(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "charge-at-once", workflow.DefaultVersion, 1) == 1
}

func summaryOf(call agent.Call) string { return call.Key.Worker + ": " + call.Key.Label() }

func callStep[Result any](ctx workflow.Context, c *runner, name activities.Activity[agent.Call, Result], call agent.Call) (Result, error) {
	return retryAfterResume(ctx, c, call.Key.Worker, func() (Result, error) {
		return execute(ctx, name, summaryOf(call), call)
	})
}

// setUpForReading sets up a workshop for an analysis, and reports whether it is ready. If not, the analysis goes on without.
func (c *runner) setUpForReading(ctx workflow.Context, seat, step string) bool {
	if !c.in.Policy.Furnish || c.Unfurnished {
		return false
	}
	obstacle, err := execute(ctx, activities.Setup, "for "+step, activities.Step{Run: c.in.Run, Name: "setup." + step, Seat: seat})
	if err != nil {
		obstacle.Detail = cause(err)
	}
	if obstacle.Detail != "" && !c.Unfurnished && c.halted == nil {
		c.Unfurnished = true
		c.Remarks = append(c.Remarks, "No dependencies were installed, since "+obstacle.Detail+". `synod check` shows why.")
	}
	return obstacle.Detail == ""
}
