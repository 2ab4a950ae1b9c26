package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

// round says which cases each worker votes on.
type round struct {
	casesFor  func(worker string) []string
	note      string
	requested bool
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
		req.subject.Cases = r.casesFor(seat.Name)
		req.subject.Note = r.note
		if len(req.subject.Cases) > 0 && a.ask(ctx, req) {
			answered[slices.Index(workers, seat)] = req
		}
	})
	// No vote is counted before all are in, so that a late or repeated call sees the same as the others.
	moved := false
	for _, req := range answered {
		if req == nil {
			continue
		}
		moved = consensus.Cast(a.Cases, req.call, req.subject.Cases, req.reply.Ballots) || moved
		if !req.blind {
			a.Heal(req.seat.Name, req.subject.Cases)
		}
	}
	a.Converged = r.requested || a.Round > 1 && !moved
	a.next = run.PhaseVoting
	return nil
}

func (a analyser) nextRound(ctx workflow.Context) (r round, due bool, err error) {
	toAll := func(cases []string) func(string) []string { return func(string) []string { return cases } }
	if a.Round == 0 {
		return firstRound(a.Cases), true, nil
	}
	disputed := consensus.Disputed(a.Cases)
	if a.Round < a.in.Policy.Rounds && !a.Converged && len(disputed) > 0 {
		return round{casesFor: toAll(disputed)}, true, nil
	}
	separated, err := a.separate(ctx)
	switch {
	case err != nil:
		return round{}, false, err
	case len(separated) > 0:
		return firstRound(separated), true, nil
	case len(a.Requests) > 0:
		request := a.Requests[0]
		a.Requests = a.Requests[1:]
		cases := consensus.Requested(a.Cases, request.Findings)
		return round{casesFor: toAll(cases), note: request.Note, requested: true}, true, nil
	default:
		return round{}, false, nil
	}
}

// firstRound sends each case to the workers that have no position on it.
func firstRound(cases []analysis.Case) round {
	return round{casesFor: func(worker string) []string { return consensus.Unseen(cases, worker) }}
}
