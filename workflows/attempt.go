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
func (r *runner) attempt(ctx workflow.Context, req *callRequest) bool {
	for r.admit(ctx, req) {
		before := *req
		if r.tryCall(ctx, req) {
			return true
		}
		*req = before
	}
	return false
}

// callResult is a call's outcome, with what only the workflow knows of it.
type callResult struct {
	agent.Ending
	// fault is synod's own reason why the call gave no answer.
	fault string
	// accounted means that the call has been charged, or has cost nothing.
	accounted bool
}

// tryCall records a call and carries it out. One that is held back leaves no record, and gives false.
func (r *runner) tryCall(ctx workflow.Context, req *callRequest) bool {
	req.call.Attempt = r.NextAttempt(req.call)
	call := r.newCall(ctx, req)
	r.Attempts = append(r.Attempts, state.Attempt{Key: req.call, StartedAt: now(ctx), StandIn: call.Substitute})
	r.changed()

	if !sameAgent(req.substitute, call.Substitute) {
		req.patience = patience{}
		req.tools = run.ToolUse{}
		req.hadExtraTurn = false
	}
	req.reply = agent.Reply{}
	req.postponed = false
	req.answersSeen = r.Answers()
	req.substitute = call.Substitute
	outcome, err := r.runCall(ctx, req, call)
	i := slices.IndexFunc(r.Attempts, func(a state.Attempt) bool { return a.Key == call.Key })
	switch {
	case errors.Is(err, errHeldBack):
		r.Attempts = slices.Delete(r.Attempts, i, i+1)
		r.changed()
		return false
	case failedWith(err, activities.ErrorLost):
		outcome.Code = run.CodeLost
		req.reply = agent.Reply{}
	case err != nil:
		outcome.Code = run.CodeInternal
		outcome.fault = cause(err)
	}
	req.code = outcome.Code
	req.retryAt = outcome.RetryAt
	req.writesChecked = err == nil
	done := &r.Attempts[i]
	done.EndedAt = now(ctx)
	done.Code = outcome.Code
	done.Usage = outcome.Usage
	done.Answer = req.reply.File
	done.Tools = outcome.Tools
	done.Commands = outcome.Commands
	done.Fault = outcome.fault
	if outcome.NewConversation { // what its tools showed it before is gone
		req.tools.Calls = req.tools.Denied + req.tools.Failed
		req.beganConversation = true
	}
	req.tools = req.tools.Plus(outcome.Tools)
	req.congestion = outcome.Congestion()
	req.idleTime = 0
	if !outcome.Worked() {
		req.idleTime = done.EndedAt.Sub(done.StartedAt)
	}
	r.changed()
	if !outcome.accounted {
		r.charge(ctx, req.seat, outcome.Outcome)
	}
	return true
}

// sameAgent compares two substitutes, of which nil is the roster's own seat.
func sameAgent(a, b *run.Seat) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

func (r *runner) newCall(ctx workflow.Context, req *callRequest) agent.Call {
	call := agent.Call{Run: r.in.Run, Key: req.call, Reason: req.reason, Allowance: r.Budget.Left()}
	call.Concurrent = req.concurrent
	if slices.Contains([]run.Kind{run.KindTests, run.KindExecute, run.KindVerify, run.KindAsk}, req.call.Kind) {
		call.Base = r.Build.Base
		call.Commit = r.Build.Head()
	}
	if req.reason == agent.AfterQuestion {
		call.Follows = r.Ask.Follows
	}
	if substitute, replaced := r.StandIns.Named(req.seat.Name); replaced {
		call.Substitute = &substitute
	}
	if r.def.readersEndByDeadline && req.call.Kind != run.KindExecute && !r.Deadline.IsZero() {
		call.Time = r.Deadline.Sub(now(ctx))
	}
	if !req.until.IsZero() {
		call.Time = timeUntil(ctx, req.until)
	}
	return call
}

// runCall checks the writes of every call that was started, whatever came of it.
func (r *runner) runCall(ctx workflow.Context, req *callRequest, call agent.Call) (outcome callResult, err error) {
	call.SetUp = req.setUp
	if req.call.Kind.Access() == run.AccessRead {
		call.SetUp = r.setUpForReading(ctx, req.seat.Name, req.call.String())
	}
	r.offerMessages(req)
	call.Input, err = retryAfterResume(ctx, r, req.seat.Name, func() (run.Ref, error) {
		input := activities.CallInputRequest{State: r.state(), CallSubject: req.subject}
		if req.draft != nil {
			req.draft.putInto(input.Progress)
		}
		if !keepsHistoryShort(ctx) {
			return executeLocal(ctx, activities.WriteDocket, input)
		}
		return executeLocalAs(ctx, activities.WriteCallInput, summaryOf(call), input)
	})
	if err != nil {
		return outcome, err
	}
	outcome, err = r.runAgent(ctx, req, call)
	if err != nil {
		return outcome, err
	}
	checked, err := r.checkCall(ctx, call, outcome.Ending)
	req.reply = checked.Reply
	switch {
	case checked.Violated:
		outcome.Code = run.CodeViolation
	case checked.Reply.Invalid:
		outcome.Code = run.CodeInvalidAnswer
	}
	return outcome, err
}

// checkCall checks the writes and collects the answer, unless the activity that awaited the agent has done that.
func (r *runner) checkCall(ctx workflow.Context, call agent.Call, ending agent.Ending) (agent.Checked, error) {
	if ending.Checked != nil {
		return *ending.Checked, nil
	}
	return call.Check(ending.Code == "",
		func() (bool, error) { return callStep(ctx, r, activities.CheckWrites, call) },
		func() (agent.Reply, error) { return callStep(ctx, r, activities.Collect, call) },
	)
}

// runAgent starts the call's agent, waits for its end, and charges it.
func (r *runner) runAgent(ctx workflow.Context, req *callRequest, call agent.Call) (outcome callResult, err error) {
	started, err := r.dispatch(ctx, req, call)
	if err != nil {
		return outcome, err
	}
	if started.failure != nil {
		return callResult{accounted: true}, started.failure
	}
	req.launched = req.launched || started.Launched
	if started.Launched && req.milestone != "" {
		r.checkpoint(ctx, req.milestone, req.seat, run.CheckpointStarted)
	}
	outcome.Ending, err = r.awaitAgent(ctx, call, started.Dispatched)
	if err != nil {
		return outcome, err
	}
	refused := outcome.Code == run.CodeOverBudget && !started.Launched
	if refused || started.withdrawn && outcome.Code == run.CodeCancelled {
		outcome.Code, outcome.fault = r.whyWithdrawn(req.seat.Name, started.paused)
		req.postponed = started.paused
		if !started.Launched {
			outcome.accounted = true
			outcome.Usage = &run.Usage{CostUSD: new(0.0)}
		}
	}
	// A CLI that no longer has the conversation reports no usage, and unknown usage would stop the next call.
	if call.Follows != nil && !outcome.NewConversation && outcome.Code == run.CodeFailed && !outcome.Worked() {
		outcome.accounted = true
	}
	// The write check can take long or wait for the user, and meanwhile no seat may spend the same money again.
	if !outcome.accounted && r.Budget.Set() && chargesAtOnce(ctx) {
		r.charge(ctx, req.seat, outcome.Outcome)
		outcome.accounted = true
	}
	return outcome, nil
}

// awaitAgent waits for the call's end, unless the activity that started its agent has done that.
func (r *runner) awaitAgent(ctx workflow.Context, call agent.Call, started agent.Dispatched) (agent.Ending, error) {
	if started.Ending != nil {
		return *started.Ending, nil
	}
	// Others may have spent more since the call was prepared. An allowance of zero would limit nothing.
	if r.Budget.Obstacle() == "" {
		call.Allowance = r.Budget.Left()
	}
	call.Finish = !r.Budget.Set() // under a budget the call is charged before its writes are checked
	return callStep(ctx, r, activities.Await, call)
}

// chargesAtOnce is false in the replay of a run of the first release, which charged a call only after its write check.
func chargesAtOnce(ctx workflow.Context) bool {
	return hasOlderChange(ctx, "charge-at-once")
}

func summaryOf(call agent.Call) string { return call.Key.Worker + ": " + call.Key.Label() }

// callStep runs one of a call's activities.
func callStep[Result any](
	ctx workflow.Context, r *runner, activity activities.Activity[agent.Call, Result], call agent.Call,
) (Result, error) {
	return retryAfterResume(ctx, r, call.Key.Worker, func() (Result, error) {
		return execute(ctx, activity, summaryOf(call), call)
	})
}

// hasSetUp reports whether an analysis has a set-up that has not failed.
func (r *runner) hasSetUp() bool { return r.in.Policy.Furnish && !r.Unfurnished }

// setUpForReading sets up a build checkout for an analysis, and reports whether it is ready. If not, the analysis goes
// on without.
func (r *runner) setUpForReading(ctx workflow.Context, seat, step string) bool {
	if !r.hasSetUp() {
		return false
	}
	setup := activities.Step{Run: r.in.Run, Name: "setup." + step, Seat: seat}
	obstacle, err := execute(ctx, activities.Setup, "for "+step, setup)
	if err != nil {
		obstacle.Detail = cause(err)
	}
	if obstacle.Detail != "" && !r.Unfurnished && r.halted == nil {
		r.Unfurnished = true
		r.Remarks = append(r.Remarks, "No dependencies were installed, since "+obstacle.Detail+". `synod check` shows why.")
	}
	return obstacle.Detail == ""
}
