package workflows

import (
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

const (
	// briefWait is how long an analysis waits for usage limits in all, unless told otherwise.
	briefWait = 10 * time.Minute
	// A limit with no known end is tried again after a minute, then less and less often.
	firstLimitWait   = time.Minute
	longestLimitWait = 30 * time.Minute
	maxBackoff       = 5 * time.Minute
)

// retries is what a request has used up.
type retries struct {
	failures int
	repaired bool
	limits   int
	waited   time.Duration
}

// lastingFailures are those after which a seat is not called again.
var lastingFailures = []run.ErrorCode{
	run.CodeUsageLimit, run.CodeLogin, run.CodeUnknownModel, run.CodeNotStarted, run.CodeNotAllowed,
}

// handleFailure does what a failure calls for, and reports whether another call is worth making.
func (r *runner) handleFailure(ctx workflow.Context, req *callRequest, used *retries) bool {
	req.reason = agent.AfterInterruption
	switch {
	case req.code == run.CodeInvalidAnswer && !used.repaired:
		req.reason = agent.AfterInvalidAnswer
		used.repaired = true
		return true
	case req.code.Transient():
		return r.backOff(ctx, req, used)
	case req.code == run.CodeOverBudget, req.postponed: // the next call waits for a larger budget, or for the resume
		return true
	case req.code == run.CodeUsageLimit:
		if r.fallBack(ctx, req.seat, req.substitute) || r.waitOutLimit(ctx, req, used) {
			return true
		}
	case !r.in.Policy.Unattended:
		if r.waitForUser(ctx, req) {
			return true
		}
	}
	if slices.Contains(lastingFailures, req.code) {
		r.changeControls(ctx, control.Change{Excludes: []string{req.seat.Name}})
	}
	return false
}

// backOff waits before the next try, and reports false if there is to be none.
func (r *runner) backOff(ctx workflow.Context, req *callRequest, used *retries) bool {
	used.failures++
	if used.failures >= r.in.Policy.Attempts {
		return false
	}
	backoff := doubled(r.in.Policy.Backoff, used.failures-1, maxBackoff)
	summary := fmt.Sprintf("%s backs off after: %s", req.seat.Name, req.code)
	sleep(ctx, backoff, summary, func() bool { return r.halted != nil })
	if req.code == run.CodeLost && req.restore != nil {
		markWaitForFix(ctx)
		req.restore(ctx)
	}
	return true
}

// waitForUser reports whether the failure is one that the user can fix, and has then waited for their resume.
func (r *runner) waitForUser(ctx workflow.Context, req *callRequest) bool {
	seat := req.seat.Name
	aboutWork := r.Build.Purpose != "" && r.Build.Purpose != build.OfBaseline
	switch {
	case req.code == run.CodeLogin:
		r.waitFor(ctx, control.Wait{For: run.ForLogin, Worker: seat})
	case req.code == run.CodeNotAllowed && aboutWork:
		obstacle := control.Obstacle{Detail: "allowed_providers does not admit the provider of " + seat}
		r.waitFor(ctx, control.Wait{For: run.ForSetup, Worker: seat, Obstacle: obstacle})
	default:
		return false
	}
	return true
}

func doubled(first time.Duration, times int, most time.Duration) time.Duration {
	for ; times > 0 && first < most; times-- {
		first *= 2
	}
	return min(first, most)
}

// fallBack gives the seat to its fallback for the rest of the run, and reports whether there was one to give it to.
func (r *runner) fallBack(ctx workflow.Context, seat run.Seat, limited *run.Seat) bool {
	fallback, has := run.ParseSeat(seat.Fallback)
	if !has || limited != nil && limited.Written() == fallback.Written() {
		return false
	}
	fallback.Name = seat.Name
	fallback.Role = seat.Role
	r.changeControls(ctx, control.Change{Substitute: &fallback})
	return true
}

func (r *runner) waitOutLimit(ctx workflow.Context, req *callRequest, used *retries) bool {
	length := req.retryAt.Sub(now(ctx))
	switch {
	case req.retryAt.IsZero():
		length = doubled(firstLimitWait, used.limits, longestLimitWait)
	case length <= 0: // a reset that has passed, again and again, must not become a storm of calls
		length = doubled(time.Second, used.limits, longestLimitWait)
	}
	used.limits++
	used.waited += length
	policy := r.in.Policy.OnLimit
	brief := policy == run.LimitBrief || policy == run.LimitFallback && r.def.impatient
	tooLate := !req.until.IsZero() && now(ctx).Add(length).After(req.until)
	if policy == run.LimitSkip || r.in.Policy.CI || brief && used.waited > briefWait || tooLate {
		return false
	}
	r.waitFor(ctx, control.Wait{For: run.ForLimit, Worker: req.seat.Name, Until: now(ctx).Add(length)})
	return true
}
