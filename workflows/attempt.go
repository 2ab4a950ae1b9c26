package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
)

// attempt makes one paid call.
func (c *conductor) attempt(ctx workflow.Context, e *errand) {
	e.call.Attempt = c.NextAttempt(e.call)
	i := len(c.Attempts)
	call := c.call(ctx, e)
	c.Attempts = append(c.Attempts, run.Attempt{Key: e.call, StartedAt: now(ctx), StandIn: call.StandIn})
	c.changed()

	if !sameAgent(e.standIn, call.StandIn) {
		e.patience, e.tools, e.warned = patience{}, run.ToolUse{}, false
	}
	e.reply, e.knew, e.standIn = run.Reply{}, c.Answers(), call.StandIn
	outcome, err := c.carryOut(ctx, e, call)
	if failedWith(err, activities.ErrorLost) {
		outcome.Code, e.reply = run.CodeLost, run.Reply{}
	} else if err != nil {
		outcome.Code, c.Attempts[i].Fault = run.CodeInternal, cause(err)
	}
	e.code, e.retryAt, e.audited = outcome.Code, outcome.RetryAt, err == nil
	done := &c.Attempts[i]
	done.EndedAt, done.Code, done.Usage, done.Answer = now(ctx), outcome.Code, outcome.Usage, e.reply.File
	done.Tools, done.Commands = outcome.Tools, outcome.Commands
	if outcome.Afresh { // what its tools showed it before is gone
		e.tools.Calls = e.tools.Denied + e.tools.Failed
	}
	e.tools = e.tools.Plus(outcome.Tools)
	e.congestion, e.wasted = outcome.Congestion(), 0
	if !outcome.Worked() {
		e.wasted = done.EndedAt.Sub(done.StartedAt)
	}
	c.changed()
	c.charge(ctx, e.seat, outcome)
}

// sameAgent compares two stand-ins, of which nil is the roster's own seat.
func sameAgent(a, b *run.Seat) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

func (c *conductor) call(ctx workflow.Context, e *errand) run.Call {
	call := run.Call{Run: c.in.Run, Key: e.call, Sequel: e.sequel, Allowance: c.Budget.Left()}
	if e.call.Kind == run.KindExecute || e.call.Kind == run.KindVerify {
		call.Base, call.Commit = c.Build.Base, c.Build.Head()
	}
	if standIn, replaced := c.StandIns.Named(e.seat.Name); replaced {
		call.StandIn = &standIn
	}
	if c.loop == run.WorkflowSupervise && e.call.Kind != run.KindExecute && !c.Deadline.IsZero() {
		call.Time = c.Deadline.Sub(now(ctx))
	}
	return call
}

// carryOut audits every call that was started, whatever came of it.
func (c *conductor) carryOut(ctx workflow.Context, e *errand, call run.Call) (outcome run.Outcome, err error) {

	call.Furnished = e.call.Kind.Access() == run.AccessRead && c.furnish(ctx, e.seat.Name, e.call.String())
	call.Docket, err = persist(ctx, c, e.seat.Name, func() (run.Ref, error) {
		return locally[run.Ref](ctx, activities.NameDocket, activities.DocketOrder{State: c.state(), Matter: e.matter})
	})
	if err != nil {
		return outcome, err
	}
	launched, err := callStep[bool](ctx, c, activities.NameDispatch, call)
	if err != nil {
		return outcome, err
	}
	if e.launched = e.launched || launched; launched && e.milestone != "" {
		c.checkpoint(ctx, e.milestone, e.seat, run.CheckpointStarted)
	}
	if outcome, err = callStep[run.Outcome](ctx, c, activities.NameAwait, call); err != nil {
		return outcome, err
	}
	audit := func() error {
		violated, err := callStep[bool](ctx, c, activities.NameAudit, call)
		if violated {
			outcome.Code = run.CodeViolation
		}
		return err
	}
	collect := func() (err error) {
		if outcome.Code != "" {
			return nil
		}
		if e.reply, err = callStep[run.Reply](ctx, c, activities.NameCollect, call); e.reply.Invalid {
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

func callStep[Result any](ctx workflow.Context, c *conductor, name string, call run.Call) (Result, error) {
	return persist(ctx, c, call.Key.Worker, func() (Result, error) {
		return execute[Result](ctx, name, call.Key.Worker+": "+call.Key.Label(), call)
	})
}

// furnish sets up a workshop for an analysis, and reports whether it is ready. If not, the analysis goes on without.
func (c *conductor) furnish(ctx workflow.Context, seat, step string) bool {
	if !c.in.Policy.Furnish || c.Unfurnished {
		return false
	}
	obstacle, err := execute[run.Obstacle](ctx, activities.NameSetup, "for "+step, activities.Site{Run: c.in.Run, Step: "setup." + step, Seat: seat})
	if err != nil {
		obstacle.Detail = cause(err)
	}
	if obstacle.Detail != "" && !c.Unfurnished && c.halted == nil {
		c.Unfurnished = true
		c.Remarks = append(c.Remarks, "No dependencies were installed, since "+obstacle.Detail+". `synod check` shows why.")
	}
	return obstacle.Detail == ""
}
