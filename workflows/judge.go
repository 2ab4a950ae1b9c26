package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
)

// judge is the only place where a build gets its gate. The phases gather evidence, and decide only what to do next.
func (c *conductor) judge() {
	if c.loop == run.WorkflowDeliberate { // it can be reopened, so its gate is never stored
		return
	}
	c.Obligations = gate.Obligations(c.loop, c.in, c.Progress)
	c.Gate = gate.Worst(c.Obligations)
}

// verifyResult has a child verify the result, and reports whether it has passed.
func (c *conductor) verifyResult(ctx workflow.Context, from run.Foundation) (bool, error) {
	status, err := c.delegate(ctx, run.WorkflowVerify, run.PartVerify, run.NewProgress(from))
	c.Final = run.Judgement{Commit: from.Commit, Gate: status.Gate, Obligations: status.Obligations}
	return status.Gate == run.GatePassed, err
}

// recallFinal is for a run that an earlier release continued as new after its final verification, keeping only the gate.
func (c *conductor) recallFinal() {
	verified := c.Phase == run.PhaseApproval || c.Phase == run.PhasePublication
	if verified && c.Final.Gate == "" {
		c.Final = run.Judgement{Commit: c.Result, Gate: c.Gate}
	}
}
