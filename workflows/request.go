package workflows

import (
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// callRequest is one answer that is wanted from one seat, however many calls that takes.
type callRequest struct {
	seat         run.Seat
	round, batch int
	subject      activities.CallSubject
	// draft, if set, has the cases that the call is about, in place of the run's own.
	draft *draftCases
	// concurrent means that the seat has another call at the same time.
	concurrent bool
	// milestone is recorded when the seat's agent first comes up.
	milestone run.CheckpointPhase
	reason    agent.ResumeReason
	// restore makes the seat's checkout ready again after a call was lost.
	restore func(workflow.Context)
	// setUp means that a writer's checkout has the project's dependencies, in a run that may go without them.
	setUp bool
	// optional means that the run can end well without the answer, so it is not worth a wait that would fail the run.
	// until, if set, is when its time is up.
	optional bool
	until    time.Time

	// launched means that one of the calls has started its agent, and writesChecked that the last has had its check.
	launched, writesChecked bool
	// beganConversation means that one of the calls had no conversation to resume.
	beganConversation bool
	// These are about all the calls of the agent that has the seat now.
	patience     patience
	tools        run.ToolUse
	hadExtraTurn bool
	// The rest is about the last call. answersSeen are the user's answers that it was given.
	call        run.CallKey
	substitute  *run.Seat
	code        run.ErrorCode
	retryAt     time.Time
	reply       agent.Reply
	answersSeen []run.Exchange
	congestion  run.Congestion
	// postponed means that it was withdrawn for a pause.
	postponed bool
	// idleTime is how long the call took, if the model did nothing in it.
	idleTime time.Duration
	// blind means that the answer was taken although none of the agent's tools worked.
	blind bool
}

func newRequest(seat run.Seat, kind run.Kind) *callRequest {
	return &callRequest{seat: seat, subject: activities.CallSubject{Kind: kind}}
}

// forEachSeat gives each seat its own coroutine, and waits for all.
func (r *runner) forEachSeat(ctx workflow.Context, seats run.Seats, do func(workflow.Context, run.Seat)) {
	left := len(seats)
	r.Working += left
	for _, seat := range seats {
		spawn(ctx, func(ctx workflow.Context) {
			do(ctx, seat)
			left--
			r.Working--
			r.changed()
		})
	}
	await(ctx, func() bool { return left == 0 })
}

// askAlone is askWithQuestions for a phase with one seat.
func (r *runner) askAlone(ctx workflow.Context, req *callRequest) (answered bool) {
	r.forEachSeat(ctx, run.Seats{req.seat}, func(ctx workflow.Context, _ run.Seat) {
		answered = r.askWithQuestions(ctx, req, func() {})
	})
	return answered
}

// dropGaps drops the gaps of one kind of call, which is about to be made again.
func (r *runner) dropGaps(kind run.Kind) {
	r.Gaps = slices.DeleteFunc(r.Gaps, func(g state.Gap) bool { return g.Call.Kind == kind })
}

// ask calls the seat until it gives a usable answer. If it never does, the run gets a gap.
func (r *runner) ask(ctx workflow.Context, req *callRequest) bool {
	req.call = run.CallKey{
		Worker: req.seat.Name, Kind: req.subject.Kind, Round: req.round, Batch: req.batch, Stage: r.Build.Stage,
	}
	req.patience = patience{}
	var used retries
	var held *blindAnswer
	objected := false // in any of the calls, since the one that was to repair it may fail
	for r.attempt(ctx, req) {
		objected = objected || req.reply.Objected
		if req.code != "" {
			again := r.waitOutCongestion(ctx, req) || r.handleFailure(ctx, req, &used)
			if !again {
				break
			}
			continue
		}
		blind := isBlind(ctx, req)
		if !blind {
			r.askForQuotes(ctx, req)
		}
		if !blind || req.hadExtraTurn {
			r.takeAnswer(req, blind)
			r.noteCut(req, req.reply.Cut, answerLimits)
			return true
		}
		held = &blindAnswer{call: req.call, reply: req.reply}
		req.reason = agent.AfterBlindAnswer
		req.hadExtraTurn = true
	}
	if r.keepBlindAnswer(req, held) {
		r.noteCut(req, req.reply.Cut, answerLimits)
		return true
	}
	if r.halted == nil {
		gap := state.Gap{Call: req.call, Code: req.code, Missed: req.subject.Cases, Objected: objected}
		gap.Skipped = req.optional && req.code == "" && !r.excluded(req.seat.Name)
		r.Gaps = append(r.Gaps, gap)
		r.changed()
	}
	return false
}
