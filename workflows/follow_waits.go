package workflows

import (
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// Whatever a follower waits for, it goes on polling, so that it sees the pull request's end.

// failedPollsBeforeAlarm lets a short outage pass without disturbing the user.
const failedPollsBeforeAlarm = 5

// troubleWait is the wait for a forge that did not answer. It is the zero value if there was no trouble.
func (f *follower) troubleWait(ctx workflow.Context, trouble follow.Trouble) control.Wait {
	if trouble.Cause == "" {
		return control.Wait{}
	}
	f.pull.FailedPolls++
	wait := control.Wait{For: run.ForPull, Obstacle: control.Obstacle{Detail: trouble.Detail}}
	switch {
	case trouble.Cause == follow.Login:
		wait.For = run.ForLogin
	case trouble.Cause == follow.RateLimit:
		wait.For = run.ForLimit
		wait.Cause = run.RateLimit
		wait.Until = now(ctx).Add(max(trouble.Until.Sub(now(ctx)), f.pull.Pause(f.in.Policy.Follow.Poll)))
	case trouble.Cause == follow.Setup, f.pull.FailedPolls >= failedPollsBeforeAlarm:
		wait.For = run.ForSetup
	}
	return wait
}

// rest shows a wait, if there is one, and sleeps until the next poll is due or something happens.
func (f *follower) rest(ctx workflow.Context, wait control.Wait) {
	f.closeWaits(ctx, wait)
	waits := wait.For != ""
	if i := slices.IndexFunc(f.Waits, wait.Same); i >= 0 {
		f.Waits[i] = wait // its words may differ, which is no news worth a notification
	} else if waits {
		f.changeControls(ctx, control.Change{Opens: []control.Wait{wait}})
	}
	f.changed()
	pause := f.pull.Pause(f.in.Policy.Follow.Poll)
	if !wait.Until.IsZero() {
		pause = wait.Until.Sub(now(ctx))
	}
	sleep(ctx, pause, "the next poll", func() bool { return f.halted != nil || f.nudged || waits && !f.IsOpen(wait) })
}

// closeWaits ends all but one.
func (f *follower) closeWaits(ctx workflow.Context, kept control.Wait) {
	if others := slices.DeleteFunc(slices.Clone(f.Waits), kept.Same); len(others) > 0 {
		f.changeControls(ctx, control.Change{Closes: others})
	}
}

// askAboutMove asks whether to go on from somebody else's push, and acts on the answer once there is one.
func (f *follower) askAboutMove(ctx workflow.Context) control.Wait {
	moved := &f.pull.Moved
	asked := f.Question(moved.Question)
	if asked != nil && asked.Answer == nil {
		return control.Wait{For: run.ForAnswer, Question: asked.ID}
	}
	preface := ""
	if asked != nil {
		goOn, isClear := follow.ReadAnswer(*asked.Answer)
		switch {
		case goOn:
			f.pull.Tell(now(ctx), "You have accepted %.10s as the head.", moved.Commit)
			f.pull.TakeHead(moved.Commit)
			f.nudged = true // nothing is known of that commit yet
			return control.Wait{}
		case isClear:
			f.pull.Tell(now(ctx), "You have stopped the run at %.10s.", moved.Commit)
			f.next = run.PhaseClosed
			return control.Wait{}
		}
		preface = fmt.Sprintf("The answer to %s was neither %s nor %s. ", asked.ID, follow.Continue, follow.Stop)
	}
	question := run.Question{
		Text: fmt.Sprintf("%sSomebody else has moved the head from %.10s to %.10s (seen at %s). Shall synod go on from "+
			"there? It would run that code's checks on this machine.",
			preface, f.pull.Head, moved.Commit, now(ctx).Format("2006-01-02 15:04:05 MST")),
		Options: []string{follow.Continue, follow.Stop}, Blocking: true, AskedBy: []string{"synod"},
	}
	f.changeControls(ctx, control.Change{Asks: []run.Question{question}})
	asked = f.Asked(question.Text)
	if asked == nil {
		f.halt(ctx, run.Failed, "somebody else has moved the head, and the run has no room for another question")
		return control.Wait{}
	}
	moved.Question = asked.ID
	return control.Wait{For: run.ForAnswer, Question: asked.ID}
}
