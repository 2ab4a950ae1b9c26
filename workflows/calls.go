package workflows

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

const (
	// briefWait is how long an analysis waits for usage limits in all, unless told otherwise.
	briefWait = 10 * time.Minute
	// A limit with no known end is tried again after a minute, then less and less often.
	firstProbe, slowestProbe = time.Minute, 30 * time.Minute
	maxBackoff               = 5 * time.Minute
)

// callRequest is one answer that is wanted from one seat, however many calls that takes.
type callRequest struct {
	seat    run.Seat
	round   int
	subject activities.CallSubject
	// milestone is recorded when the seat's agent first comes up.
	milestone run.CheckpointPhase
	reason    agent.ResumeReason
	// refit makes the seat's checkout ready again after a call was lost.
	refit func(workflow.Context)

	launched, audited bool
	// These are about all the calls of the agent that has the seat now. warned means that it has had its extra turn.
	patience patience
	tools    run.ToolUse
	warned   bool
	// The rest is about the last call; knew holds the answers that it was given.
	call       run.CallKey
	substitute *run.Seat
	code       run.ErrorCode
	retryAt    time.Time
	reply      agent.Reply
	knew       []run.Exchange
	congestion run.Congestion
	// wasted is how long the call took, if the model did nothing in it.
	wasted time.Duration
	// blind means that the answer was taken although none of the agent's tools worked.
	blind bool
}

// retries is what an errand has used up.
type retries struct {
	failures int
	repaired bool
	limits   int
	waited   time.Duration
}

// together gives each seat its own coroutine, and waits for all.
func (c *runner) together(ctx workflow.Context, seats run.Seats, do func(workflow.Context, run.Seat)) {
	left := len(seats)
	c.Working += left
	for _, seat := range seats {
		workflow.Go(ctx, func(ctx workflow.Context) {
			do(ctx, seat)
			left--
			c.Working--
			c.changed()
		})
	}
	await(ctx, func() bool { return left == 0 })
}

// alone is converse for a phase with one seat.
func (c *runner) alone(ctx workflow.Context, e *callRequest) (answered bool) {
	c.together(ctx, run.Seats{e.seat}, func(ctx workflow.Context, _ run.Seat) { answered = c.converse(ctx, e, func() {}) })
	return answered
}

// forget drops the gaps of one kind of call, which is about to be made anew.
func (c *runner) forget(kind run.Kind) {
	c.Gaps = slices.DeleteFunc(c.Gaps, func(g state.Gap) bool { return g.Call.Kind == kind })
}

// consult calls the seat until it gives a usable answer. If it never does, the run gets a gap.
func (c *runner) consult(ctx workflow.Context, e *callRequest) bool {
	e.call = run.CallKey{Worker: e.seat.Name, Kind: e.subject.Kind, Round: e.round, Stage: c.Build.Stage}
	e.patience = patience{}
	var used retries
	var held *blindAnswer
	objected := false // in any of the calls, since the one that was to repair it may fail
	for c.attempt(ctx, e) {
		objected = objected || e.reply.Objected
		if e.code != "" {
			again := c.waitOutCongestion(ctx, e) || c.recover(ctx, e, &used)
			if !again {
				break
			}
			continue
		}
		blind := isBlind(ctx, e)
		if !blind {
			c.askForQuotes(ctx, e)
		}
		if !blind || e.warned {
			c.takeAnswer(e, blind)
			c.noteCut(e, e.reply.Cut, answerLimits)
			return true
		}
		held = &blindAnswer{call: e.call, reply: e.reply}
		e.reason, e.warned = agent.AfterBlindAnswer, true
	}
	if c.keepBlindAnswer(e, held) {
		c.noteCut(e, e.reply.Cut, answerLimits)
		return true
	}
	if c.halted == nil {
		c.Gaps = append(c.Gaps, state.Gap{Call: e.call, Code: e.code, Missed: e.subject.Cases, Objected: objected})
		c.changed()
	}
	return false
}

// recover does what a failure calls for, and reports whether another call is worth making.
func (c *runner) recover(ctx workflow.Context, e *callRequest, used *retries) bool {
	e.reason = agent.AfterInterruption
	switch {
	case e.code == run.CodeInvalidAnswer && !used.repaired:
		e.reason, used.repaired = agent.AfterInvalidAnswer, true
		return true
	case e.code.Transient():
		if used.failures++; used.failures >= c.in.Policy.Attempts {
			return false
		}
		backoff := doubled(c.in.Policy.Backoff, used.failures-1, maxBackoff)
		sleep(ctx, backoff, fmt.Sprintf("%s backs off after: %s", e.seat.Name, e.code), func() bool { return c.halted != nil })
		if e.code == run.CodeLost && e.refit != nil && mends(ctx) {
			e.refit(ctx)
		}
		return true
	case e.code == run.CodeOverBudget, e.code == run.CodeUsageLimit && (c.fallBack(ctx, e.seat, e.substitute) || c.waitOutLimit(ctx, e, used)):
		return true
	case e.code == run.CodeLogin && !c.in.Policy.Unattended:
		c.waitFor(ctx, control.Wait{For: run.ForLogin, Worker: e.seat.Name})
		return true
	case e.code == run.CodeNotAllowed && c.Build.Purpose != "" && c.Build.Purpose != build.OfBaseline && !c.in.Policy.Unattended:
		c.waitFor(ctx, control.Wait{For: run.ForSetup, Worker: e.seat.Name, Obstacle: control.Obstacle{Detail: "allowed_providers does not admit the provider of " + e.seat.Name}})
		return true
	case slices.Contains([]run.ErrorCode{run.CodeUsageLimit, run.CodeLogin, run.CodeUnknownModel, run.CodeNotStarted, run.CodeNotAllowed}, e.code):
		c.post(ctx, control.Change{Excludes: []string{e.seat.Name}})
	}
	return false
}

func doubled(first time.Duration, times int, most time.Duration) time.Duration {
	for ; times > 0 && first < most; times-- {
		first *= 2
	}
	return min(first, most)
}

// fallBack gives the seat to its fallback for the rest of the run, and reports whether there was one to give it to.
func (c *runner) fallBack(ctx workflow.Context, seat run.Seat, limited *run.Seat) bool {
	fallback, has := run.ParseSeat(seat.Fallback)
	if !has || limited != nil && limited.Written() == fallback.Written() {
		return false
	}
	fallback.Name, fallback.Role = seat.Name, seat.Role
	c.post(ctx, control.Change{Substitute: &fallback})
	return true
}

func (c *runner) waitOutLimit(ctx workflow.Context, e *callRequest, used *retries) bool {
	length := e.retryAt.Sub(now(ctx))
	switch {
	case e.retryAt.IsZero():
		length = doubled(firstProbe, used.limits, slowestProbe)
	case length <= 0: // a reset that has passed, again and again, must not become a storm of calls
		length = doubled(time.Second, used.limits, slowestProbe)
	}
	used.limits, used.waited = used.limits+1, used.waited+length
	policy := c.in.Policy.OnLimit
	brief := policy == run.LimitBrief || policy == run.LimitFallback && c.loop == run.WorkflowDeliberate
	if policy == run.LimitSkip || c.in.Policy.CI || brief && used.waited > briefWait {
		return false
	}
	c.waitFor(ctx, control.Wait{For: run.ForLimit, Worker: e.seat.Name, Until: now(ctx).Add(length)})
	return true
}

// waitFor blocks until the inbox has taken the waits away, or their time has come.
func (c *runner) waitFor(ctx workflow.Context, waits ...control.Wait) {
	if c.in.Policy.CI && waits[0].Cause == "" {
		c.halt(ctx, run.Failed, strings.TrimSuffix(fmt.Sprintf("under --ci nothing waits, and it would for %s: %s", waits[0].For, waits[0].Detail), ": "))
		return
	}
	for i := range waits {
		waits[i].Stage = c.Build.Stage
	}
	open := func() bool { return slices.ContainsFunc(waits, c.IsOpen) }
	over := func() bool { return c.halted != nil || !open() }
	first := waits[0]
	if first.Worker != "" {
		c.Working--
	}
	c.blocked = append(c.blocked, &waits)
	c.post(ctx, control.Change{Opens: waits})
	if first.Until.IsZero() {
		await(ctx, over)
	} else {
		summary := fmt.Sprintf("%s waits for its %s to end", first.Worker, cmp.Or(string(first.Cause), "usage limit"))
		sleep(ctx, first.Until.Sub(now(ctx)), summary, over)
	}
	c.blocked = slices.DeleteFunc(c.blocked, func(other *[]control.Wait) bool { return other == &waits })
	if first.Worker != "" {
		c.Working++
	}
	if c.changed(); open() {
		c.post(ctx, control.Change{Closes: waits})
	}
}

// converse consults a seat again each time that the user has answered its blocking questions.
// It shows each answer to heard, and reports whether the last call gave one.
func (c *runner) converse(ctx workflow.Context, e *callRequest, heard func()) bool {
	for c.consult(ctx, e) {
		if heard(); !c.putQuestions(ctx, e) {
			return true
		}
		e.reason = agent.AfterUserAnswer
	}
	return false
}

// putQuestions files the reply's questions and waits for the blocking ones.
// It reports whether there are now answers that the seat asked for and has not seen.
func (c *runner) putQuestions(ctx workflow.Context, e *callRequest) bool {
	questions := slices.Clone(e.reply.Questions)
	if len(questions) == 0 {
		return false
	}
	for i := range questions {
		questions[i].Blocking, questions[i].AskedBy = questions[i].Blocking && !c.in.Policy.Unattended, []string{e.seat.Name}
	}
	c.post(ctx, control.Change{Asks: questions})
	var waits []control.Wait
	var unasked agent.Cut
	unseen := false
	for _, asked := range questions {
		q := c.Asked(asked.Text)
		if q == nil {
			unasked.Questions++
			unasked.Blocking = unasked.Blocking || asked.Blocking
			continue
		}
		if !asked.Blocking {
			continue
		}
		unseen = unseen || !slices.ContainsFunc(e.knew, func(known run.Exchange) bool { return known.ID == q.ID })
		if wait := (control.Wait{For: run.ForAnswer, Worker: e.seat.Name, Question: q.ID}); q.Answer == nil && !slices.ContainsFunc(waits, wait.Same) {
			waits = append(waits, wait)
		}
	}
	if c.halted == nil { // or the root may not have heard them
		c.noteCut(e, unasked, runLimits)
	}
	if len(waits) > 0 {
		c.waitFor(ctx, waits...)
	}
	return unseen && c.halted == nil && !c.excluded(e.seat.Name)
}
