package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// judge is the only place where a build gets its gate. The phases gather evidence, and decide only what to do next.
func (c *runner) judge() {
	if c.loop == run.WorkflowDeliberate { // it can be reopened, so its gate is never stored
		return
	}
	c.Obligations = gate.Obligations(c.loop, c.in, c.Progress)
	c.Gate = gate.Worst(c.Obligations)
}

// verifyResult has a child verify the result, and reports whether it has passed.
func (c *runner) verifyResult(ctx workflow.Context, from state.StartPoint) (bool, error) {
	status, err := c.delegate(ctx, run.WorkflowVerify, run.PartVerify, state.New(from))
	c.Final = build.Judgement{Commit: from.Commit, Gate: status.Gate, Obligations: status.Obligations}
	return status.Gate == run.GatePassed, err
}

// recallFinal is for a run that an earlier release continued as new after its final verification, keeping only the gate.
func (c *runner) recallFinal() {
	verified := c.Phase == run.PhaseApproval || c.Phase == run.PhasePublication
	if verified && c.Final.Gate == "" {
		c.Final = build.Judgement{Commit: c.Result, Gate: c.Gate}
	}
}
