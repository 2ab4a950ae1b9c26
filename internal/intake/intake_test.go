package intake

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

func TestAFixThatNamesNoRunIsAUsageError(t *testing.T) {
	_, err := Prepare(t.Context(), Request{Type: run.TypeFix, Home: store.At(t.TempDir())})
	require.EqualError(t, err, "a fix is about the findings of a run")
	require.Equal(t, "use `synod fix RUN`", fault.NextStep(err))
}

func TestARefusedRequestLeavesNoRun(t *testing.T) {
	home := store.At(t.TempDir())
	request := Request{Type: run.TypeReview, Home: home, Task: strings.Repeat("k", 2000)}
	request.Source.Root = t.TempDir()
	_, err := Prepare(t.Context(), request)
	require.EqualError(t, err, "the task's key has 2000 bytes, and may have at most 200")
	left, err := filepath.Glob(home.Run("*").Dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestCIWaitsForNobody(t *testing.T) {
	for configured, want := range map[run.LimitPolicy]run.LimitPolicy{
		"": run.LimitSkip, run.LimitWait: run.LimitSkip, run.LimitFallback: run.LimitFallback,
	} {
		request := Request{CI: true}
		request.Config.OnLimit.Value = configured
		require.Equal(t, run.Policy{CI: true, Unattended: true, OnLimit: want}, request.policy())
	}
}

func TestSlugs(t *testing.T) {
	for _, test := range []struct{ runType, key, brief, want string }{
		{run.TypeShip, "", "Add a --json flag!", "add-a-json-flag"},
		{run.TypeShip, "shop:api:Issue#12", "Ignored.", "issue-12"},
		{run.TypeFix, "shop:api:12", "Ignored.", "fix"},
		{run.TypeShip, "", "Round the totals of each invoice to cents", "round-the-totals-of-each-invoice"},
		{run.TypeShip, "", "Round the totals of every invoice", "round-the-totals-of-every"},
		{run.TypeShip, "", strings.Repeat("a", 33), "work"},
		{run.TypeShip, "", "../修正 @{}", "work"},
	} {
		d := draftOf(Request{Type: test.runType, Task: test.key})
		d.spec.Task, d.spec.Brief = test.key, test.brief
		require.Equal(t, test.want, d.slug())
	}
}

func TestGuidanceComesFromEachFolderAboveAChange(t *testing.T) {
	d := draftOf(Request{Type: run.TypeReview})
	d.spec.Change = &run.Change{Files: []run.ChangedFile{{Path: "a/b/x.go"}, {Path: "a/y.go"}, {Path: "z.go"}}}
	require.Equal(t, []string{
		"AGENTS.md", "CLAUDE.md", "a/AGENTS.md", "a/CLAUDE.md", "a/b/AGENTS.md", "a/b/CLAUDE.md", ".claude/CLAUDE.md",
	}, d.guidancePaths())
	require.Equal(t, []string{"a/style.md", "top.md"}, imports("a/CLAUDE.md", "See @style.md, @../top.md. Ask @bob."))
}

func TestWhichStagesARunTakes(t *testing.T) {
	graph := []build.Node{
		{ID: "done", State: build.StageVerified, Run: "old"},
		{ID: "failed", State: build.StageFailed},
		{ID: "ready", State: build.StagePending, DependsOn: []string{"done"}},
		{ID: "blocked", State: build.StagePending, DependsOn: []string{"failed"}},
	}
	choose := func(stage string) ([]string, error) {
		d := draftOf(Request{Type: run.TypeImplementation, BuildRequest: BuildRequest{Stage: stage}})
		d.spec.Build.Start.Stages = graph
		return d.chooseStages(graph)
	}
	for stage, want := range map[string][]string{
		"": {"failed", "ready", "blocked"}, "all": {"failed", "ready", "blocked"},
		plan.NextStage: {"ready"}, "failed": {"failed"},
	} {
		chosen, err := choose(stage)
		require.NoError(t, err)
		require.Equal(t, want, chosen, stage)
	}
	for stage, want := range map[string]string{
		"done":    "run old has verified stage done already",
		"blocked": "stage blocked needs failed, which is not verified",
		"other":   `the plan has no stage "other"`,
	} {
		_, err := choose(stage)
		require.EqualError(t, err, want)
	}
}
