package activities

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

const (
	// chargeLimit bounds the wait for another call's end to be published.
	// That call is charged before its write check, which may take longer.
	chargeLimit = 10 * time.Second
	// withdrawalLimit is for a run of an earlier release, whose workflow withdraws no call for a pause.
	withdrawalLimit = 10 * time.Second
	chargePoll      = 20 * time.Millisecond
)

// Call is Dispatch and Await in one. If only the first succeeds, the workflow runs Await and deals with its error.
func (a *Activities) Call(ctx context.Context, in agent.Call) (agent.Dispatched, error) {
	launched, err := a.Dispatch(ctx, in)
	result := agent.Dispatched{Launched: launched}
	if err != nil {
		return result, err
	}
	ending, err := a.Await(ctx, in)
	whole := agent.Dispatched{Launched: launched, Ending: &ending}
	if err != nil || run.Size(whole) > run.MaxPayload {
		return result, ctx.Err()
	}
	return whole, nil
}

// Dispatch starts the agent in a clean checkout, unless it was started before, and reports whether it came up.
func (a *Activities) Dispatch(ctx context.Context, in agent.Call) (bool, error) {
	if in.Parent != "" && !proc.Folder(a.Home.Run(in.Run).Call(in.Key)).Defined() {
		if err := askAncestors(ctx, in); err != nil {
			return false, err
		}
	}
	return withCall(ctx, a, in, func(c *call) (bool, error) {
		if c.job.Foreign(c.host) {
			return c.job.Launched(), nil
		}
		if !c.job.Defined() {
			if err := a.defineJob(ctx, c); err != nil {
				return false, err
			}
		}
		project := config.Project{Root: c.spec.Repository.Root}
		if refusal := config.Consent(c.spec.UserConfig, project, c.seat.Provider); refusal != nil {
			if err := c.job.Refuse(refusal.Error()); err != nil {
				return false, err
			}
		}
		if c.native() {
			return true, nil
		}
		err := a.launch(ctx, c)
		return c.job.Launched(), err
	})
}

// seatCheckout prepares a reader's checkout. It leaves a build checkout as it is, since Setup has made that ready
// and an interrupted call's work is in it.
func (a *Activities) seatCheckout(ctx context.Context, c *call) (workspace.Checkout, error) {
	holder := workspace.Holder{Run: c.Run, Seat: c.apart(c.seat.Name), Stage: c.Key.Stage}
	if c.Key.Kind.Access() == run.AccessWrite || c.SetUp {
		leased, err := c.source.LeaseBuildCheckout(ctx, a.Home, holder)
		if err != nil || leased.Holds(c.Commit) {
			return leased.Checkout, err
		}
		// It has been lost since its set-up.
		if a.Pool != nil {
			return leased.Checkout, fmt.Errorf("its set-up was %w with its host", errLost)
		}
		_, err = leased.Restore(ctx, workspace.Contents{Commit: c.Commit, Base: c.Base})
		return leased.Checkout, err
	}
	checkout, err := c.source.Lease(ctx, a.Home, holder)
	if err != nil {
		return checkout, err
	}
	return checkout, checkout.PrepareFor(ctx, c.Run, c.Commit, c.Base)
}

// Withdraw keeps a call's agent from starting, and reports false if it has started already.
// It does not take the call's lock, which Dispatch holds while the call waits for its turn.
func (a *Activities) Withdraw(_ context.Context, in agent.Call) (bool, error) {
	job := proc.Folder(a.Home.Run(in.Run).Call(in.Key))
	if job.Launched() {
		return false, nil
	}
	if err := os.MkdirAll(string(job), store.DirMode); err != nil {
		return false, err
	}
	return true, job.Stop()
}

// launch starts the call's job. One that has queued starts only if the run is not paused, and its budget still has
// room.
func (a *Activities) launch(ctx context.Context, c *call) error {
	ready, err := c.job.AwaitReady(ctx, a.Executable)
	if err != nil || !ready {
		return err
	}
	c.awaitWithdrawal(ctx)
	spent := c.Allowance != run.Amount{} && c.budgetIsSpent(ctx)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case spent:
		err = errors.Join(store.Write(c.file(store.OverBudgetFile), nil), c.job.Stop())
	default:
		err = c.job.Permit()
	}
	if err != nil {
		return err
	}
	return c.job.Launch(ctx, a.Executable)
}

// awaitWithdrawal gives the workflow of a paused run the time to hear of that, and to withdraw the call.
func (c *call) awaitWithdrawal(ctx context.Context) {
	for began := time.Now(); time.Since(began) < withdrawalLimit && ctx.Err() == nil; time.Sleep(chargePoll) {
		root, err := c.folder.Progress()
		if err != nil || !root.Paused || c.job.Ended() {
			return
		}
	}
}

// budgetIsSpent first waits until the calls that have just ended are charged, since one of them has made room for this.
func (c *call) budgetIsSpent(ctx context.Context) bool {
	if c.Key.Kind == run.KindAsk { // it may have a budget of its own, and no other call spends that
		return false
	}
	uncharged := func(other record.ActiveCall) bool { return proc.Folder(c.folder.Call(other.CallKey)).Ended() }
	for began := time.Now(); ; time.Sleep(chargePoll) {
		rec, err := c.folder.Recent()
		if err != nil {
			return false // the workflow has admitted the call, and nothing is known against that
		}
		if !slices.ContainsFunc(rec.Active, uncharged) || time.Since(began) > chargeLimit || ctx.Err() != nil {
			return rec.Budget.Obstacle() != ""
		}
	}
}
