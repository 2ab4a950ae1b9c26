package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
)

const (
	// A record that could not be written is tried again after a second, then less and less often.
	firstRewrite   = time.Second
	slowestRewrite = 10 * time.Minute
	// fullDiskWait is how long a run waits before it tries a full disk again.
	fullDiskWait   = 2 * time.Second
	lastWriteTries = 6
)

// publisher tracks how far run.json and the search attributes lag behind the state.
type publisher struct {
	version, published int
	// awaited is the latest version for which a coroutine waits, and briefSteps counts those that are under way.
	awaited, briefSteps int
	shownState          run.State
	// titled is how the workflow stood at its last record.
	titled position
	// lastRecordFollows means that the workflow is about to close.
	lastRecordFollows bool
	// toldStarter is how the run stood when the one that has started it was last told.
	toldStarter publishedState
}

func (p *publisher) changed() { p.version++ }

// due reports whether a record is to be written now. After a brief step it would be out of date again at once.
func (p *publisher) due() bool {
	return p.published < p.version && (p.briefSteps == 0 || p.published < p.awaited)
}

// briefActivities run no agent and no command of the user's, and need no network. Every local activity is brief too.
var briefActivities = []string{
	activities.Commit.Name(), activities.Branch.Name(), activities.ListChecks.Name(), activities.Merge.Name(),
	activities.Propose.Name(), activities.ApprovePlan.Name(), activities.Release.Name(),
}

type publisherKey struct{}

// withPublisher gives a context in which brief steps hold the record back. On a pool any step may wait long for a host.
func (r *runner) withPublisher(ctx workflow.Context) workflow.Context {
	if !keepsHistoryShort(ctx) || r.in.HostTimeout != 0 {
		return ctx
	}
	return workflow.WithValue(ctx, publisherKey{}, &r.publisher)
}

// deferPublishing counts a brief step as under way until the function that it returns is called.
func deferPublishing(ctx workflow.Context) (done func()) {
	p, defers := ctx.Value(publisherKey{}).(*publisher)
	if !defers {
		return func() {}
	}
	p.briefSteps++
	return func() { p.briefSteps-- }
}

// spawn starts a coroutine, and holds the record back until that has taken its first step.
func spawn(ctx workflow.Context, do func(workflow.Context)) {
	begun := deferPublishing(ctx)
	workflow.Go(ctx, func(ctx workflow.Context) {
		begun()
		do(ctx)
	})
}

// retriesPublishing is false in the replay of a run of the first release, which gave up at the first failure.
func retriesPublishing(ctx workflow.Context) bool {
	return hasOlderChange(ctx, "retry-publishing")
}

// publishChanges writes one record for however many changes have gathered. A write that fails holds up no work.
// It is tried again with the next change, or after a pause, since a run that waits may never change again.
func (r *runner) publishChanges(ctx workflow.Context) {
	behind := func() bool { return r.published < r.version }
	retries := 0
	for {
		await(ctx, r.due)
		version := r.version
		err := r.publishOnce(ctx)
		r.published = version
		if err == nil {
			retries = 0
			continue
		}
		workflow.GetLogger(ctx).Warn("run.json is out of date", "error", err)
		if behind() || !retriesPublishing(ctx) {
			continue
		}
		sleep(ctx, doubled(firstRewrite, retries, slowestRewrite), "run.json is out of date", behind)
		if !behind() {
			retries++
			r.changed()
		}
	}
}

func (r *runner) publishOnce(ctx workflow.Context) error {
	if r.Outcome != "" || r.lastRecordFollows {
		return nil
	}
	r.updateWebUI(ctx)
	shown := r.stateToPublish()
	if err := r.write(ctx, r.nextPublisher(ctx)); err != nil {
		return err
	}
	r.tellStarter(ctx, shown)
	return nil
}

// writeLast stores the state of a workflow that has closed, which no later write would make up for.
func (r *runner) writeLast(ctx workflow.Context, activity activities.Publisher) error {
	return retryPublishing(ctx, lastWriteTries, firstRewrite, func() bool { return false }, func() error {
		return r.write(ctx, activity)
	})
}

// retryPublishing tries a step so many times, with pauses that double, or until it is told to give up.
func retryPublishing(
	ctx workflow.Context, tries int, pause time.Duration, giveUp func() bool, step func() error,
) error {
	for try := 1; ; try++ {
		err := step()
		if err == nil || try >= tries || !retriesPublishing(ctx) {
			return err
		}
		sleep(ctx, doubled(pause, try-1, maxBackoff), "publishing has failed", giveUp)
		if giveUp() {
			return err
		}
	}
}

// flush waits until the record shows the state as it is now, or the write has failed.
func (r *runner) flush(ctx workflow.Context) {
	version := r.version
	r.awaited = version
	await(ctx, func() bool { return r.published >= version })
}

// state is a copy, since a local activity reads it while the workflow goes on.
func (r *runner) state() activities.State {
	return activities.State{Run: r.in.Run, Part: r.in.Part, Progress: run.Clone(r.Progress)}
}

// write runs one of the activities that store the state. Nobody could be told of a full disk, so it just waits for
// room.
func (r *runner) write(ctx workflow.Context, activity activities.Publisher) error {
	for {
		_, err := executeLocal(ctx, activity, r.state())
		if !failedWith(err, activities.ErrorFull) {
			return err
		}
		sleep(ctx, fullDiskWait, "the disk is full", func() bool { return false })
	}
}
