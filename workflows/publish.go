package workflows

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

const (
	// A record that could not be written is tried again after a second, then less and less often.
	firstRewrite, slowestRewrite = time.Second, 10 * time.Minute
	lastWriteTries               = 6
)

// publisher tracks how far run.json and the search attributes lag behind the state.
type publisher struct {
	version, published int
	announced          run.State
}

func (p *publisher) changed() { p.version++ }

// retriesPublishing is false in the replay of a run whose release gave up at the first failure.
func retriesPublishing(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "retry-publishing", workflow.DefaultVersion, 1) == 1
}

// publishChanges writes one record for however many changes have gathered. A write that fails holds up no work.
// It is tried again with the next change, or after a pause, since a run that waits may never change again.
func (c *runner) publishChanges(ctx workflow.Context) {
	behind := func() bool { return c.published < c.version }
	retries := 0
	for {
		await(ctx, behind)
		version := c.version
		err := c.publishOnce(ctx)
		c.published = version
		if err == nil {
			retries = 0
			continue
		}
		workflow.GetLogger(ctx).Warn("run.json is out of date", "error", err)
		if behind() || !retriesPublishing(ctx) {
			continue
		}
		sleep(ctx, doubled(firstRewrite, retries, slowestRewrite), "run.json is out of date", behind)
		if !behind() {
			retries++
			c.changed()
		}
	}
}

func (c *runner) publishOnce(ctx workflow.Context) error {
	if c.Outcome != "" { // the last record is the report's
		return nil
	}
	c.announce(ctx)
	return c.write(ctx, activities.Publish)
}

// writeLast stores the state of a loop that has closed, which no later write would make up for.
func (c *runner) writeLast(ctx workflow.Context, name activities.Local[activities.State, activities.None]) error {
	return retryPublishing(ctx, lastWriteTries, firstRewrite, func() bool { return false }, func() error {
		return c.write(ctx, name)
	})
}

// retryPublishing tries a step so many times, with pauses that double, or until it is told to give up.
func retryPublishing(ctx workflow.Context, tries int, pause time.Duration, giveUp func() bool, step func() error) error {
	for try := 1; ; try++ {
		err := step()
		if err == nil || try >= tries || !retriesPublishing(ctx) {
			return err
		}
		sleep(ctx, doubled(pause, try-1, maxBackoff), "publishing has failed", giveUp)
		if giveUp() {
			return err
		}
	}
}

// flush waits until the record shows the state as it is now, or the write has failed.
func (c *runner) flush(ctx workflow.Context) {
	version := c.version
	await(ctx, func() bool { return c.published >= version })
}

// state is a copy, since a local activity reads it while the workflow goes on.
func (c *runner) state() activities.State {
	return activities.State{Run: c.in.Run, Part: c.in.Part, Progress: run.Clone(c.Progress)}
}

// announce keeps the Web UI's list up to date.
func (c *runner) announce(ctx workflow.Context) {
	current, _ := c.State()
	workflow.SetCurrentDetails(ctx, c.details())
	if !c.in.Indexed || current == c.announced {
		return
	}
	c.announced = current
	if err := workflow.UpsertTypedSearchAttributes(ctx, temporal.NewSearchAttributeKeyKeyword(run.AttributeState).ValueSet(string(current))); err != nil {
		workflow.GetLogger(ctx).Warn("the search attribute is out of date", "error", err)
	}
}

func (c *runner) status() state.Status {
	status := state.Status{
		Phase: c.Phase, Revision: c.Revision, Reason: c.Build.Reason,
		Questions: run.OpenQuestions(c.Questions), Refusals: c.Refusals, Counts: run.Counts{Calls: len(c.Attempts) + c.Archived + c.childCalls},
		Failure: c.Failure, Approval: c.Approval, Stages: c.Stages, Base: c.Build.Base, Commit: cmp.Or(c.Result, c.Build.Commit),
	}
	status.Gate, status.Obligations = gate.Of(c.Progress, c.in.Policy)
	status.State, status.WaitingFor = c.State()
	for _, k := range c.Cases {
		status.Counts.Add(consensus.Status(k))
	}
	// A run that an earlier release began may have more questions than a payload holds.
	return clipped(status, run.MaxPayload/2)
}

// details is Markdown for the Web UI. An agent's words stand in a code block, where they stay text.
func (c *runner) details() string {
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
