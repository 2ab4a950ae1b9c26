package workflows

import (
	"cmp"
	"fmt"
	"strings"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/consensus"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
)

// publisher tracks how far run.json and the search attributes lag behind the state.
type publisher struct {
	version, published int
	announced          run.State
}

func (p *publisher) changed() { p.version++ }

// publishChanges writes one record for however many changes have gathered.
func (c *conductor) publishChanges(ctx workflow.Context) {
	for {
		await(ctx, func() bool { return c.published < c.version })
		version := c.version
		if c.Outcome == "" { // the last record is the report's
			c.announce(ctx)
			if err := c.write(ctx, activities.NamePublish); err != nil {
				workflow.GetLogger(ctx).Warn("run.json is out of date", "error", err)
			}
		}
		c.published = version
	}
}

// flush waits until the record shows the state as it is now.
func (c *conductor) flush(ctx workflow.Context) {
	version := c.version
	await(ctx, func() bool { return c.published >= version })
}

// state is a copy, since a local activity reads it while the workflow goes on.
func (c *conductor) state() activities.State {
	return activities.State{Run: c.in.Run, Part: c.in.Part, Progress: run.Clone(c.Progress)}
}

// announce keeps the Web UI's list up to date.
func (c *conductor) announce(ctx workflow.Context) {
	state, _ := c.State()
	workflow.SetCurrentDetails(ctx, c.details())
	if !c.in.Indexed || state == c.announced {
		return
	}
	c.announced = state
	if err := workflow.UpsertTypedSearchAttributes(ctx, temporal.NewSearchAttributeKeyKeyword(run.AttributeState).ValueSet(string(state))); err != nil {
		workflow.GetLogger(ctx).Warn("the search attribute is out of date", "error", err)
	}
}

func (c *conductor) status() run.Status {
	status := run.Status{
		Phase: c.Phase, Revision: c.Revision, Reason: c.Build.Reason,
		Questions: run.OpenQuestions(c.Questions), Refusals: c.Refusals, Counts: run.Counts{Calls: len(c.Attempts) + c.Archived + c.childCalls},
		Failure: c.Failure, Approval: c.Approval, Stages: c.Stages, Base: c.Build.Base, Commit: cmp.Or(c.Result, c.Build.Commit),
	}
	status.Gate, status.Obligations = gate.Of(c.Progress, c.in.Policy)
	status.State, status.WaitingFor = c.State()
	for _, k := range c.Cases {
		status.Counts.Add(consensus.Status(k))
	}
	return status
}

// details is Markdown for the Web UI. An agent's words stand in a code block, where they stay text.
func (c *conductor) details() string {
	status := c.status()
	lines := []string{fmt.Sprintf("**%s**, %s. Revision %d, %d calls, %s.", status.State, c.Phase, c.Revision, status.Counts.Calls, status.Counts), ""}
	for _, attempt := range c.Attempts {
		if attempt.EndedAt.IsZero() {
			lines = append(lines, fmt.Sprintf("- %s is working: %s", attempt.Key.Worker, attempt.Key.Label()))
		}
	}
	for _, stage := range c.Stages {
		lines = append(lines, fmt.Sprintf("- stage %s is %s", stage.ID, stage.State))
	}
	for _, wait := range c.Waits {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("- %s waits for: %s %s", cmp.Or(wait.Worker, wait.Stage, "the run"), wait.For, wait.Question)))
	}
	for _, q := range status.Questions {
		lines = append(lines, "", fmt.Sprintf("Answer with the signal `answer` and `{\"question\": %q, \"text\": \"…\"}`:", q.ID), "",
			"    "+strings.NewReplacer("\n", " ", "\r", " ").Replace(q.Text+" "+strings.Join(q.Options, " / ")))
	}
	return strings.Join(lines, "\n")
}
