package workflows

import (
	"cmp"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// slowestRetry is the longest pause between two calls to a provider that is overloaded or rate limited.
const slowestRetry = time.Minute

// patience is how much of the policy's patience one request has used up.
type patience struct {
	waits int
	spent time.Duration
}

// patient is false for a run that was started by a release which did not wait out overload and rate limits.
func (r *runner) patient(ctx workflow.Context) bool {
	return r.in.Policy.Patience > 0 && hasOlderChange(ctx, "patience")
}

// waitOutCongestion waits if the last call met overload or a rate limit, and reports whether it did.
// Once the patience is used up, those are handled like any other server error or usage limit.
func (r *runner) waitOutCongestion(ctx workflow.Context, req *callRequest) bool {
	if req.congestion == "" || !r.patient(ctx) {
		return false
	}
	used := &req.patience
	if used.waits > 0 {
		// A CLI retries by itself for minutes, which is waiting too.
		used.spent += req.idleTime
	}
	left := r.in.Policy.Patience - used.spent
	var demanded time.Duration
	if !req.retryAt.IsZero() {
		demanded = req.retryAt.Sub(now(ctx))
	}
	if left <= 0 || demanded > left {
		return false
	}
	first := cmp.Or(r.in.Policy.Backoff, time.Second)
	backoff := doubled(first, used.waits, max(first, slowestRetry))
	length := min(max(backoff, demanded), left)
	used.waits++
	used.spent += length
	req.reason = agent.AfterInterruption
	until := now(ctx).Add(length)
	r.waitFor(ctx, control.Wait{For: run.ForLimit, Cause: req.congestion, Worker: req.seat.Name, Until: until})
	return true
}

// charge counts a call against the budget.
func (r *runner) charge(ctx workflow.Context, seat run.Seat, outcome run.Outcome) {
	if !r.Budget.Set() || seat.Runner == run.RunnerNative { // the calling agent pays its own way
		return
	}
	// Its usage would count as unknown, and that stops every further call.
	refused := outcome.Code == run.CodeServer && outcome.Usage == nil && !outcome.Worked()
	if refused && r.patient(ctx) {
		return
	}
	r.changeControls(ctx, control.Change{Charge: &outcome})
}
