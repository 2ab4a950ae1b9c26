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
	// lastClean is how things stood when a sweep last found nothing to close.
	lastClean sweepCache
	// pendingSwept is when the branches that wait for an automatic review were last looked after.
	pendingSwept time.Time
}

// sweepCache is what is cheap to learn of the open runs.
type sweepCache struct {
	open    string
	running int64
	at      time.Time
}

func (s *sweeper) watch(ctx context.Context) {
	busy := time.Now()
	var trimmed time.Time
	var sleep sleepInhibitor
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !store.Exists(s.server.Path(daemonctl.LockFile)) {
			slog.Info("exiting: the home was deleted")
			return
		}
		sleep.keep(ctx, s.activities.Working())
		if open := s.openRuns(); len(open) > 0 {
			busy = time.Now()
			s.sweep(ctx, open)
		}
		if s.sweepPending(ctx) {
			busy = time.Now()
		}
		if s.trimDue(trimmed, busy) {
			trimmed = time.Now()
			s.trimCheckouts(ctx)
		}
		if time.Since(busy) > idleLimit && s.retire(ctx) {
			slog.Info("exiting: idle")
			return
		}
	}
}

// trimDue reports whether the last trim was long ago, and a run or a command has used the daemon since.
func (s *sweeper) trimDue(trimmed, busy time.Time) bool {
	used, err := os.Stat(s.server.Path(daemonctl.UsedFile))
	if err != nil || time.Since(trimmed) <= trimEvery {
		return false
	}
	return busy.After(trimmed) || used.ModTime().After(trimmed)
}

// trimCheckouts holds the checkouts to the size that the user's config allows.
func (s *sweeper) trimCheckouts(ctx context.Context) {
	cfg, err := config.Load(s.server.Home, config.Project{}, nil)
	if err == nil {
		err = (&gc.Collector{Home: s.server.Home}).Checkouts(ctx, int64(cfg.PoolMB.Value)<<20)
	}
	if err != nil {
		slog.Warn("cannot trim the checkouts", "error", err)
	}
}

// retire reports whether the daemon may exit. If so it keeps the start lock,
// so that a command which comes now waits and then starts a new daemon.
func (s *sweeper) retire(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	unlock, err := s.server.LockStart(ctx)
	if err != nil {
		return false
	}
	if used, err := os.Stat(s.server.Path(daemonctl.UsedFile)); err == nil && time.Since(used.ModTime()) < idleLimit {
		unlock()
		return false
	}
	held = append(held, unlock)
	return true
}

func (s *sweeper) openRuns() []string {
	list := s.server.Home.OpenRuns
	if s.server.Pool != "" {
		list = s.server.Home.OpenShared
	}
	folders, _ := list() // the next sweep looks again
	var ids []string
	for _, folder := range folders {
		owner, _ := os.ReadFile(s.server.Home.OpenMarker(folder.ID))
		if string(owner) == s.server.Owner() || len(owner) == 0 {
			ids = append(ids, folder.ID)
		}
	}
	return ids
}

// sweep closes the open runs whose workflows have ended. It lists the running workflows only if their number or the
// open runs have changed. That list lags, so Temporal is asked about each run that is missing from it.
func (s *sweeper) sweep(ctx context.Context, open []string) {
	s.endAbandoned(ctx, open)
	request := &workflowservice.CountWorkflowExecutionsRequest{Query: s.runningQuery()}
	counted, err := s.temporal.CountWorkflow(ctx, request)
	now := sweepCache{strings.Join(open, " "), counted.GetCount(), time.Now()}
	unchanged := now.open == s.lastClean.open && now.running == s.lastClean.running
	if err == nil && unchanged && time.Since(s.lastClean.at) < recountEvery {
		return
	}
	s.lastClean = now
	running := s.running(ctx)
	for _, id := range open {
		if running[id] {
			continue
		}
		s.lastClean = sweepCache{}
		if err := s.closeIfEnded(ctx, id); err != nil {
			slog.Warn("cannot sweep up", "run", id, "error", err)
		}
	}
}

// endAbandoned terminates the workflows of the runs that were cancelled while the server could not be reached.
func (s *sweeper) endAbandoned(ctx context.Context, open []string) {
	for _, id := range open {
		if s.server.Home.Run(id).Abandoned() {
			_ = s.temporal.TerminateWorkflow(ctx, id, "", run.CancelledByForce) // it may have ended already
			s.lastClean = sweepCache{}
		}
	}
}

func (s *sweeper) runningQuery() string {
	return "ExecutionStatus = 'Running' AND TaskQueue = '" + s.queue + "'"
}

func (s *sweeper) running(ctx context.Context) map[string]bool {
	listed, _ := s.temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: s.runningQuery()})
	running := map[string]bool{}
	for _, execution := range listed.GetExecutions() {
		running[execution.GetExecution().GetWorkflowId()] = true
	}
	return running
}

// reclaim fails the activities that the last daemon was running, so that their retries need not wait for a heartbeat's
// timeout. It runs before the worker starts, and this home's queue has no other. What it misses times out as usual.
func (s *sweeper) reclaim(ctx context.Context, namespace string) {
	open := s.openRuns()
	if len(open) == 0 {
		return
	}
	s.endAbandoned(ctx, open)
	gone := errors.New("its worker is gone")
	for id := range s.running(ctx) {
		described, _ := s.temporal.DescribeWorkflowExecution(ctx, id, "")
		for _, pending := range described.GetPendingActivities() {
			if pending.GetState() == enums.PENDING_ACTIVITY_STATE_STARTED {
				_ = s.temporal.CompleteActivityByID(ctx, namespace, id, "", pending.GetActivityId(), nil, gone)
			}
		}
	}
}

func (s *sweeper) closeIfEnded(ctx context.Context, id string) error {
	marker := s.server.Home.OpenMarker(id)
	unlock, free := store.TryLock(marker)
	if !free {
		return nil // it is being started, or has closed
	}
	defer unlock()
	if owner, _ := os.ReadFile(marker); len(owner) == 0 {
		return store.Remove(marker) // its command died before it had done anything
	}
	folder := s.server.Home.Run(id)
	described, err := s.temporal.DescribeWorkflowExecution(ctx, id, "")
	if _, unknown := errors.AsType[*serviceerror.NotFound](err); unknown {
		if folder.Published() && store.Exists(folder.Path(store.LaunchFile)) && !folder.Abandoned() {
			return runs.Launch(ctx, s.temporal, folder)
		}
		const reason = "Temporal has no workflow for it: it was never started, or was deleted"
		return s.abandon(ctx, id, run.Failed, reason)
	}
	if err != nil {
		return err
	}
	status := described.GetWorkflowExecutionInfo().GetStatus()
	open := status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || status == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW
	if open || !store.Exists(marker) { // without the marker, the workflow has closed the run itself
		return nil
	}
	switch {
	case folder.Abandoned():
		return s.abandon(ctx, id, run.Cancelled, run.CancelledByForce)
	case status == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED:
		return s.abandon(ctx, id, run.Cancelled, "its workflow was terminated")
	default:
		return s.abandon(ctx, id, run.Failed, "its workflow ended without a report; its history says why")
	}
}

// abandon closes a run whose root has ended, unless its other workflows cannot be ended yet. The next sweep tries
// again.
func (s *sweeper) abandon(ctx context.Context, id string, outcome run.State, why string) error {
	if err := s.activities.EndBelow(ctx, s.temporal, activities.Child{Run: id}); err != nil {
		return err
	}
	return s.activities.Abandon(ctx, id, outcome, why)
}
