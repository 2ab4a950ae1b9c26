package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod"
	"github.com/synod/synod/internal/testkit"
)

func TestTheExampleBuildsInAnotherModuleAndReviews(t *testing.T) {
	t.Parallel()
	w, command := newWorld(t, "alpha.initial raise div")
	goTool := testkit.OtherModule(t, "../..", must(os.ReadFile("../../examples/review/main.go")))
	require.NotContains(t, goTool("list", "-buildvcs=false", "-deps", "."), "go.temporal.io/server")
	goTool("build", "-buildvcs=false", "-o", w.path("bin", "review"), ".")

	out, err := command("review").CombinedOutput()
	require.NoError(t, err, string(out))
	require.Regexp(t, `^high: Mean divides by zero.*\n  calc.go:14\n$`, string(out))

	status, err := command("synod", "status", "--json").Output()
	require.NoError(t, err)
	require.Equal(t, "synod run review", gjson.GetBytes(status, "command").Str, "the command sees the same run")
}

func TestAProgramAnswersAQuestionAndReadsTheFindings(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	w, command := newWorld(t, `alpha.initial.0.1 ask "Which one?"`, "alpha.initial raise div")
	client, err := synod.Open(ctx, synod.Config{Dir: w.path("repo"), Env: command("synod").Env})
	require.NoError(t, err)
	started, err := client.Start(ctx, synod.Options{Type: synod.TypeReview, Workers: []string{"alpha", "beta"}})
	require.NoError(t, err)

	report, err := started.Wait(ctx)
	require.NoError(t, err)
	require.Equal(t, synod.StateWaiting, report.State)
	require.Equal(t, synod.WaitAnswer, report.WaitingFor)
	require.Len(t, report.Questions, 1)
	require.Equal(t, "Which one?", report.Questions[0].Text)

	run, err := client.Run(ctx, "last")
	require.NoError(t, err)
	require.Equal(t, started.ID(), run.ID())
	require.ErrorIs(t, run.Answer(ctx, "q9", "That."), synod.ErrInvalid)
	require.ErrorIs(t, run.Message(ctx, "A review has no turns."), synod.ErrInvalid)
	require.NoError(t, run.Pause(ctx))
	require.NoError(t, run.Resume(ctx, synod.ResumeOptions{}))
	require.NoError(t, run.Answer(ctx, report.Questions[0].ID, "That."))

	report, err = run.Wait(ctx)
	require.NoError(t, err)
	require.Equal(t, synod.StateDone, report.State)
	require.Empty(t, report.Questions)
	require.Len(t, report.Findings, 1)
	finding := report.Findings[0]
	require.Contains(t, finding.Title, "Mean divides by zero")
	require.Equal(t, synod.StatusConfirmed, finding.Status)
	require.True(t, finding.Evidence[0].Checked)
	require.Equal(t, "That.", gjson.GetBytes(report.JSON, "questions.0.answer").Str)

	require.NoError(t, run.Reverify(ctx, "Look again.", finding.ID[:4]))
	again, err := run.Wait(ctx)
	require.NoError(t, err)
	votes := func(r *synod.Report) int64 { return gjson.GetBytes(r.JSON, "findings.0.votes.#").Int() }
	require.Greater(t, votes(again), votes(report))

	require.NoError(t, run.Cancel(ctx))
	report, err = run.Report(ctx)
	require.NoError(t, err)
	require.Equal(t, synod.StateDone, report.State, "a run that has ended stays as it is")
}
