package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

// round says which cases each worker votes on.
type round struct {
	share     func(worker string) []string
	note      string
	requested bool
}

// vote holds one round, and comes back for as long as another is due.
func (d deliberation) vote(ctx workflow.Context) error {
	r, due, err := d.nextRound(ctx)
	if !due {
		return err
	}
	d.Round++
	workers := d.in.Seats.In(run.Worker)
	errands := make([]*callRequest, len(workers))
	d.together(ctx, workers, func(ctx workflow.Context, seat run.Seat) {
		e := &callRequest{seat: seat, round: d.Round, subject: activities.CallSubject{Kind: run.KindReverify, Cases: r.share(seat.Name), Note: r.note}}
		if len(e.subject.Cases) > 0 && d.consult(ctx, e) {
			errands[slices.Index(workers, seat)] = e
		}
	})
	// No ballot is opened before all are in, so that a late or repeated call sees the same as the others.
	moved := false
	for _, e := range errands {
		if e == nil {
			continue
		}
		moved = consensus.Cast(d.Cases, e.call, e.subject.Cases, e.reply.Ballots) || moved
		if !e.blind {
			d.Heal(e.seat.Name, e.subject.Cases)
		}
	}
	d.Converged = r.requested || d.Round > 1 && !moved
	d.next = run.PhaseVoting
	return nil
}

func (d deliberation) nextRound(ctx workflow.Context) (r round, due bool, err error) {
	toAll := func(cases []string) func(string) []string { return func(string) []string { return cases } }
	if d.Round == 0 {
		return firstRound(d.Cases), true, nil
	}
	disputed := consensus.Disputed(d.Cases)
	if d.Round < d.in.Policy.Rounds && !d.Converged && len(disputed) > 0 {
		return round{share: toAll(disputed)}, true, nil
	}
	separated, err := d.separate(ctx)
	switch {
	case err != nil:
		return round{}, false, err
	case len(separated) > 0:
		return firstRound(separated), true, nil
	case len(d.Requests) > 0:
		request := d.Requests[0]
		d.Requests = d.Requests[1:]
		return round{share: toAll(consensus.Requested(d.Cases, request.Findings)), note: request.Note, requested: true}, true, nil
	default:
		return round{}, false, nil
	}
}

// firstRound sends each case to the workers that have no position on it.
func firstRound(cases []analysis.Case) round {
	return round{share: func(worker string) []string { return consensus.Unseen(cases, worker) }}
}
