package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/consensus"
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
	r, due := d.nextRound()
	if !due {
		return nil
	}
	d.Round++
	workers := d.in.Seats.In(run.Worker)
	errands := make([]*errand, len(workers))
	d.together(ctx, workers, func(ctx workflow.Context, seat run.Seat) {
		e := &errand{seat: seat, round: d.Round, matter: activities.Matter{Kind: run.KindReverify, Cases: r.share(seat.Name), Note: r.note}}
		if len(e.matter.Cases) > 0 && d.consult(ctx, e) {
			errands[slices.Index(workers, seat)] = e
		}
	})
	// No ballot is opened before all are in, so that a late or repeated call sees the same as the others.
	moved := false
	for _, e := range errands {
		if e == nil {
			continue
		}
		moved = consensus.Cast(d.Cases, e.call, e.matter.Cases, e.reply.Ballots) || moved
		if !e.blind {
			d.Heal(e.seat.Name, e.matter.Cases)
		}
	}
	d.Converged = r.requested || d.Round > 1 && !moved
	d.next = run.PhaseVoting
	return nil
}

func (d deliberation) nextRound() (round, bool) {
	toAll := func(cases []string) func(string) []string { return func(string) []string { return cases } }
	switch disputed := consensus.Disputed(d.Cases); {
	case d.Round == 0:
		return round{share: func(worker string) []string { return consensus.Unseen(d.Cases, worker) }}, true
	case d.Round < d.in.Policy.Rounds && !d.Converged && len(disputed) > 0:
		return round{share: toAll(disputed)}, true
	case len(d.Requests) > 0:
		request := d.Requests[0]
		d.Requests = d.Requests[1:]
		return round{share: toAll(consensus.Requested(d.Cases, request.Findings)), note: request.Note, requested: true}, true
	default:
		return round{}, false
	}
}
