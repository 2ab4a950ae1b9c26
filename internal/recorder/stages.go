package recorder

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/text"
)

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
		before.Acceptance = t.acceptanceOf(node.ID)
		return before
	}
	node.Kept = t.keptBy(node)
	kept, keeps := t.keptRecord(node)
	if keeps && node.Kept.Recheck == "" {
		return kept
	}
	if keeps {
		before = kept
	}
	stage, _ := t.option().Stage(node.ID)
	b := cmp.Or(t.buildOf(node.ID), &build.State{Purpose: build.OfStage, Stage: node.ID})
	s := build.StageRecord{Node: node, Title: stage.Title, OutOfPlan: before.OutOfPlan, Carry: before.Carry}
	s.Base = cmp.Or(b.Base, node.Base)
	s.Commit = cmp.Or(b.Commit, node.Commit)
	s.Attempts = b.Attempts
	s.Messages = t.stageMessages(b)
	s.Reason = b.Reason
	s.Summaries = text.Union(before.Summaries, t.executorSummaries(node.ID))
	s.Acceptance = t.acceptanceOf(node.ID)
	s.Receipts = t.receiptsOf(b)
	s.Proof = t.testProof(b)
	s.Criteria = t.criteria(b)
	s.Findings = t.raisedIn(reviewCalls(b))
	s.Suspects = read[[]string](t, b.Suspects)
	if b.Commit != "" {
		s.Branch = t.Spec.StageBranch(node.ID)
	}
	if node.State == build.StageFailed { // one that was stopped between two steps has given no reason itself
		s.Reason = cmp.Or(s.Reason, node.Reason)
	}
	if node.State == build.StageBlocked {
		s.Reason = "it needs " + text.Capped(plan.Unmet(t.Progress.Stages, node), maxNamedPaths)
	}
	addOutOfPlan := func(path, reason string) {
		listed := slices.ContainsFunc(s.OutOfPlan, func(e build.OutOfPlanChange) bool { return e.Path == path })
		if reason != "" && !pathglob.Matches(stage.Paths, path) && !listed {
			s.OutOfPlan = append(slices.Clip(s.OutOfPlan), build.OutOfPlanChange{Path: path, Reason: reason})
		}
	}
	for _, call := range b.Executions {
		answer := t.answers[call]
		for _, path := range t.writeReport(call).Changed {
			addOutOfPlan(path, plan.Reason(answer.OutOfPlan, path))
		}
		s.Carry = text.Union(s.Carry, answer.Carry)
	}
	if answers := t.executorAnswers(node.ID); len(answers) > 0 { // the last may have changed nothing, and still warn
		s.Carry = text.Union(s.Carry, answers[len(answers)-1].Carry)
	}
	for _, path := range b.HandEdits {
		addOutOfPlan(path, "edited by the user")
	}
	for _, edit := range b.HookEdits {
		if edit.Kept {
			addOutOfPlan(edit.Path, "rewritten by a commit hook")
		}
	}
	return s
}
