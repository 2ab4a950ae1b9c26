package reproduce

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	_ "github.com/synod/synod/internal/early" // makes the test binary a supervisor
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/workspace"
)

func runnerOf(t *testing.T, words ...string) *Runner {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q; mkdir sub; echo committed > sub/f
		git add -A; git -c user.name=t -c user.email=t@t commit -qm first; echo edited > sub/f`)
	cmd.Dir = t.TempDir()
	require.NoError(t, cmd.Run())
	source, err := workspace.Discover(t.Context(), cmd.Dir)
	require.NoError(t, err)
	r := &Runner{
		Command: Command{Words: words, Dir: filepath.Join(source.Root, "sub")}, Executable: os.Args[0],
		Home: store.At(t.TempDir()), Source: source, Shell: []string{"PATH=" + os.Getenv("PATH"), "MINE=yes"},
	}
	require.NoError(t, r.Open(t.Context(), "id"))
	t.Cleanup(r.Close)
	return r
}

func onHead(t *testing.T, r *Runner) Outcome {
	t.Helper()
	head, _ := r.Source.Lookup(t.Context(), "HEAD")
	outcome, err := r.On(t.Context(), head)
	require.NoError(t, err)
	return outcome
}

func TestACommandRunsAsInTheUsersShell(t *testing.T) {
	for want, words := range map[string][]string{
		"a b|$HOME|#c|*||": {"printf", "%s|", "a b", "$HOME", "#c", "*", ""},
		"x y yes\n":        {"A=x y", "sh", "-c", "echo $A $MINE"},
		"EDITED\nerr\n":    {"cat f | tr a-z A-Z; echo err >&2"},
		"red ******** a\n": {"printf", `\033[31mred\033[0m hunter22 \0a\r\n`},
	} {
		r := runnerOf(t, words...)
		r.Secrets = secret.Mask{{Name: "password", Value: "hunter22"}}
		outcome, err := r.InWorkingTree(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, outcome.Output)
		require.True(t, outcome.Passed())
	}
}

func TestAPrivateCheckoutIsSetUpAndGetsTheSameInput(t *testing.T) {
	r := runnerOf(t)
	r.Command.Words = []string{"cat", filepath.Join(r.Command.Dir, "f"), "-", "../made"}
	r.Stdin = strings.NewReader("typed\n")
	r.Setup.Setup = "echo made > made"
	outcome, err := r.InWorkingTree(t.Context())
	require.NoError(t, err)
	require.Contains(t, outcome.Output, "edited\ntyped\n")
	require.Equal(t, 1, outcome.Code())
	require.Equal(t, "committed\ntyped\nmade\n", onHead(t, r).Output)

	r.Setup.Setup = "exit 3"
	require.Equal(t, "the set-up failed, as it exited with code 3", onHead(t, r).Obstacle)
}

func TestAnInterruptLeavesNoProcess(t *testing.T) {
	r := runnerOf(t, "sleep 600 & echo $! > pid.new; mv pid.new pid; wait")
	file := filepath.Join(r.Command.Dir, "pid")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		testkit.Await(func() bool { return store.Exists(file) })
		cancel()
	}()
	_, err := r.InWorkingTree(ctx)
	require.ErrorIs(t, err, context.Canceled)
	written, err := os.ReadFile(file)
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(written)))
	require.NoError(t, err)
	require.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
	require.False(t, Abandoned(r.dir))
}

func TestTheFilesThatACommandNames(t *testing.T) {
	c := Command{Words: []string{"sh", "-c", "./a.sh; pytest ../t.py::test_x /repo/my\\ file"}, Dir: "/repo/sub"}
	named := c.Names("/repo", []string{"a.sh", "sub/a.sh", "t.py", "my file", "other"})
	require.Equal(t, []string{"sub/a.sh", "t.py", "my file"}, named)
}
