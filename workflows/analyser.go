package workflows

import (
	"cmp"
	"errors"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// analyser has the steps by which workers raise findings and settle them. An analysis and a plan are made of them.
type analyser struct{ *runner }

func (a analyser) analyse(ctx workflow.Context) error {
	if a.Unchanged {
		return nil
	}
	first, later := a.in.Seats.Analysers()
	a.forEachSeat(ctx, first, func(ctx workflow.Context, seat run.Seat) {
		a.analyseAs(ctx, seat, run.KindInitial)
		// The seats share the further parts of a large diff. No earlier history has any, so this needs no hasChange.
		for part := slices.Index(first, seat) + 1; part <= a.in.Policy.Parts; part += len(first) {
			req := newRequest(seat, run.KindInitial)
			req.batch = part
			a.askToAnalyse(ctx, req)
		}
	})
	a.forEachSeat(ctx, later, func(ctx workflow.Context, seat run.Seat) {
		a.analyseAs(ctx, seat, a.kindAfter(seat.After))
	})
	if !slices.ContainsFunc(a.Analyses, func(s analysis.Submission) bool { return s.Call.Batch == 0 }) {
		return errors.New("no worker gave a usable answer")
	}
	return nil
}

// kindAfter has a seat look for what the one before it has missed, or do the whole task if that one could not.
func (a analyser) kindAfter(before string) run.Kind {
	answered := slices.ContainsFunc(a.Analyses, func(s analysis.Submission) bool {
		return s.Call.Worker == before && s.Call.Batch == 0
	})
	if answered && !a.wasBlind(before) {
		return run.KindCritic
	}
	return run.KindInitial
}

func (a analyser) criticise(ctx workflow.Context) error {
	if a.Unchanged {
		return nil
	}
	a.forEachSeat(ctx, a.in.Seats.In(run.Critic), func(ctx workflow.Context, seat run.Seat) {
		a.analyseAs(ctx, seat, run.KindCritic)
	})
	return nil
}

func (a analyser) analyseAs(ctx workflow.Context, seat run.Seat, kind run.Kind) {
	req := newRequest(seat, kind)
	if seat.Role == run.Worker {
		req.milestone = run.AtDispatch
	}
	a.askToAnalyse(ctx, req)
	if seat.Role == run.Worker && req.launched {
		a.checkpoint(ctx, run.AtCollect, seat, req.code.Status())
	}
}

func (a analyser) askToAnalyse(ctx workflow.Context, req *callRequest) {
	a.askWithQuestions(ctx, req, func() { a.accept(analysis.Submission{Call: req.call, Claims: req.reply.Claims}) })
}

// accept replaces the seat's earlier analysis of that part, and keeps the roster's order whoever finishes first.
func (a analyser) accept(latest analysis.Submission) {
	replaced := func(earlier analysis.Submission) bool {
		return earlier.Call.Worker == latest.Call.Worker && earlier.Call.Batch == latest.Call.Batch
	}
	a.Analyses = append(slices.DeleteFunc(a.Analyses, replaced), latest)
	names := a.in.Seats.Names()
	slices.SortFunc(a.Analyses, func(x, y analysis.Submission) int {
		bySeat := cmp.Compare(slices.Index(names, x.Call.Worker), slices.Index(names, y.Call.Worker))
		return cmp.Or(bySeat, cmp.Compare(x.Call.Batch, y.Call.Batch))
	})
	a.changed()
}

// availableSeat returns the role's seat, or a worker that has answered if that seat is known to fail.
func (a analyser) availableSeat(role run.Role) run.Seat {
	holder := a.in.Seats.In(role)[0]
	for _, seat := range slices.Concat(run.Seats{holder}, a.in.Seats.In(run.Worker)) {
		failedToAnalyse := func(g state.Gap) bool { return g.Call.Worker == seat.Name && g.Call.Kind.Analyses() }
		if !slices.ContainsFunc(a.Gaps, failedToAnalyse) && !a.excluded(seat.Name) {
			return seat
		}
	}
	return holder
}

func (a analyser) checkInput() error {
	if a.in.Policy.Grouping == run.GroupByLead && len(a.in.Seats.In(run.Lead)) == 0 {
		return errors.New("its policy has the lead group the findings, and it has no lead")
	}
	return nil
}
