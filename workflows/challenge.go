package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// addFirstVotes sends each case to the workers that have no position on it. Those that all have raised go to one of
// them, whose vote is a new conversation and replaces its position.
func (a analyser) addFirstVotes(ctx workflow.Context, r round, cases []analysis.Case) {
	cases = slices.DeleteFunc(slices.Clone(cases), consensus.NeedsNoVote)
	workers := a.in.Seats.In(run.Worker)
	for _, seat := range workers {
		r.add(seat.Name, consensus.Unseen(cases, seat.Name))
	}
	active := slices.DeleteFunc(workers, func(seat run.Seat) bool { return a.excluded(seat.Name) })
	unanimous := consensus.Unanimous(cases, active.Names())
	challenger, found := a.challenger(active, r)
	wanted := len(unanimous) > 0 && a.in.Policy.Rounds > 0 // the doctor's live check has no rounds
	if wanted && found && hasOlderChange(ctx, "challenge-every-finding") {
		r.add(challenger.Name, unanimous)
	}
}

// challenger prefers a seat whose tools have worked, and then one that has a call in the round anyway.
// The calling agent is none, since it would judge its findings in the conversation in which it raised them.
func (a analyser) challenger(workers run.Seats, r round) (run.Seat, bool) {
	var best run.Seat
	bestScore := -1
	for _, seat := range workers {
		score := 0
		if !a.wasBlind(seat.Name) {
			score += 2
		}
		if len(r.cases[seat.Name]) > 0 {
			score++
		}
		if seat.Runner != run.RunnerNative && score > bestScore {
			best, bestScore = seat, score
		}
	}
	return best, bestScore >= 0
}

// wasBlind reports whether the seat has given an answer for which none of its tools worked.
func (a analyser) wasBlind(seat string) bool {
	return slices.ContainsFunc(a.Gaps, func(g state.Gap) bool { return g.Blind && g.Call.Worker == seat })
}
