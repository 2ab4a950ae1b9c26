package recorder

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// addBuildResult adds the plan, the stages and the verdict to a record.
func (t *Texts) addBuildResult(r *record.Record) {
	r.Plan = t.plan()
	r.Waivers = t.Progress.Waivers
	r.Rejections = t.rejections()
	for _, node := range t.Progress.Stages {
		stage := t.stage(node)
		r.Stages = append(r.Stages, stage)
		r.Criteria = append(r.Criteria, stage.Criteria...)
	}
	if t.Progress.Result != "" {
		r.Branch = new(t.Spec.ResultBranch())
		r.Base, r.Commit = t.Progress.Build.Base, t.Progress.Result
		if t.Progress.Approval != nil {
			r.Base = t.Progress.Approval.Base
		}
	}
	if t.Spec.RunType().InTurns {
		t.addSupervision(r)
	}
	if t.Spec.Build.Route != nil {
		t.addHandoff(r)
	}
	// Stages come before the result, so that the last receipts are those of the last commit.
	for _, purpose := range []build.Purpose{build.OfBaseline, build.OfStage, build.OfResult, build.OfContract} {
		for _, b := range t.builds {
			if b.Purpose == purpose {
				t.addBuild(r, b)
			}
		}
	}
}

func (t *Texts) addHandoff(r *record.Record) {
	const maxProposal = 1 << 20
	route, proposal := t.Spec.Build.Route, t.Folder.Path(store.ProposalFile)
	r.Handoff = &handoff.Record{
		State: t.Progress.Parcel, Stages: t.Spec.Policy.Group,
		Remote: route.Push.Name, Branch: route.Branch, Base: route.Base,
		File: proposal, Text: proc.Tail(proposal, maxProposal), Revision: route.Revision,
	}
	if merge := t.Progress.Parcel.Merge; merge != nil {
		r.Handoff.MergeReceipts = t.receiptsOf(&build.State{Receipts: merge.Checks})
	}
	if len(t.Spec.Policy.Group) == 0 {
		for _, stage := range r.Stages {
			r.Handoff.Stages = append(r.Handoff.Stages, stage.ID)
		}
	}
	r.Base = cmp.Or(t.Progress.Build.Base, r.Base)
}

func (t *Texts) addBuild(r *record.Record, b *build.State) {
	for _, earlier := range b.Earlier {
		r.Receipts = append(r.Receipts, read[run.Receipt](t, earlier))
	}
	r.Receipts = append(r.Receipts, t.receiptsOf(b)...)
	switch b.Purpose {
	case build.OfBaseline:
		r.Baseline = t.receiptsOf(b)
	case build.OfResult:
		r.Criteria = t.criteria(b)
		r.Base, r.Commit = b.Base, b.Commit
		if b.Verdict != "" {
			r.Verification = &build.Verification{
				Verdict: b.Verdict, Commit: b.Commit, Reason: b.Reason,
				Findings: t.raisedIn(reviewCalls(b)), Suspects: read[[]string](t, b.Suspects),
			}
		}
	}
}

func (t *Texts) option() build.Option {
	if t.approved == nil {
		option, err := t.Folder.Option(t.Progress.Approval)
		t.keepError(err)
		t.approved = &option
	}
	return *t.approved
}

func (t *Texts) demands(b *build.State) ([]build.Check, []run.Rule) {
	var checks []build.Check
	var criteria []run.Rule
	if b.Purpose == build.OfContract {
		checks, criteria = t.contract().Demands()
	} else {
		checks, criteria = plan.Demands(t.Spec, t.option(), b.Purpose, b.Stage)
	}
	return checks, append(criteria, proofCriteria(b)...)
}

func (t *Texts) plan() *build.PlanRecord {
	planning, approval := t.Progress.Planning, t.Progress.Approval
	draft := cmp.Or(planning.Draft, planning.Invalid)
	if approval != nil {
		draft = approval.Plan
	}
	if draft.Path == "" {
		return nil
	}
	p := &build.PlanRecord{Plan: read[build.Plan](t, draft), Approval: approval, Objections: t.raisedIn(planning.Attacks)}
	p.Rules = t.Spec.Build.ProjectRules()
	if t.Spec.RunType().Plans {
		p.Kept = plan.KeptStages(p.Plan, t.Spec.Build.Earlier)
	}
	p.Warnings = slices.Concat(plan.Problems(p.Plan), plan.Warnings(p.Plan, t.Spec.Build.Checks))
	if file := t.Folder.Path(store.PlanFile); store.Exists(file) {
		p.File = file
	}
	setup, err := store.ReadOptional[run.SetupConfig](t.Folder.Path(store.SetupFile))
	t.keepError(err)
	if setup.Setup != "" {
		p.Commands = append(p.Commands, setup.Setup)
	}
	p.Commands = append(p.Commands, plan.Commands(t.Spec.Build.Checks)...)
	p.Commands = append(p.Commands, workspace.Hooks(t.Spec.Build.Hooks)...)
	return p
}

func (t *Texts) receiptsOf(b *build.State) []run.Receipt {
	var receipts []run.Receipt
	for _, proof := range b.Receipts {
		receipt := read[run.Receipt](t, proof.File)
		if waiver, waived := run.Waived(t.Progress.Waivers, b.Stage, proof.Check); waived && !proof.Passed {
			receipt.Waiver = waiver.Reason
		}
		receipts = append(receipts, receipt)
	}
	return receipts
}

func (t *Texts) criteria(b *build.State) []build.Criterion {
	_, rules := t.demands(b)
	objections := t.objections(b)
	criteria := make([]build.Criterion, len(rules))
	for i, rule := range rules {
		waiver, _ := run.Waived(t.Progress.Waivers, b.Stage, rule.ID)
		ruling := run.Ruling{Rule: rule, Status: plan.CriterionStatus(b.Reviews, rule.ID)}
		if slices.Contains(b.OutOfScope, rule.ID) {
			ruling = outOfScope(rule)
		}
		criteria[i] = build.Criterion{Ruling: ruling, Waiver: waiver.Reason}
		for _, earlier := range objections.Criteria {
			if earlier.ID == rule.ID && len(b.Reviews) == 0 {
				criteria[i].Ruling = earlier.Ruling
			}
		}
		for _, call := range reviewCalls(b) {
			for _, a := range t.answers[call].Criteria {
				if a.ID == rule.ID {
					a.Worker = call.Worker
					criteria[i].Assessments = append(criteria[i].Assessments, a)
				}
			}
		}
	}
	return criteria
}

// outOfScope is met, like a rule that a verifier finds not applicable.
func outOfScope(rule run.Rule) run.Ruling {
	why := run.Assessment{
		ID: rule.ID, Worker: "synod", Status: run.RuleNotApplicable, Reason: "The work changes none of its paths.",
	}
	return run.Ruling{Rule: rule, Status: run.RuleSatisfied, Assessments: []run.Assessment{why}}
}

func reviewCalls(b *build.State) []run.CallKey { return callsOf(b.Reviews) }

func callsOf(reviews []build.Review) []run.CallKey {
	calls := make([]run.CallKey, len(reviews))
	for i, review := range reviews {
		calls[i] = review.Call
	}
	return calls
}

// raisedIn lists the findings of calls that are not voted on.
func (t *Texts) raisedIn(calls []run.CallKey) []run.Member {
	var raised []run.Member
	for _, call := range calls {
		for _, finding := range t.answers[call].Findings {
			raised = append(raised, run.Member{Statement: finding, Worker: call.Worker})
		}
	}
	return raised
}

func buildSummary(r *record.Record) string {
	verified := 0
	for _, stage := range r.Stages {
		if stage.State == build.StageVerified {
			verified++
		}
	}
	switch {
	case r.Supervision != nil:
		return supervisionSummary(r.Supervision)
	case r.Verification != nil && r.Verification.Reason != "":
		return fmt.Sprintf("Commit %.10s is %s: %s.", r.Commit, r.Verification.Verdict, r.Verification.Reason)
	case r.Verification != nil:
		return fmt.Sprintf("Commit %.10s is %s.", r.Commit, r.Verification.Verdict)
	case r.RunType().ChecksOnly():
		passed := slices.DeleteFunc(slices.Clone(r.Baseline), func(receipt run.Receipt) bool { return receipt.ExitCode != 0 })
		return fmt.Sprintf("%d of %s passed.", len(passed), text.Count(len(r.Baseline), "check"))
	case r.Type != run.TypePlanning && len(r.Stages) > 0:
		return fmt.Sprintf("%d of %s verified.", verified, text.Count(len(r.Stages), "stage"))
	case r.Plan != nil:
		return r.Plan.Summary
	default:
		return ""
	}
}
