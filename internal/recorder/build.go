package recorder

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// addBuildResult adds the plan, the stages and the verdict to a record.
func (t *Texts) addBuildResult(r *record.Record) {
	r.Plan, r.Waivers, r.Rejections = t.plan(), t.Progress.Waivers, t.rejections()
	for _, node := range t.Progress.Stages {
		stage := t.stage(node)
		r.Stages, r.Criteria = append(r.Stages, stage), append(r.Criteria, stage.Criteria...)
	}
	if t.Progress.Result != "" {
		r.Branch, r.Base, r.Commit = new(t.Spec.ResultBranch()), cmp.Or(t.Progress.Approval, &build.Approval{Base: t.Progress.Build.Base}).Base, t.Progress.Result
	}
	if t.Spec.Type.Name == run.TypeSupervise {
		t.addSupervision(r)
	}
	if route := t.Spec.Build.Route; route != nil {
		r.Handoff = &handoff.Record{
			State: t.Progress.Parcel, Stages: t.Spec.Policy.Group, Remote: route.Push.Name, Branch: route.Branch, Base: route.Base, File: t.Folder.Path(store.ProposalFile),
		}
		if r.Handoff.Text = proc.Tail(r.Handoff.File, 1<<20); len(t.Spec.Policy.Group) == 0 {
			for _, stage := range r.Stages {
				r.Handoff.Stages = append(r.Handoff.Stages, stage.ID)
			}
		}
		r.Base = cmp.Or(t.Progress.Build.Base, r.Base)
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

func (t *Texts) addBuild(r *record.Record, b *build.State) {
	for _, earlier := range b.Earlier {
		r.Receipts = append(r.Receipts, read[run.Receipt](t, earlier))
	}
	r.Receipts = append(r.Receipts, t.receiptsOf(b)...)
	switch b.Purpose {
	case build.OfBaseline:
		r.Baseline = t.receiptsOf(b)
	case build.OfResult:
		r.Criteria, r.Base, r.Commit = t.criteria(b), b.Base, b.Commit
		if b.Verdict != "" {
			r.Verification = &build.Verification{
				Verdict: b.Verdict, Commit: b.Commit, Reason: b.Reason, Findings: t.raisedIn(reviewCalls(b)), Suspects: read[[]string](t, b.Suspects),
			}
		}
	}
}

func (t *Texts) option() build.Option {
	if t.approved == nil {
		option, err := t.Folder.Option(t.Progress.Approval)
		t.approved, t.err = &option, cmp.Or(t.err, err)
	}
	return *t.approved
}

func (t *Texts) demands(b *build.State) ([]build.Check, []run.Rule) {
	if b.Purpose == build.OfContract {
		return t.contract().Demands()
	}
	return plan.Demands(t.Spec, t.option(), b.Purpose, b.Stage)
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
	p.Warnings = slices.Concat(plan.Problems(p.Plan), plan.Warnings(p.Plan, t.Spec.Build.Checks))
	if file := t.Folder.Path(store.PlanFile); store.Exists(file) {
		p.File = file
	}
	setup, err := store.ReadOptional[run.SetupConfig](t.Folder.Path(store.SetupFile))
	if t.err = cmp.Or(t.err, err); setup.Setup != "" {
		p.Commands = append(p.Commands, setup.Setup)
	}
	p.Commands = append(p.Commands, plan.Commands(t.Spec.Build.Checks)...)
	p.Commands = append(p.Commands, workspace.Hooks(t.Spec.Build.Hooks)...)
	return p
}

func (t *Texts) buildOf(stage string) *build.State {
	if i := slices.IndexFunc(t.builds, func(b *build.State) bool { return b.Stage == stage }); i >= 0 {
		return t.builds[i]
	}
	return nil
}

// builtBefore is the stage as the task's earlier runs left it.
func (t *Texts) builtBefore(stage string) (build.StageRecord, bool) {
	if i := slices.IndexFunc(t.Spec.Build.Built, func(s build.StageRecord) bool { return s.ID == stage }); i >= 0 {
		return t.Spec.Build.Built[i], true
	}
	return build.StageRecord{}, false
}

func (t *Texts) stage(node build.Node) build.StageRecord {
	before, built := t.builtBefore(node.ID)
	if built && node.Run != t.Spec.ID {
		return before
	}
	stage, _ := t.option().Stage(node.ID)
	s := build.StageRecord{Node: node, Title: stage.Title, Commit: node.Commit, OutOfPlan: before.OutOfPlan, Carry: before.Carry}
	b := cmp.Or(t.buildOf(node.ID), &build.State{Purpose: build.OfStage, Stage: node.ID})
	s.Base, s.Commit, s.Attempts = cmp.Or(b.Base, s.Base), cmp.Or(b.Commit, s.Commit), b.Attempts
	s.Reason, s.Summaries = b.Reason, text.Union(before.Summaries, t.executorSummaries(node.ID))
	s.Receipts, s.Criteria, s.Findings, s.Suspects = t.receiptsOf(b), t.criteria(b), t.raisedIn(reviewCalls(b)), read[[]string](t, b.Suspects)
	if b.Commit != "" {
		s.Branch = t.Spec.StageBranch(node.ID)
	}
	if node.State == build.StageBlocked {
		s.Reason = "it needs " + text.Capped(plan.Unmet(t.Progress.Stages, node), maxNamedPaths)
	}
	stray := func(path, reason string) {
		if reason != "" && !pathglob.Matches(stage.Paths, path) && !slices.ContainsFunc(s.OutOfPlan, func(e build.OutOfPlanChange) bool { return e.Path == path }) {
			s.OutOfPlan = append(slices.Clip(s.OutOfPlan), build.OutOfPlanChange{Path: path, Reason: reason})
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
func (t *Texts) audit(call run.CallKey) workspace.WriteReport {
	audit, _ := store.ReadOptional[workspace.WriteReport](t.Folder.Call(call, store.AuditFile))
	return audit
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
		criteria[i] = build.Criterion{Ruling: run.Ruling{Rule: rule, Status: plan.CriterionStatus(b.Reviews, rule.ID)}, Waiver: waiver.Reason}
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
	verified := len(slices.DeleteFunc(slices.Clone(r.Stages), func(s build.StageRecord) bool { return s.State != build.StageVerified }))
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
