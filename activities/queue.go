package activities

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

const (
	// chargeLimit bounds the wait for another call's end to be published.
	// That call is charged before its audit, which may take longer.
	chargeLimit = 10 * time.Second
	chargePoll  = 20 * time.Millisecond
)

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

// launch starts the call's job. One that has queued under a budget starts only if that still has room.
func (a *Activities) launch(ctx context.Context, c *call) error {
	ready, err := c.job.AwaitReady(ctx, a.Executable)
	if err != nil || !ready {
		return err
	}
	spent := c.budgetIsSpent(ctx)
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

// budgetIsSpent first waits until the calls that have just ended are charged, since one of them has made room for this.
func (c *call) budgetIsSpent(ctx context.Context) bool {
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
