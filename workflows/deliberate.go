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
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// Input starts a run whose folder exists already.
type Input = state.Input

// Status is a workflow's result, and its answer to the query "status".
type Status = state.Status

// Deliberate has agents analyse a task apart, and keeps what survives their blind votes.
func Deliberate(ctx workflow.Context, in Input) (Status, error) {
	d := deliberation{newRunner(in)}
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

type deliberation struct{ *runner }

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
	e := &callRequest{seat: seat, subject: activities.CallSubject{Kind: kind}}
	if kind == run.KindInitial {
		e.milestone = run.AtDispatch
	}
	d.converse(ctx, e, func() { d.accept(analysis.Submission{Call: e.call, Claims: e.reply.Claims}) })
	if kind == run.KindInitial && e.launched {
		d.checkpoint(ctx, run.AtCollect, seat, e.code.Status())
	}
}

// accept replaces the seat's earlier analysis, and keeps the roster's order whoever finishes first.
func (d deliberation) accept(latest analysis.Submission) {
	d.Analyses = append(slices.DeleteFunc(d.Analyses, func(a analysis.Submission) bool { return a.Call.Worker == latest.Call.Worker }), latest)
	names := d.in.Seats.Names()
	slices.SortFunc(d.Analyses, func(a, b analysis.Submission) int {
		return cmp.Compare(slices.Index(names, a.Call.Worker), slices.Index(names, b.Call.Worker))
	})
	d.changed()
}

// living returns the role's seat, or a worker that has answered if that seat is known to fail.
func (d deliberation) living(role run.Role) run.Seat {
	holder := d.in.Seats.In(role)[0]
	for _, seat := range slices.Concat(run.Seats{holder}, d.in.Seats.In(run.Worker)) {
		failed := slices.ContainsFunc(d.Gaps, func(g state.Gap) bool { return g.Call.Worker == seat.Name && g.Call.Kind.Analyses() })
		if !failed && !d.excluded(seat.Name) {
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
		repro := activities.Repro{Run: d.in.Run, Answer: d.AnswerWith(claim), Claim: claim.ID, SetUp: d.setUpForReading(ctx, "", "repro."+claim.ID)}
		receipt, err := execute(ctx, activities.Reproduce, "finding "+c.ID, repro)
		if err != nil {
			d.AddNote("The repro command of finding %s could not be run: %s.", c.ID, cause(err))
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
		e := &callRequest{seat: d.living(run.ReportWriter), subject: activities.CallSubject{Kind: run.KindReport}, milestone: run.AtSynthesis}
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
	current, err := locally(ctx, activities.StoreState, settled)
	if err != nil {
		return err
	}
	// A second try finds what the first has posted, and edits that.
	var link string
	halted := func() bool { return d.halted != nil }
	err = retryPublishing(ctx, d.in.Policy.Attempts, d.in.Policy.Backoff, halted, func() (err error) {
		review := activities.Settled{Run: d.in.Run, State: current}
		link, err = execute(ctx, activities.PostReview, "on the pull request", review)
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
