package recorder

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
)

// buildInput is the part of a call's input that planning, building and verifying add.
func (t *Texts) buildInput(kind run.Kind) *agent.BuildInput {
	b := &t.Progress.Build
	checks, criteria := t.demands(b)
	if kind == run.KindVerify { // a writer gets every rule, since it may touch any path
		criteria = slices.DeleteFunc(criteria, func(c run.Rule) bool { return slices.Contains(b.OutOfScope, c.ID) })
	}
	input := &agent.BuildInput{Protected: t.Spec.Build.Protect, Checks: plan.Commands(checks), Criteria: criteria}
	input.RequireProof = t.requiresProof(b)
	if stage, staged := t.option().Stage(b.Stage); staged {
		input.Stage = &stage
	}
	for _, node := range t.nodes() {
		stage := t.stage(node)
		if node.ID == b.Stage || b.Purpose == build.OfResult {
			input.OutOfPlan = append(input.OutOfPlan, stage.OutOfPlan...)
		}
		if kind.Access() == run.AccessWrite && slices.Contains(plan.Ancestors(t.nodes(), b.Stage), node.ID) {
			input.Carry = append(input.Carry, stage.Carry...)
		}
	}
	planning := t.Progress.Planning
	switch kind {
	case run.KindPlan:
		input.Plan = read[*build.Plan](t, cmp.Or(planning.Invalid, planning.Draft))
		input.Feedback = t.planFeedback()
		input.Rejections = planning.Rejections
		input.Built = t.builtStages()
		input.Receipts = t.failedReceipts(b)
	case run.KindAttack:
		input.Plan = read[*build.Plan](t, planning.Draft)
		input.Built = t.builtStages()
	case run.KindExecute, run.KindOpinion:
		input.Feedback = t.workFeedback(b)
		input.Messages = t.toldMessages(b)
		input.Retests = t.Spec.Build.Retests
		if t.Spec.Revision() != nil {
			input.InForce = t.Spec.Build.Criteria
		}
	default:
		input.Receipts = t.receiptsOf(b)
		input.TestProof = t.testProof(b)
		input.Suspects = read[[]string](t, b.Suspects)
		input.Waived, input.Waivers = t.waivedFindings(b)
	}
	t.addAcceptanceInput(input, kind)
	return input
}

// nodes are the plan's stages. A final verification within a ship is told only of the approval.
func (t *Texts) nodes() []build.Node {
	if len(t.Progress.Stages) == 0 && t.Progress.Approval != nil {
		return t.Progress.Approval.Graph
	}
	return t.Progress.Stages
}

func (t *Texts) failedReceipts(b *build.State) []run.Receipt {
	return slices.DeleteFunc(t.receiptsOf(b), func(r run.Receipt) bool { return r.ExitCode == 0 })
}
