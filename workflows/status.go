package workflows

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/text"
)

// updateWebUI keeps the Web UI's list up to date.
func (r *runner) updateWebUI(ctx workflow.Context) {
	current, _ := r.State()
	workflow.SetCurrentDetails(ctx, r.details())
	if !r.in.Indexed || current == r.shownState {
		return
	}
	r.shownState = current
	attribute := temporal.NewSearchAttributeKeyKeyword(run.AttributeState).ValueSet(string(current))
	if err := workflow.UpsertTypedSearchAttributes(ctx, attribute); err != nil {
		workflow.GetLogger(ctx).Warn("the search attribute is out of date", "error", err)
	}
}

func (r *runner) status() state.Status {
	status := state.Status{
		Phase: r.Phase, Revision: r.Revision, Reason: r.Build.Reason,
		Questions: run.OpenQuestions(r.Questions), Refusals: r.Refusals,
		Counts:  run.Counts{Calls: len(r.Attempts) + r.Archived + r.ChildCalls},
		Failure: r.Failure, Approval: r.Approval, Stages: r.Stages,
		Base: r.Build.Base, Commit: cmp.Or(r.Result, r.Build.Commit), Merge: r.Parcel.Merge,
	}
	status.Gate, status.Obligations = gate.Of(r.Progress, r.in.Policy)
	status.State, status.WaitingFor = r.State()
	for _, k := range r.Cases {
		status.Counts.Add(consensus.Status(k))
	}
	// A run that an earlier release began may have more questions than a payload holds.
	return clipped(status, run.MaxPayload/2)
}

// details is Markdown for the Web UI. An agent's words stand in a code block, where they stay text.
func (r *runner) details() string {
	status := r.status()
	headline := fmt.Sprintf("**%s**, %s. Revision %d, %d calls, %s.",
		status.State, r.Phase, r.Revision, status.Counts.Calls, status.Counts)
	lines := []string{headline, ""}
	for _, attempt := range r.Attempts {
		if attempt.EndedAt.IsZero() {
			lines = append(lines, fmt.Sprintf("- %s is working: %s", attempt.Key.Worker, attempt.Key.Label()))
		}
	}
	for _, stage := range r.Stages {
		lines = append(lines, fmt.Sprintf("- stage %s is %s", stage.ID, stage.State))
	}
	for _, wait := range r.Waits {
		who := cmp.Or(wait.Worker, wait.Stage, "the run")
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("- %s waits for: %s %s", who, wait.For, wait.Question)))
	}
	for _, q := range status.Questions {
		how := fmt.Sprintf("Answer with the signal `answer` and `{\"question\": %q, \"text\": \"…\"}`:", q.ID)
		oneLine := strings.NewReplacer("\n", " ", "\r", " ").Replace(q.Text + " " + strings.Join(q.Options, " / "))
		lines = append(lines, "", how, "", "    "+oneLine)
	}
	return strings.Join(lines, "\n")
}

// shortStatus is the status as an update or a child workflow returns it. A history keeps each of those,
// so if the texts of the questions and refusals are long, they are clipped.
func (r *runner) shortStatus() state.Status {
	const longest = 16 << 10
	return clipped(r.status(), longest)
}

func clipped(status state.Status, longest int) state.Status {
	const clip = 80
	if run.Size(status.Questions)+run.Size(status.Refusals) <= longest {
		return status
	}
	status.Questions = slices.Clone(status.Questions)
	status.Refusals = slices.Clone(status.Refusals)
	for i := range status.Questions {
		q := &status.Questions[i]
		q.Text = text.Clip(q.Text, clip)
		q.Options = nil
	}
	for i := range status.Refusals {
		status.Refusals[i].Reason = text.Clip(status.Refusals[i].Reason, clip)
	}
	return status
}
