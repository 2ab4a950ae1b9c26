package daemon

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/synod/synod/activities"
	runs "github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/gc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const (
	sweepEvery = 3 * time.Second
	// recountEvery catches one workflow that ended just as another began.
	recountEvery = time.Minute
	trimEvery    = 10 * time.Minute
	idleLimit    = 30 * time.Minute
)

// sweeper closes the runs whose workflows have ended without closing them, and notices when the daemon is idle.
type sweeper struct {
	server     daemonctl.Server
	queue      string
	temporal   client.Client
	activities *activities.Activities
	// calm is how things stood when a sweep last found all in order.
	calm *sweepCache
}

// sweepCache is what is cheap to learn of the open runs.
type sweepCache struct {
	open    string
	running int64
	at      time.Time
}

func (k sweeper) watch(ctx context.Context) {
	busy, trimmed, sleep := time.Now(), time.Time{}, sleepInhibitor{}
	for ticker := time.NewTicker(sweepEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !store.Exists(k.server.Path(daemonctl.LockFile)) {
			slog.Info("exiting: the home was deleted")
			return
		}
		sleep.keep(ctx, k.activities.Working())
		if open := k.openRuns(); len(open) > 0 {
			busy = time.Now()
			k.sweep(ctx, open)
		}
		if used, err := os.Stat(k.server.Path(daemonctl.UsedFile)); err == nil && time.Since(trimmed) > trimEvery && (busy.After(trimmed) || used.ModTime().After(trimmed)) {
			trimmed = time.Now()
			k.trimPool(ctx)
		}
		if time.Since(busy) > idleLimit && k.retire(ctx) {
			slog.Info("exiting: idle")
			return
		}
	}
}

// trimPool holds the checkouts to the size that the user's config allows.
func (k sweeper) trimPool(ctx context.Context) {
	cfg, err := config.Load(k.server.Home, config.Project{}, nil)
	if err == nil {
		err = (&gc.Collector{Home: k.server.Home}).Checkouts(ctx, int64(cfg.PoolMB.Value)<<20)
	}
	if err != nil {
		slog.Warn("cannot trim the pool", "error", err)
	}
}

// retire keeps the start lock, so that a command which comes now waits and then starts a new daemon.
func (k sweeper) retire(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	unlock, err := k.server.LockStart(ctx)
	if err != nil {
		return false
	}
	if used, err := os.Stat(k.server.Path(daemonctl.UsedFile)); err == nil && time.Since(used.ModTime()) < idleLimit {
		unlock()
		return false
	}
	held = append(held, unlock)
	return true
}

func (k sweeper) openRuns() []string {
	list := k.server.Home.OpenRuns
	if k.server.Pool != "" {
		list = k.server.Home.OpenShared
	}
	folders, _ := list() // the next sweep looks again
	var ids []string
	for _, folder := range folders {
		if owner, _ := os.ReadFile(k.server.Home.OpenMarker(folder.ID)); string(owner) == k.server.Owner() || len(owner) == 0 {
			ids = append(ids, folder.ID)
		}
	}
	return ids
}

// sweep lists the running workflows unless their number and the open runs are as they were.
// That list lags, so a run that it lacks is then asked about alone.
func (k sweeper) sweep(ctx context.Context, open []string) {
	k.endAbandoned(ctx, open)
	counted, err := k.temporal.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: k.runningQuery()})
	now := sweepCache{strings.Join(open, " "), counted.GetCount(), time.Now()}
	if err == nil && now.open == k.calm.open && now.running == k.calm.running && time.Since(k.calm.at) < recountEvery {
		return
	}
	*k.calm = now
	running := k.running(ctx)
	for _, id := range open {
		if running[id] {
			continue
		}
		*k.calm = sweepCache{}
		if err := k.closeIfEnded(ctx, id); err != nil {
			slog.Warn("cannot sweep up", "run", id, "error", err)
		}
	}
}

// endAbandoned terminates the workflows of the runs that were cancelled while the server could not be reached.
func (k sweeper) endAbandoned(ctx context.Context, open []string) {
	for _, id := range open {
		if k.server.Home.Run(id).Abandoned() {
			_ = k.temporal.TerminateWorkflow(ctx, id, "", run.CancelledByForce) // it may have ended already
			*k.calm = sweepCache{}
		}
	}
}

func (k sweeper) runningQuery() string {
	return "ExecutionStatus = 'Running' AND TaskQueue = '" + k.queue + "'"
}

func (k sweeper) running(ctx context.Context) map[string]bool {
	listed, _ := k.temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: k.runningQuery()})
	running := map[string]bool{}
	for _, execution := range listed.GetExecutions() {
		running[execution.GetExecution().GetWorkflowId()] = true
	}
	return running
}

// reclaim fails the activities that the last daemon took with it, so that their retries need not wait for a heartbeat's timeout.
// It runs before the worker starts, and this home's queue has no other. What it misses times out as usual.
func (k sweeper) reclaim(ctx context.Context, namespace string) {
	open := k.openRuns()
	if len(open) == 0 {
		return
	}
	k.endAbandoned(ctx, open)
	for id := range k.running(ctx) {
		described, _ := k.temporal.DescribeWorkflowExecution(ctx, id, "")
		for _, pending := range described.GetPendingActivities() {
			if pending.GetState() == enums.PENDING_ACTIVITY_STATE_STARTED {
				_ = k.temporal.CompleteActivityByID(ctx, namespace, id, "", pending.GetActivityId(), nil, errors.New("its worker is gone"))
			}
		}
	}
}

func (k sweeper) closeIfEnded(ctx context.Context, id string) error {
	marker := k.server.Home.OpenMarker(id)
	unlock, free := store.TryLock(marker)
	if !free {
		return nil // it is being started, or has closed
	}
	defer unlock()
	if owner, _ := os.ReadFile(marker); len(owner) == 0 {
		return store.Remove(marker) // its command died before it had done anything
	}
	described, err := k.temporal.DescribeWorkflowExecution(ctx, id, "")
	if _, unknown := errors.AsType[*serviceerror.NotFound](err); unknown {
		if folder := k.server.Home.Run(id); folder.Published() && store.Exists(folder.Path(store.LaunchFile)) && !folder.Abandoned() {
			return runs.Launch(ctx, k.temporal, folder)
		}
		return k.activities.Abandon(ctx, id, run.Failed, "Temporal has no workflow for it: it was never started, or was deleted")
	}
	switch status := described.GetWorkflowExecutionInfo().GetStatus(); {
	case err != nil, status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING, status == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW, !store.Exists(marker):
		return err
	case k.server.Home.Run(id).Abandoned():
		return k.activities.Abandon(ctx, id, run.Cancelled, run.CancelledByForce)
	case status == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED:
		return k.activities.Abandon(ctx, id, run.Cancelled, "its workflow was terminated")
	default:
		return k.activities.Abandon(ctx, id, run.Failed, "its workflow ended without a report; its history says why")
	}
}
