package client

import (
	"context"
	"os"
	"time"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
)

const (
	pollEvery = 20 * time.Millisecond
	// slowestPoll is for a record that has not changed for a while. Changes come in bursts.
	slowestPoll     = 60 * time.Millisecond
	reviveEvery     = time.Second
	queryLimit      = 10 * time.Second
	stuckCheckEvery = 10 * time.Second
)

// Follow calls observe with the latest record at every poll, until the run ends or needs a person.
// It also waits for the answer to a question about a finding.
func (r *Run) Follow(ctx context.Context, observe func(*record.Record)) (*record.Record, error) {
	var stuck error
	looked := time.Now()
	current, err := r.poll(ctx, func(current *record.Record) bool {
		observe(current)
		if current.Idle() {
			return true
		}
		callersTurn := current.WaitingFor == run.ForCaller && !r.WaitsForCaller
		if current.NeedsPerson() && (callersTurn || r.stillWaits(ctx, current)) {
			return true
		}
		if time.Since(looked) > stuckCheckEvery {
			stuck = r.checkStuck(ctx)
			looked = time.Now()
		}
		return stuck != nil
	})
	if err != nil {
		return current, err
	}
	return current, stuck
}

// AwaitClose returns the run's last record.
func (r *Run) AwaitClose(ctx context.Context) (*record.Record, error) {
	return r.poll(ctx, func(current *record.Record) bool { return current.State.Closed() })
}

// poll reads run.json whenever it has been replaced, and starts the daemon again if it dies.
func (r *Run) poll(ctx context.Context, done func(*record.Record) bool) (*record.Record, error) {
	var current *record.Record
	var read os.FileInfo
	var revived, changed time.Time
	for {
		info, err := os.Stat(r.Path(store.RecordFile))
		if err == nil && !store.Unchanged(read, info) {
			current, err = r.Recent()
			read = info
			changed = time.Now()
		}
		if err == nil && !current.Idle() && time.Since(revived) > reviveEvery {
			r.publishEnd(ctx, current)
			revived = time.Now()
			err = r.ensureDaemon(ctx)
		}
		if err != nil {
			return current, err
		}
		if done(current) {
			return current, r.Unarchive(current)
		}
		select {
		case <-ctx.Done():
			return current, ctx.Err()
		case <-time.After(min(max(pollEvery, time.Since(changed)/10), slowestPoll)):
		}
	}
}

// ensureDaemon starts the daemon if it is not running. A full disk is reported first, as the likely cause of a failure.
func (r *Run) ensureDaemon(ctx context.Context) (err error) {
	if r.temporal == nil {
		err = r.connect(ctx)
	} else {
		err = r.server.Revive(ctx)
	}
	if errRoom := store.CheckRoom(r.Dir); errRoom != nil {
		return errRoom
	}
	return err
}

// stillWaits asks the workflow, since the record may not show a signal that was sent a moment ago.
func (r *Run) stillWaits(ctx context.Context, current *record.Record) bool {
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	if current.WaitingFor == run.ForCaller {
		return false
	}
	var status state.Status
	answer, err := r.temporal.QueryWorkflow(ctx, r.ID, "", run.QueryStatus)
	if err != nil || answer.Get(&status) != nil {
		return true // the record is the best that is known
	}
	return status.Revision == current.Revision && status.State == current.State
}

// UntilChanged returns a context that ends when the run has moved on from the record seen.
func (r *Run) UntilChanged(ctx context.Context, seen *record.Record) (context.Context, context.CancelFunc) {
	const lookEvery = 250 * time.Millisecond
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for ctx.Err() == nil {
			current, err := r.Recent()
			if err == nil && (current.Revision != seen.Revision || current.State != seen.State) {
				return
			}
			time.Sleep(lookEvery)
		}
	}()
	return ctx, cancel
}

// DaemonAlive reports whether the run's daemon is alive.
func (r *Run) DaemonAlive() bool {
	_, running := r.server.Running()
	return running
}
