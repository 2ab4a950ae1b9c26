package recorder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// addTools says what a call's agent could run, and how its tool calls went.
func (t *Texts) addTools(d *record.Dispatch, attempt state.Attempt) {
	d.Commands = attempt.Commands
	d.Blind = t.Progress.AnsweredBlind(attempt.Key)
	// A program that synod does not know may have used tools without saying so.
	if attempt.Tools.Calls > 0 || attempt.Commands != run.CommandsUnknown {
		d.Tools = &attempt.Tools
	}
	if attempt.Tools.Denied+attempt.Tools.Failed > 0 {
		// The counts stand without it.
		transcript, _ := store.ReadOptional[provider.Transcript](t.Folder.Call(attempt.Key, store.ResultFile))
		d.ToolProblem = transcript.ToolProblem
	}
}

// blindNote says whose tools did not work, why, and what became of its answer.
func blindNote(gap state.Gap, r *record.Record) string {
	label := run.CallKey{Kind: gap.Call.Kind, Round: gap.Call.Round, Stage: gap.Call.Stage}.Label()
	note := fmt.Sprintf("None of the tool calls of %s worked during its %s", gap.Call.Worker, label)
	for _, d := range slices.Backward(r.Dispatches) {
		if d.SameRequest(gap.Call) && d.ToolProblem != "" {
			note += " (" + text.Line(d.ToolProblem) + ")"
			break
		}
	}
	consequence := "It saw only its prompt, so its findings are kept but its answer passes nothing."
	switch gap.Call.Kind {
	case run.KindReverify:
		consequence = "It saw only its prompt, so its votes are not counted."
	case run.KindPlan:
		consequence = "It wrote the plan from its prompt alone."
	case run.KindExecute, run.KindTests:
		consequence = "It could neither read nor change the code."
	}
	return fmt.Sprintf("%s. %s Run `synod doctor` to find the cause.", note, consequence)
}

// commandNotes name the reviewers, voters and verifiers that had no way to run the tests.
func commandNotes(r *record.Record) []string {
	var notes []string
	for _, limit := range []struct {
		commands run.Commands
		could    string
	}{
		{run.CommandsNone, "could run no commands"},
		{run.CommandsReadOnly, "could run only commands that read"},
	} {
		var seats []string
		for _, d := range r.Dispatches {
			if d.Kind.Judges() && d.Commands == limit.commands {
				seats = text.Union(seats, []string{d.Worker})
			}
		}
		if len(seats) == 0 {
			continue
		}
		slices.Sort(seats)
		notes = append(notes, fmt.Sprintf(
			"No tests were run by %s, which %s, because this run has no sandbox. `synod doctor` says why.",
			strings.Join(seats, " and "), limit.could))
	}
	return notes
}

// withoutApproval is a blind agent's verdict on a rule: only a failure stands.
func withoutApproval(a run.Assessment) run.Assessment {
	if a.Status != run.RuleFailed {
		a.Status = run.RuleUnverified
	}
	return a
}
