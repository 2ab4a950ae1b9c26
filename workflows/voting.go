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
	workers := a.in.Seats.In(run.Worker)
	answered := make([]*callRequest, len(workers))
	a.forEachSeat(ctx, workers, func(ctx workflow.Context, seat run.Seat) {
		req := newRequest(seat, run.KindReverify)
		req.round = a.Round
		req.subject.Cases = r.cases[seat.Name]
		req.subject.Note = r.note
		if len(req.subject.Cases) > 0 && a.ask(ctx, req) {
			answered[slices.Index(workers, seat)] = req
		}
	})
	if a.Voted && a.halted != nil && keepsWhatIsSettled(ctx) {
		a.dropRound()
		return nil
	}
	if slices.ContainsFunc(a.Cases, consensus.ConfirmedByProof) && keepsWhatIsSettled(ctx) {
		consensus.KeepProvenSeverities(a.Cases)
	}
	// No vote is counted before all are in, so that a late or repeated call sees the same as the others.
	moved := false
	var corrections []analysis.Claim
	for _, req := range answered {
		if req == nil {
			continue
		}
		moved = consensus.Cast(a.Cases, req.call, req.subject.Cases, req.reply.Ballots) || moved
		if !req.blind {
			a.Heal(req.seat.Name, req.subject.Cases)
		}
		for _, claim := range req.reply.Claims {
			claim.Round = a.Round
			corrections = append(corrections, claim)
		}
	}
	a.Converged = r.requested || a.Round > 1 && !moved
	a.next = run.PhaseVoting
	return a.addCorrections(ctx, corrections)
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
