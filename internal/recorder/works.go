package recorder

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// addWorks adds the plan, the stages and the verdict to a record.
func (t *Texts) addWorks(r *run.Record) {
	r.Plan, r.Waivers, r.Rejections = t.plan(), t.Progress.Waivers, t.rejections()
	for _, node := range t.Progress.Stages {
		stage := t.stage(node)
		r.Stages, r.Criteria = append(r.Stages, stage), append(r.Criteria, stage.Criteria...)
	}
	if t.Progress.Result != "" {
		r.Branch, r.Base, r.Commit = new(t.Spec.ResultBranch()), cmp.Or(t.Progress.Approval, &run.Approval{Base: t.Progress.Build.Base}).Base, t.Progress.Result
	}
	if t.Spec.Type.Name == run.TypeSupervise {
		t.addSupervision(r)
	}
	if route := t.Spec.Works.Route; route != nil {
		r.Handoff = &run.Handoff{
			Parcel: t.Progress.Parcel, Stages: t.Spec.Policy.Group, Remote: route.Push.Name, Branch: route.Branch, Base: route.Base, File: t.Folder.Path(store.ProposalFile),
		}
		if r.Handoff.Text = proc.Tail(r.Handoff.File, 1<<20); len(t.Spec.Policy.Group) == 0 {
			for _, stage := range r.Stages {
				r.Handoff.Stages = append(r.Handoff.Stages, stage.ID)
			}
		}
		r.Base = cmp.Or(t.Progress.Build.Base, r.Base)
	}
	// Stages come before the result, so that the last receipts are those of the last commit.
	for _, purpose := range []run.Purpose{run.OfBaseline, run.OfStage, run.OfResult, run.OfContract} {
		for _, b := range t.builds {
			if b.Purpose == purpose {
				t.addBuild(r, b)
			}
		}
	}
}

func (t *Texts) addBuild(r *run.Record, b *run.Build) {
	for _, earlier := range b.Earlier {
		r.Receipts = append(r.Receipts, read[run.Receipt](t, earlier))
	}
	r.Receipts = append(r.Receipts, t.receiptsOf(b)...)
	switch b.Purpose {
	case run.OfBaseline:
		r.Baseline = t.receiptsOf(b)
	case run.OfResult:
		r.Criteria, r.Base, r.Commit = t.criteria(b), b.Base, b.Commit
		if b.Verdict != "" {
			r.Verification = &run.Verification{
				Verdict: b.Verdict, Commit: b.Commit, Reason: b.Reason, Findings: t.raisedIn(reviewCalls(b)), Suspects: read[[]string](t, b.Suspects),
			}
		}
	}
}

func (t *Texts) option() run.Option {
	if t.approved == nil {
		option, err := t.Folder.Option(t.Progress.Approval)
		t.approved, t.err = &option, cmp.Or(t.err, err)
	}
	return *t.approved
}

func (t *Texts) demands(b *run.Build) ([]run.Check, []run.Rule) {
	if b.Purpose == run.OfContract {
		return t.contract().Demands()
	}
	return plan.Demands(t.Spec, t.option(), b.Purpose, b.Stage)
}

func (t *Texts) plan() *run.PlanRecord {
	planning, approval := t.Progress.Planning, t.Progress.Approval
	draft := cmp.Or(planning.Draft, planning.Invalid)
	if approval != nil {
		draft = approval.Plan
	}
	if draft.Path == "" {
		return nil
	}
	p := &run.PlanRecord{Plan: read[run.Plan](t, draft), Approval: approval, Objections: t.raisedIn(planning.Attacks)}
	p.Rules = t.Spec.Works.ProjectRules()
	p.Warnings = slices.Concat(plan.Problems(p.Plan), plan.Warnings(p.Plan, t.Spec.Works.Checks))
	if file := t.Folder.Path(store.PlanFile); store.Exists(file) {
		p.File = file
	}
	furnishing, err := store.ReadOptional[run.Furnishing](t.Folder.Path(store.FurnishingFile))
	if t.err = cmp.Or(t.err, err); furnishing.Setup != "" {
		p.Commands = append(p.Commands, furnishing.Setup)
	}
	p.Commands = append(p.Commands, plan.Commands(t.Spec.Works.Checks)...)
	p.Commands = append(p.Commands, workspace.Hooks(t.Spec.Works.Hooks)...)
	return p
}

func (t *Texts) buildOf(stage string) *run.Build {
	if i := slices.IndexFunc(t.builds, func(b *run.Build) bool { return b.Stage == stage }); i >= 0 {
		return t.builds[i]
	}
	return nil
}

// builtBefore is the stage as the task's earlier runs left it.
func (t *Texts) builtBefore(stage string) (run.StageRecord, bool) {
	if i := slices.IndexFunc(t.Spec.Works.Built, func(s run.StageRecord) bool { return s.ID == stage }); i >= 0 {
		return t.Spec.Works.Built[i], true
	}
	return run.StageRecord{}, false
}

func (t *Texts) stage(node run.Node) run.StageRecord {
	before, built := t.builtBefore(node.ID)
	if built && node.Run != t.Spec.ID {
		return before
	}
	stage, _ := t.option().Stage(node.ID)
	s := run.StageRecord{Node: node, Title: stage.Title, Commit: node.Commit, OutOfPlan: before.OutOfPlan, Carry: before.Carry}
	b := cmp.Or(t.buildOf(node.ID), &run.Build{Purpose: run.OfStage, Stage: node.ID})
	s.Base, s.Commit, s.Attempts = cmp.Or(b.Base, s.Base), cmp.Or(b.Commit, s.Commit), b.Attempts
	s.Reason, s.Summaries = b.Reason, text.Union(before.Summaries, t.executorSummaries(node.ID))
	s.Receipts, s.Criteria, s.Findings, s.Suspects = t.receiptsOf(b), t.criteria(b), t.raisedIn(reviewCalls(b)), read[[]string](t, b.Suspects)
	if b.Commit != "" {
		s.Branch = t.Spec.StageBranch(node.ID)
	}
	if node.State == run.StageBlocked {
		s.Reason = "it needs " + text.Capped(plan.Unmet(t.Progress.Stages, node), maxNamedPaths)
	}
	stray := func(path, reason string) {
		if reason != "" && !plan.Matches(stage.Paths, path) && !slices.ContainsFunc(s.OutOfPlan, func(e run.Excursion) bool { return e.Path == path }) {
			s.OutOfPlan = append(slices.Clip(s.OutOfPlan), run.Excursion{Path: path, Reason: reason})
		}
	}
	for _, call := range b.Executions {
		answer := t.answers[call]
		for _, path := range t.audit(call).Changed {
			stray(path, plan.Reason(answer.OutOfPlan, path))
		}
		s.Carry = text.Union(s.Carry, answer.Carry)
	}
	if answers := t.executorAnswers(node.ID); len(answers) > 0 { // the last may have changed nothing, and still warn
		s.Carry = text.Union(s.Carry, answers[len(answers)-1].Carry)
	}
	for _, path := range b.HandEdits {
		stray(path, "edited by the user")
	}
	for _, edit := range b.HookEdits {
		if edit.Kept {
			stray(edit.Path, "rewritten by a commit hook")
		}
	}
	return s
}

// audit is empty for a call that was cut short.
func (t *Texts) audit(call run.CallKey) workspace.Audit {
	audit, _ := store.ReadOptional[workspace.Audit](t.Folder.Call(call, store.AuditFile))
	return audit
}

func (t *Texts) receiptsOf(b *run.Build) []run.Receipt {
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

func (t *Texts) criteria(b *run.Build) []run.Criterion {
	_, rules := t.demands(b)
	objections := t.objections(b)
	criteria := make([]run.Criterion, len(rules))
	for i, rule := range rules {
		waiver, _ := run.Waived(t.Progress.Waivers, b.Stage, rule.ID)
		criteria[i] = run.Criterion{Ruling: run.Ruling{Rule: rule, Status: plan.CriterionStatus(b.Reviews, rule.ID)}, Waiver: waiver.Reason}
		for _, earlier := range objections.Criteria {
			if earlier.ID == rule.ID && len(b.Reviews) == 0 {
				criteria[i].Ruling = earlier.Ruling
			}
		}
		for _, call := range reviewCalls(b) {
			for _, a := range t.answers[call].Criteria {
				if a.Worker = call.Worker; a.ID == rule.ID {
					criteria[i].Assessments = append(criteria[i].Assessments, a)
				}
			}
		}
	}
	return criteria
}

func reviewCalls(b *run.Build) []run.CallKey { return callsOf(b.Reviews) }

func callsOf(reviews []run.Review) []run.CallKey {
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

func worksSummary(r *run.Record) string {
	verified := len(slices.DeleteFunc(slices.Clone(r.Stages), func(s run.StageRecord) bool { return s.State != run.StageVerified }))
	switch {
	case r.Supervision != nil:
		return supervisionSummary(r.Supervision)
	case r.Verification != nil && r.Verification.Reason != "":
		return fmt.Sprintf("Commit %.10s is %s: %s.", r.Commit, r.Verification.Verdict, r.Verification.Reason)
	case r.Verification != nil:
		return fmt.Sprintf("Commit %.10s is %s.", r.Commit, r.Verification.Verdict)
	case r.Type == run.TypeCheck:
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
