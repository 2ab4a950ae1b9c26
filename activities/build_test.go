package activities

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

func TestAStageRunsOnlyTheChecksOfItsPaths(t *testing.T) {
	always := build.Check{Run: "always"}
	api := build.Check{Run: "api", Paths: []string{"api/**"}}
	old := build.Check{Run: "old", Paths: []string{"old/**"}}
	web := build.Check{Run: "web", Paths: []string{"web/**"}}
	moved := []workspace.FileDiff{{ChangedFile: run.ChangedFile{Path: "api/a.go", OldPath: "old/a.go"}}}
	require.Equal(t, []build.Check{always, api, old}, checksFor([]build.Check{always, api, web, old}, moved))
}

func TestACheckIsTitledByItsNameOrElseByItsCommand(t *testing.T) {
	const token = "kq93hf74ndl02mzx81"
	checks := []build.Check{
		{Name: "unit", Run: "go test ./..."},
		{Run: "make\n  lint"},
		{Run: strings.Repeat("x", maxCheckTitle-5) + token},
	}
	list := CheckList{Titles: checkTitles(checks, secret.In("API_TOKEN="+token))}
	for _, check := range checks {
		list.Checks = append(list.Checks, check.ID())
	}
	require.Equal(t, "unit", list.Title(0))
	require.Equal(t, "make lint", list.Title(1))
	require.NotContains(t, list.Title(2), token[:3], "a secret is masked before the command is cut")
	require.Equal(t, maxCheckTitle, utf8.RuneCountInString(list.Title(2)))

	list.Titles = nil
	require.Equal(t, checks[1].ID(), list.Title(1), "the list of an earlier release has no titles")
}

// buildRun is a ship in a real repository, whose steps a test takes in place of the workflow.
type buildRun struct {
	*Activities
	t      *testing.T
	repo   git.Repo
	folder store.Folder
	base   string
	steps  int
}

func newBuildRun(t *testing.T) *buildRun {
	t.Helper()
	repo := git.In(t.TempDir()).Isolated().Anonymous()
	require.NoError(t, repo.Run(t.Context(), "init", "--quiet"))
	require.NoError(t, repo.Run(t.Context(), "config", "user.name", "Test"))
	require.NoError(t, repo.Run(t.Context(), "config", "user.email", "test@example.com"))
	require.NoError(t, store.Write(filepath.Join(repo.Dir, "a.txt"), []byte("base\n")))
	require.NoError(t, repo.Run(t.Context(), "add", "--all"))
	require.NoError(t, repo.Run(t.Context(), "commit", "--quiet", "--message", "Start"))
	source, err := workspace.Discover(t.Context(), repo.Dir)
	require.NoError(t, err)

	cfg := config.Default()
	cfg.Workers = []string{"a", "a"}
	cfg.Providers = map[string]config.Provider{"a": {Command: []string{"/bin/sh"}}} // it is never started
	cfg.Sandbox.Value = config.Off
	home := store.At(t.TempDir())
	prepared, err := intake.Prepare(t.Context(), intake.Request{
		Home: home, Source: source, Config: cfg, Type: run.TypeShip, Brief: "Do it.",
		Command: func(store.Folder, *frozen.Spec) string { return "" },
	})
	require.NoError(t, err)
	return &buildRun{
		Activities: &Activities{Home: home}, t: t, repo: repo, folder: prepared.Folder, base: prepared.Spec.Snapshot.Commit,
	}
}

func (b *buildRun) step(stage string) Step {
	b.steps++
	return Step{Run: b.folder.ID, Name: fmt.Sprint("step", b.steps), Seat: "a", Stage: stage, Base: b.base, Commit: b.base}
}

// edit sets a stage's checkout up at the base, writes files in it, and returns its folder.
func (b *buildRun) edit(stage string, files map[string]string) string {
	b.t.Helper()
	place, err := b.Setup(b.t.Context(), b.step(stage))
	require.NoError(b.t, err)
	for name, content := range files {
		require.NoError(b.t, store.Write(filepath.Join(place.Dir, name), []byte(content)))
	}
	return place.Dir
}

func (b *buildRun) commit(stage string, call *run.CallKey) Committed {
	b.t.Helper()
	committed, err := b.Commit(b.t.Context(), CommitRequest{Step: b.step(stage), Call: call})
	require.NoError(b.t, err)
	return committed
}

func (b *buildRun) git(args ...string) string {
	b.t.Helper()
	out, err := b.repo.Line(b.t.Context(), args...)
	require.NoError(b.t, err)
	return out
}

func TestAnUndeclaredNewFileStaysOutOfTheCommit(t *testing.T) {
	b := newBuildRun(t)
	dir := b.edit("one", map[string]string{"a.txt": "work\n", "stray.txt": "stray\n"})
	key := run.CallKey{Worker: "a", Kind: run.KindExecute, Attempt: 1, Stage: "one"}
	input := agent.CallInput{Order: &agent.BuildInput{Stage: &build.Stage{Paths: []string{"a.txt"}}}}
	ref, err := store.PutByContent(b.folder, store.CallInputsDir, input)
	require.NoError(t, err)
	require.NoError(t, store.Write(b.folder.Call(key, store.LeaseFile), []byte(filepath.Dir(dir))))
	require.NoError(t, store.WriteJSON(b.folder.Call(key, store.AnswerFile), agent.Answer{Message: "Edit a"}))

	violated, err := b.CheckWrites(t.Context(), agent.Call{Run: b.folder.ID, Key: key, Input: ref})
	require.NoError(t, err)
	require.False(t, violated)
	leftOut, err := os.ReadFile(b.folder.Call(key, store.LeftOutFile))
	require.NoError(t, err)
	require.Contains(t, string(leftOut), "+stray")
	require.Equal(t, "Edit a\n\na.txt", b.git("show", "--format=%s", "--name-only", b.commit("one", &key).Commit))
}

func TestAMergeConflictWaitsUntilItsMarkersAreGone(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs git many times")
	}
	b := newBuildRun(t)
	b.edit("one", nil)
	require.Empty(t, b.commit("one", nil).Commit)
	b.edit("one", map[string]string{"a.txt": "one\n"})
	ours := b.commit("one", nil)
	require.Equal(t, []string{"a.txt"}, ours.HandEdits)
	b.edit("two", map[string]string{"a.txt": "two\n"})
	theirs := b.commit("two", nil)

	merge := func(resolved bool) Committed {
		request := MergeRequest{Step: b.step(""), Ours: ours.Commit, Theirs: theirs.Commit, Resolved: resolved}
		merged, err := b.Merge(t.Context(), request)
		require.NoError(t, err)
		return merged
	}
	conflict := merge(false).Conflict
	require.Equal(t, "a.txt", conflict.Detail)
	require.Equal(t, Committed{Conflict: conflict}, merge(true))
	require.NoError(t, store.Write(filepath.Join(conflict.Dir, "a.txt"), []byte("both\n")))
	require.Equal(t, "both", b.git("show", merge(true).Commit+":a.txt"))
}
