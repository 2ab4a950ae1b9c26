package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

// Deliberate has agents analyse a task apart, and keeps what survives their blind votes.
func Deliberate(ctx workflow.Context, in Input) (Status, error) {
	r := newRunner(in)
	d := deliberation{r, analyser{r}}
	return r.run(ctx, definition{
		name:  run.WorkflowDeliberate,
		roles: []run.Role{run.Worker},
		phases: []phase{
			{run.PhaseIntake, d.begin},
			{run.PhaseAnalysis, d.analyse},
			{run.PhaseCritique, d.analyser.criticise},
			{run.PhaseGrouping, d.analyser.groupAndVote},
			{run.PhaseRepro, d.reproduce},
			{run.PhaseVoting, d.analyser.vote},
			{run.PhaseProof, prover{r}.prove},
			{run.PhaseSynthesis, d.summarise},
			{run.PhasePublication, d.postReview},
		},
		checkInput: d.analyser.checkInput,
		impatient:  true,
	})
}

type deliberation struct {
	*runner
	analyser analyser
}

// begin goes straight to the votes if the run was given its cases, as it is with a pull request's comments.
func (d deliberation) begin(ctx workflow.Context) error {
	if len(d.Cases) > 0 {
		d.next = run.PhaseVoting
	}
	return d.intake(ctx)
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
		repro := activities.Repro{Run: d.in.Run, Answer: d.AnswerWith(claim), Claim: claim.ID}
		repro.SetUp = d.setUpForReading(ctx, "", "repro."+claim.ID)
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
	d.dropGaps(run.KindReport)
	judgedHere := func(c analysis.Case) bool { return consensus.Votable(c) && !consensus.IsKept(c) }
	if len(d.in.Seats.In(run.ReportWriter)) > 0 && slices.ContainsFunc(d.Cases, judgedHere) {
		req := newRequest(d.analyser.availableSeat(run.ReportWriter), run.KindReport)
		req.milestone = run.AtSynthesis
		req.optional = d.Proofs > 0 // they may have used up the budget, which must not cost the findings
		if d.askAlone(ctx, req) {
			d.Synthesis = &req.call
		}
	}
	if d.HasRequests() {
		d.next = run.PhaseVoting
	} else if !d.in.Policy.Post {
		d.next = run.PhaseClosed
	}
	return nil
}

// postReview fails nothing but the run's completeness: the findings reach the user all the same.
func (d deliberation) postReview(ctx workflow.Context) error {
	settled := d.state()
	outcome := run.Done
	if !d.Complete() {
		outcome = run.Incomplete
	}
	settled.Progress.Close(outcome, "", now(ctx))
	current, err := executeLocal(ctx, activities.StoreState, settled)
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
	if d.HasRequests() {
		d.next = run.PhaseVoting
	}
	return nil
}
