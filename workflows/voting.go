package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// round says which cases each worker votes on.
type round struct {
	cases     map[string][]string
	note      string
	requested bool
	// draft, if set, has the cases in place of the run's own.
	draft *draftCases
	// firstBatch is set if other calls of the same round have taken the lower numbers.
	firstBatch int
}

func (r round) add(worker string, cases []string) {
	r.cases[worker] = append(r.cases[worker], cases...)
}

// roundOn puts the cases to every worker.
func (a analyser) roundOn(cases []string) round {
	r := round{cases: map[string][]string{}}
	for _, seat := range a.in.Seats.In(run.Worker) {
		r.add(seat.Name, cases)
	}
	return r
}

// firstRound is for cases that have had no vote.
func (a analyser) firstRound(ctx workflow.Context, cases []analysis.Case) round {
	r := a.roundOn(nil)
	a.addFirstVotes(ctx, r, cases)
	return r
}

// vote holds one round, and comes back for as long as another is due.
func (a analyser) vote(ctx workflow.Context) error {
	r, due, err := a.nextRound(ctx)
	if !due {
		return err
	}
	a.Round++
	answers := a.callVoters(ctx, r, a.Round)
	if a.Voted && a.halted != nil && keepsWhatIsSettled(ctx) {
		a.dropRound()
		return nil
	}
	if slices.ContainsFunc(a.Cases, consensus.ConfirmedByProof) && keepsWhatIsSettled(ctx) {
		consensus.KeepProvenSeverities(a.Cases)
	}
	moved, corrections := a.count(answers)
	a.Converged = r.requested || a.Round > 1 && !moved
	a.next = run.PhaseVoting
	return a.addCorrections(ctx, corrections)
}

// callVoters returns the requests that got an answer, in the order of the roster. A seat takes its batches in turn.
func (a analyser) callVoters(ctx workflow.Context, r round, number int) []*callRequest {
	workers := a.in.Seats.In(run.Worker)
	known := a.Cases
	if r.draft != nil {
		known = r.draft.cases
	}
	answered := make([][]*callRequest, len(workers))
	a.forEachSeat(ctx, workers, func(ctx workflow.Context, seat run.Seat) {
		own := &answered[slices.Index(workers, seat)]
		for i, batch := range batches(ctx, known, r.cases[seat.Name]) {
			req := newRequest(seat, run.KindReverify)
			req.round = number
			req.batch = r.firstBatch + i
			req.draft = r.draft
			req.subject.Cases = batch
			req.subject.Note = r.note
			if a.ask(ctx, req) {
				*own = append(*own, req)
			}
		}
	})
	return slices.Concat(answered...)
}

// batches divides a seat's share of a round. A run of an earlier release put all of it in one call.
func batches(ctx workflow.Context, cases []analysis.Case, share []string) [][]string {
	divided := consensus.Batches(cases, share)
	if len(divided) > 1 && !hasOlderChange(ctx, "vote-in-batches") {
		return [][]string{share}
	}
	return divided
}

// count casts the votes, and reports whether a position has moved. It is called once all are in, so that a late or
// repeated call sees the same as the others.
func (a analyser) count(answers []*callRequest) (moved bool, corrections []analysis.Claim) {
	for _, req := range answers {
		moved = consensus.Cast(a.Cases, req.call, req.subject.Cases, req.reply.Ballots) || moved
		if !req.blind {
			a.Heal(req.seat.Name, req.subject.Cases)
		}
		corrections = append(corrections, req.reply.Claims...)
	}
	return moved, corrections
}

// dropRound leaves no trace of a round that was cut off, since half of its votes could unsettle a finding.
func (a analyser) dropRound() {
	a.Gaps = slices.DeleteFunc(a.Gaps, func(g state.Gap) bool {
		return g.Call.Kind == run.KindReverify && g.Call.Round == a.Round
	})
}

func (a analyser) nextRound(ctx workflow.Context) (r round, due bool, err error) {
	if a.Round == 0 {
		return a.firstRound(ctx, a.Cases), true, nil
	}
	corrections := a.dueCorrections()
	disputed := consensus.Disputed(a.Cases, a.in.Policy.FailOn)
	if a.Round < a.in.Policy.Rounds && !a.Converged && len(disputed) > 0 {
		r = a.roundOn(disputed)
		a.addFirstVotes(ctx, r, corrections)
		return r, true, nil
	}
	separated, err := a.separate(ctx)
	if err != nil {
		return round{}, false, err
	}
	if len(separated)+len(corrections) > 0 {
		return a.firstRound(ctx, slices.Concat(separated, corrections)), true, nil
	}
	a.Voted = true
	if len(a.Requests) == 0 {
		return round{}, false, nil
	}
	request := a.Requests[0]
	a.Requests = a.Requests[1:]
	r = a.roundOn(consensus.Requested(a.Cases, request.Findings))
	r.note, r.requested = request.Note, true
	return r, true, nil
}
