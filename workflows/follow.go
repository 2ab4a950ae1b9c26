package workflows

import (
	"errors"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// maxFollowEvents keeps the history short, however long the pull request stays open.
const maxFollowEvents = 1000

// Follow stays with a pull request until it is merged or closed. It polls on timers and calls no agent. A check, a vote
// and a revision are runs of their own, which it starts one at a time. It never merges.
func Follow(ctx workflow.Context, in Input) (Status, error) {
	r := newRunner(in)
	f := &follower{runner: r, pull: &r.Following}
	f.listenToRuns(ctx)
	return r.run(ctx, definition{
		name: run.WorkflowFollow,
		phases: []phase{
			{run.PhaseIntake, r.intake},
			{run.PhaseFollowing, f.turn},
		},
		checkInput: f.checkInput,
		maxEvents:  maxFollowEvents,
	})
}

type follower struct {
	*runner
	pull *follow.State
}

func (f *follower) checkInput() error {
	if f.pull.Head == "" || f.in.Policy.Follow.Poll <= 0 {
		return errors.New("it names no head to follow, or no time between polls")
	}
	return nil
}

func (f *follower) listenToRuns(cancellable workflow.Context) {
	ctx, _ := workflow.NewDisconnectedContext(cancellable)
	options := workflow.SignalChannelOptions{Description: "From the runs that this one has started"}
	nudges := workflow.GetSignalChannelWithOptions(ctx, run.SignalChanged, options)
	f.signals = append(f.signals, nudges)
	workflow.Go(ctx, func(ctx workflow.Context) {
		for {
			nudges.Receive(ctx, nil)
			f.nudged = true
		}
	})
	f.cancelChildren = append(f.cancelChildren, func() { f.cancelActive(ctx) })
}

// turn looks once, does what there is to do, and waits for the next look.
func (f *follower) turn(ctx workflow.Context) error {
	f.next = run.PhaseFollowing
	if !f.mayStart(ctx) {
		return nil
	}
	f.nudged = false
	f.trackActive(ctx)
	wait := f.troubleWait(ctx, f.poll(ctx))
	if f.pull.Obsolete() {
		f.cancelActive(ctx)
	}
	if wait.For == "" {
		wait = f.act(ctx)
	}
	if f.next == run.PhaseFollowing {
		f.rest(ctx, wait)
	}
	return nil
}

// trackActive comes before the poll, so that a push which it reports is already there to be seen.
func (f *follower) trackActive(ctx workflow.Context) {
	active := f.pull.Active
	if active == nil {
		return
	}
	outcome, err := execute(ctx, activities.TrackRun, "run "+active.Run, *active)
	if err != nil {
		outcome = follow.Outcome{Closed: true, Shortfall: "run " + active.Run + " cannot be read: " + cause(err)}
	}
	f.Budget.Spent.USD += outcome.Spent.USD
	f.Budget.Spent.Tokens += outcome.Spent.Tokens
	f.Budget.Unknown += outcome.Unknown
	f.pull.Track(outcome, now(ctx))
}

func (f *follower) poll(ctx workflow.Context) follow.Trouble {
	request := activities.PollRequest{Run: f.in.Run, Head: f.pull.Head, Watched: f.pull.Watched()}
	poll, err := execute(ctx, activities.PollPull, "its head, checks and threads", request)
	if err != nil {
		return follow.Trouble{Cause: follow.Failure, Detail: cause(err)}
	}
	if poll.Trouble.Cause == "" {
		f.pull.Observe(poll, now(ctx))
	}
	return poll.Trouble
}

// act takes steps until one has to be waited for, and returns that wait. There is none while a run is at work.
func (f *follower) act(ctx workflow.Context) control.Wait {
	for f.halted == nil && !f.Paused {
		switch active := f.pull.Active; {
		case active != nil && active.Needs != "" && !active.Cancelled:
			return control.Wait{For: run.ForOwnRun, Obstacle: control.Obstacle{Detail: active.Run}}
		case active != nil:
			return control.Wait{}
		case f.pull.Over():
			f.next = run.PhaseClosed
			return control.Wait{}
		case f.pull.Moved.Commit != "":
			return f.askAboutMove(ctx)
		}
		step := f.pull.Next(f.in.Policy.Follow, now(ctx))
		if step.Kind == "" {
			break
		}
		if step.CallsAgents() && f.budgetObstacle(ctx) != "" {
			return control.Wait{For: run.ForBudget, Obstacle: control.Obstacle{Detail: f.Budget.Obstacle()}}
		}
		if trouble := f.take(ctx, step); trouble.Cause != "" {
			return f.troubleWait(ctx, trouble)
		}
	}
	return control.Wait{For: run.ForPull}
}

func (f *follower) take(ctx workflow.Context, step follow.Step) follow.Trouble {
	switch step.Kind {
	case follow.Reply:
		return f.reply(ctx, step.Comments[0])
	case follow.Rerun:
		return f.rerun(ctx, step.Checks[0])
	default:
		return f.start(ctx, step)
	}
}

func (f *follower) reply(ctx workflow.Context, comment follow.Comment) follow.Trouble {
	request := activities.ReplyRequest{Run: f.in.Run, Comment: comment}
	sent, err := execute(ctx, activities.Reply, "to "+comment.Author, request)
	if sent.Trouble.Cause == "" {
		f.pull.Replied(comment.Key, refusalOf(sent, err), now(ctx))
	}
	return sent.Trouble
}

func (f *follower) rerun(ctx workflow.Context, name string) follow.Trouble {
	request := activities.RerunRequest{Run: f.in.Run, Head: f.pull.Head, Try: f.pull.LatestTry(name)}
	sent, err := execute(ctx, activities.RerunCheck, "a red check", request)
	if sent.Trouble.Cause == "" {
		f.pull.Reran(name, refusalOf(sent, err), now(ctx))
	}
	return sent.Trouble
}

func (f *follower) start(ctx workflow.Context, step follow.Step) follow.Trouble {
	f.closeWaits(ctx, control.Wait{})
	f.pull.Steps++
	request := follow.StartRequest{Run: f.in.Run, Number: f.pull.Steps, Step: step, Budget: f.Budget.Left()}
	started, err := execute(ctx, activities.StartRun, string(step.Kind), request)
	switch {
	case started.Trouble.Cause != "":
	case started.Run != "":
		f.pull.Started(step, started.Run, now(ctx))
	default:
		f.pull.NotStarted(step, refusalOf(started, err), now(ctx))
	}
	if f.halted != nil {
		f.cancelActive(ctx)
	}
	return started.Trouble
}

func refusalOf(result follow.Result, err error) string {
	if err != nil {
		return cause(err)
	}
	return result.Refusal
}

// cancelActive does not wait. The run says when it has ended, and a poll would find that out too.
func (f *follower) cancelActive(ctx workflow.Context) {
	if active := f.pull.Active; active != nil && !active.Cancelled {
		active.Cancelled = true
		workflow.RequestCancelExternalWorkflow(ctx, active.Run, "")
	}
}

// publishedState is what the run that has started another needs to know of it.
type publishedState struct {
	state      run.State
	waitingFor run.WaitReason
}

func (r *runner) stateToPublish() publishedState {
	current, reason := r.State()
	return publishedState{current, reason}
}

// tellStarter wakes the run that has started this one, if any, so that it need not wait for its next poll.
func (r *runner) tellStarter(ctx workflow.Context, published publishedState) {
	if r.in.Policy.StartedBy == "" || !r.isRoot() || published == r.toldStarter {
		return
	}
	r.toldStarter = published
	// It fails only if that run has ended.
	_ = workflow.SignalExternalWorkflow(ctx, r.in.Policy.StartedBy, "", run.SignalChanged, nil).Get(ctx, nil)
}

// beginFollowing starts the run that follows the pull request which this one has opened.
func (r *runner) beginFollowing(ctx workflow.Context) {
	if !r.in.Policy.Follow.Wanted || r.halted != nil {
		return
	}
	request := follow.StartRequest{Run: r.in.Run, Number: 1, Step: follow.Step{Kind: follow.Begin}}
	started, err := execute(ctx, activities.StartRun, "follow the pull request", request)
	r.Following.Successor = started.Run
	if started.Run == "" {
		r.Partial = true
		r.AddNote("The pull request is not followed: %s%s. `synod follow --task %s` tries again.",
			started.Trouble.Detail, refusalOf(started, err), r.in.Task)
	}
}
