// Package workflows is the orchestration. It decides; activities act, and models only judge.
//
// Open runs replay this code, so a change of its behaviour belongs behind workflow.GetVersion.
package workflows

import (
	"cmp"
	"errors"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

// Input starts a run whose folder exists already.
type Input = run.Input

// Status is a workflow's result, and its answer to the query "status".
type Status = run.Status

// Deliberate has agents analyse a task apart, and keeps what survives their blind votes.
func Deliberate(ctx workflow.Context, in Input) (Status, error) {
	d := deliberation{newConductor(in)}
	return d.conduct(ctx, run.WorkflowDeliberate, []phase{
		{run.PhaseIntake, d.intake},
		{run.PhaseAnalysis, d.analyse},
		{run.PhaseCritique, d.criticise},
		{run.PhaseGrouping, d.group},
		{run.PhaseRepro, d.reproduce},
		{run.PhaseVoting, d.vote},
		{run.PhaseSynthesis, d.summarise},
		{run.PhasePublication, d.postReview},
	})
}

type deliberation struct{ *conductor }

func (d deliberation) analyse(ctx workflow.Context) error {
	d.together(ctx, d.in.Seats.In(run.Worker), func(ctx workflow.Context, seat run.Seat) {
		d.analyseAs(ctx, seat, run.KindInitial)
	})
	if len(d.Analyses) == 0 {
		return errors.New("no worker gave a usable answer")
	}
	return nil
}

func (d deliberation) criticise(ctx workflow.Context) error {
	d.together(ctx, d.in.Seats.In(run.Critic), func(ctx workflow.Context, seat run.Seat) {
		d.analyseAs(ctx, seat, run.KindCritic)
	})
	return nil
}

func (d deliberation) analyseAs(ctx workflow.Context, seat run.Seat, kind run.Kind) {
	e := &errand{seat: seat, matter: activities.Matter{Kind: kind}}
	if kind == run.KindInitial {
		e.milestone = run.AtDispatch
	}
	d.converse(ctx, e, func() { d.accept(run.Analysis{Call: e.call, Claims: e.reply.Claims}) })
	if kind == run.KindInitial && e.launched {
		d.checkpoint(ctx, run.AtCollect, seat, e.code.Status())
	}
}

// accept replaces the seat's earlier analysis, and keeps the roster's order whoever finishes first.
func (d deliberation) accept(analysis run.Analysis) {
	d.Analyses = append(slices.DeleteFunc(d.Analyses, func(a run.Analysis) bool { return a.Call.Worker == analysis.Call.Worker }), analysis)
	names := d.in.Seats.Names()
	slices.SortFunc(d.Analyses, func(a, b run.Analysis) int {
		return cmp.Compare(slices.Index(names, a.Call.Worker), slices.Index(names, b.Call.Worker))
	})
	d.changed()
}

// living returns the role's seat, or a worker that has answered if that seat is known to fail.
func (d deliberation) living(role run.Role) run.Seat {
	holder := d.in.Seats.In(role)[0]
	for _, seat := range slices.Concat(run.Seats{holder}, d.in.Seats.In(run.Worker)) {
		failed := slices.ContainsFunc(d.Gaps, func(g run.Gap) bool { return g.Call.Worker == seat.Name && g.Call.Kind.Analyses() })
		if !failed && !d.excused(seat.Name) {
			return seat
		}
	}
	return holder
}

// reproduce runs the commands one at a time, so that they cannot starve each other into a timeout.
func (d deliberation) reproduce(ctx workflow.Context) error {
	if !d.in.Policy.Repro {
		return nil
	}
	for i, c := range d.Cases {
		claim, ok := consensus.Reproducible(c)
		if !ok || !d.mayStart(ctx) {
			continue
		}
		repro := activities.Repro{Run: d.in.Run, Answer: d.AnswerWith(claim), Claim: claim.ID, Furnished: d.furnish(ctx, "", "repro."+claim.ID)}
		receipt, err := execute[run.Ref](ctx, activities.NameReproduce, "finding "+c.ID, repro)
		if err != nil {
			d.Remark("The repro command of finding %s could not be run: %s.", c.ID, cause(err))
		}
		d.Cases[i].Receipt = receipt
		d.changed()
	}
	return nil
}

func (d deliberation) summarise(ctx workflow.Context) error {
	d.Synthesis = nil
	d.forget(run.KindReport)
	if len(d.in.Seats.In(run.ReportWriter)) > 0 && slices.ContainsFunc(d.Cases, consensus.Votable) {
		e := &errand{seat: d.living(run.ReportWriter), matter: activities.Matter{Kind: run.KindReport}, milestone: run.AtSynthesis}
		if d.alone(ctx, e) {
			d.Synthesis = &e.call
		}
	}
	if len(d.Requests) > 0 {
		d.next = run.PhaseVoting
	} else if !d.in.Policy.Post {
		d.next = run.PhaseClosed
	}
	return nil
}

// postReview fails nothing but the run's completeness: the findings reach the user all the same.
func (d deliberation) postReview(ctx workflow.Context) error {
	settled := d.state()
	if settled.Progress.Close(run.Done, "", now(ctx)); !d.Complete() {
		settled.Progress.Outcome = run.Incomplete
	}
	state, err := locally[run.Ref](ctx, activities.NameFreeze, settled)
	if err != nil {
		return err
	}
	// A second try finds what the first has posted, and edits that.
	var link string
	halted := func() bool { return d.halted != nil }
	err = retryPublishing(ctx, d.in.Policy.Attempts, d.in.Policy.Backoff, halted, func() (err error) {
		review := activities.Settled{Run: d.in.Run, State: state}
		link, err = execute[string](ctx, activities.NamePost, "on the pull request", review)
		return err
	})
	d.Partial = err != nil || d.PastLimit
	if err != nil {
		d.Remarks = append(d.Remarks, "The review could not be posted: "+cause(err)+".")
	} else {
		d.Remarks = append(d.Remarks, "Posted as "+link)
	}
	if len(d.Requests) > 0 {
		d.next = run.PhaseVoting
	}
	return nil
}
