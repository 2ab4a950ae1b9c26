package client_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/client/clienttest"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
)

func TestOptionsBecomeARequest(t *testing.T) {
	c := clienttest.New(t)
	root := c.Dir
	c.Dir = filepath.Join(root, "api")
	c.Shell = append(c.Shell, "SYNOD_ROUNDS=1", "SYNOD_BUDGET_USD=9")

	request, err := c.Request(t.Context(), client.Options{
		Type: "ship", Brief: " add it ", Paths: []string{"*.go", ""}, Workers: []string{"beta", "alpha:big"},
		Checks: []string{"go test"}, Criteria: []string{"it works"}, Task: "k", BudgetUSD: 2.5, Caller: "beta",
		Unattended: true, TestsBy: "gamma",
	})
	require.NoError(t, err)
	require.Equal(t, "gamma", request.Config.TestsBy)
	require.Equal(t, root, request.Source.Root)
	require.Equal(t, c.Home, request.Home)
	require.Equal(t, config.TemporalEmbedded, request.Server)
	require.Equal(t, "add it", request.Brief)
	require.Equal(t, []string{"api/*.go"}, request.Paths)
	require.Equal(t, []string{"beta", "alpha:big"}, request.Config.Workers)
	require.Equal(t, []string{"go test"}, request.Checks)
	require.Equal(t, []string{"it works"}, request.Criteria)
	require.Equal(t, "beta", request.Caller)
	require.True(t, request.Unattended)
	require.Equal(t, 1, request.Config.Rounds.Value)
	require.InDelta(t, 2.5, request.Config.BudgetUSD.Value, 0, "an option outranks the environment")
	require.True(t, request.OwnBudget.USD)
	require.Equal(t, `synod ship ' add it ' --path \*.go --workers beta,alpha:big --tests-by gamma --check 'go test' `+
		`--criterion 'it works' --task k --host beta --budget-usd 2.5 --unattended`, request.Command(store.Folder{}, nil))

	request, err = c.Request(t.Context(), client.Options{Type: "review", Brief: "--unattended"})
	require.NoError(t, err)
	require.False(t, request.Unattended)
	require.False(t, request.OwnBudget.USD)
	require.Equal(t, "synod run review -- --unattended", request.Command(store.Folder{}, nil))
}

func TestBadOptionsAreRefusedAndLeaveNoRun(t *testing.T) {
	c := clienttest.New(t)
	for want, options := range map[string]client.Options{
		"there is no task type":                {Type: "nonesuch"},
		"a fix is about the findings of a run": {Type: "fix", Checks: []string{"true"}},
		"--path ../x is outside":               {Type: "review", Paths: []string{"../x"}},
		"--budget-usd":                         {Type: "review", BudgetUSD: math.NaN()},
		"--check":                              {Type: "review", Checks: []string{"true"}},
		"--base":                               {Type: "supervise", Brief: "work", Base: "main"},
	} {
		request, err := c.Request(t.Context(), options)
		if err == nil {
			_, err = c.Start(t.Context(), request)
		}
		require.ErrorContains(t, err, want)
		require.True(t, fault.IsUsage(err), want)
		require.NotEmpty(t, fault.NextStep(err), want)
	}
	runs, err := c.Home.Runs()
	require.NoError(t, err)
	require.Empty(t, runs)
}

func TestTheDaemonIsStartedFromTheClientsExecutable(t *testing.T) {
	c := clienttest.New(t)
	request, err := c.Request(t.Context(), client.Options{Type: "review"})
	require.NoError(t, err)
	_, err = c.Start(t.Context(), request)
	require.ErrorContains(t, err, c.Executable)
	runs, err := c.Home.Runs()
	require.NoError(t, err)
	require.Empty(t, runs)
}

func TestOnlyATrustedRepositoryKeepsItsGitPrograms(t *testing.T) {
	c := clienttest.New(t)
	file := filepath.Join(c.Dir, ".git", "config")
	settings, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, append(settings, "[filter \"own\"]\nclean = cat\n"...), 0o600))
	source, err := c.Source(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, source.Disarmed)

	_, err = config.Trust(c.Home, config.Project{Root: c.Dir})
	require.NoError(t, err)
	source, err = c.Source(t.Context())
	require.NoError(t, err)
	require.Empty(t, source.Disarmed)
}

func TestRepeatNamesTheCopyOfStandardInput(t *testing.T) {
	spec := &frozen.Spec{}
	spec.Inputs = []run.Document{{Name: "a.txt"}, {Name: client.StdinInput, File: run.Ref{Path: "inputs/2.txt"}}}
	line := client.CommandLine{Command: "synod debug", Flags: []client.Flag{
		{Name: "input", Value: "a.txt"}, {Name: "input", Value: "-"}, {Name: "brief", Value: "-"}, {Name: "rules", Value: "-"},
	}}
	require.Equal(t, "synod debug --input a.txt --input /r/inputs/2.txt --brief /r/"+store.BriefFile+" --rules -",
		line.Repeat(store.Folder{Dir: "/r"}, spec))
}

func TestAnEndedRunTakesAllAnswersOrNone(t *testing.T) {
	c := clienttest.New(t)
	id := clienttest.EndedRun(t, c, run.Question{ID: "q1", Text: "Which?"}, run.Question{ID: "q2", Text: "Why?"})
	r, err := c.Open(t.Context(), id[:4])
	require.NoError(t, err)
	defer r.Close()
	open := func() int {
		current, err := r.Record()
		require.NoError(t, err)
		return len(run.OpenQuestions(current.Questions))
	}
	err = r.AnswerAll(t.Context(), []control.AnswerQuestion{{Question: "q1", Text: "a"}, {Question: "q9", Text: "b"}})
	require.True(t, fault.IsUsage(err))
	require.Equal(t, 2, open())

	err = r.AnswerAll(t.Context(), []control.AnswerQuestion{{Question: "q1", Text: "a"}, {Question: "q2", Text: "b"}})
	require.NoError(t, err)
	require.Zero(t, open())

	err = client.Send(t.Context(), r, run.SignalPause, control.Pause{})
	require.EqualError(t, err, "pause was refused: the run has ended")
}
