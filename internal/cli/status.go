package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

func newStatusCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "status [RUN]",
		Short: "Show how far a run has come",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.onRun(func(_ context.Context, r *client.Run, _ []string) error {
			current, err := r.Record()
			if err != nil {
				return err
			}
			if !current.State.Closed() && !r.DaemonAlive() {
				a.Say("The daemon is stopped, so the run cannot go on. `synod watch %s` starts it.", r.ID)
			}
			var commands []record.ActiveCommand
			if !current.State.Closed() {
				commands = recorder.ActiveCommands(r.Folder)
			}
			if a.json {
				return printJSON(a, runStatusDocument{current, commands})
			}
			a.printStatus(current, commands)
			return nil
		}),
	})
}

// runStatusDocument is the run's record, with one more key while synod runs a command for it.
type runStatusDocument struct {
	*record.Record
	Commands []record.ActiveCommand `json:"activeCommands,omitempty"`
}

func (a *app) printStatus(r *record.Record, commands []record.ActiveCommand) {
	a.Print("Run %s: %s", r.ID, report.Headline(r))
	spent := r.Spending()
	calls := text.Count(spent.Calls, "call")
	a.Print("%s, task %s, revision %d, %s, cost %s", r.Title, r.Task, r.Revision, calls, report.Cost(spent))
	if r.Supervision != nil {
		a.Print("  %s", text.Line(r.Summary))
	}
	if r.Following != nil {
		a.printFollowing(r)
	}
	if r.Proof != nil {
		a.Print("  proof of the tests: %s", r.Proof.Status)
	}
	for _, active := range r.Active {
		a.Print("  %s: %s, %s so far", active.Worker, active.Label(), time.Since(active.StartedAt).Round(time.Second))
	}
	for _, c := range commands {
		a.Print("  synod: %s, %s so far: %s", c.Label(), time.Since(c.StartedAt).Round(time.Second), text.Line(c.Command))
	}
	for _, line := range report.SettledLines(r) {
		a.Print("  %s", line)
	}
	for _, stage := range r.Stages {
		a.Print("  stage %s: %s", stage.ID, stageStatus(stage, r.Waits))
		if stage.Proof != nil {
			a.Print("    proof of its tests: %s", stage.Proof.Status)
		}
	}
	for _, note := range slices.Concat(r.GateReasons(), r.Notes) {
		a.Print("  %s", text.Line(note))
	}
	for _, line := range report.ToolTrouble(r) {
		a.Print("  %s", line)
	}
	for _, refusal := range r.Refusals {
		a.Print("  The signal %s was refused: %s.", refusal.Signal, text.Line(refusal.Reason))
	}
	for _, q := range run.OpenQuestions(r.Questions) {
		a.Print("%s", questionText(q))
	}
	a.Print("Next: %s", r.Next())
}

// stageStatus tells a running stage's reason from a verdict, since the reason is about an earlier attempt.
func stageStatus(stage build.StageRecord, waits []control.Wait) string {
	status := string(stage.State)
	if stage.State != build.StageRunning {
		return strings.TrimSuffix(status+": "+stage.Reason, ": ")
	}
	if i := slices.IndexFunc(waits, func(w control.Wait) bool { return w.Stage == stage.ID }); i >= 0 {
		status += ", waits for: " + string(waits[i].For)
	}
	if stage.Reason != "" {
		status += "; at its last verdict: " + stage.Reason
	}
	return status
}

func questionText(q run.Question) string {
	lines := []string{fmt.Sprintf("%s, from %s: %s", q.ID, strings.Join(q.AskedBy, " and "), text.Line(q.Text))}
	for i, option := range q.Options {
		lines = append(lines, fmt.Sprintf("  #%d  %s", i+1, text.Line(option)))
	}
	return strings.Join(lines, "\n")
}
