package tools

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/workspace"
)

// The test binary plays synod's hidden commands.
func TestMain(m *testing.M) {
	var err error
	switch command := os.Args[min(1, len(os.Args)-1)]; command {
	case proc.SuperviseCommand:
		err = proc.Supervise(proc.Folder(os.Args[2]))
	case proc.RelayCommand:
		err = proc.Relay(os.Args[2], os.Stdin, os.Stdout)
	case ServeCommand:
		runner, _ := Load(os.Args[2]) // an empty runner fails every command
		err = Serve(context.Background(), runner, &sdk.StdioTransport{})
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		os.Exit(1)
	}
}

// newRunner has no sandbox, which the tests of package proc cover.
func newRunner(t *testing.T) (Runner, workspace.Checkout) {
	t.Helper()
	repository := t.TempDir()
	script := "git init -q; echo one > a; git add a; git -c user.name=test -c user.email=test@example.com commit -qm base; git rev-parse HEAD"
	setUp := exec.CommandContext(t.Context(), "sh", "-ec", script)
	setUp.Dir, setUp.Env = repository, []string{"PATH=" + os.Getenv("PATH")}
	commit, err := setUp.Output()
	require.NoError(t, err)
	source, err := workspace.Discover(t.Context(), repository)
	require.NoError(t, err)
	checkout := source.Checkout(t.TempDir())
	require.NoError(t, checkout.Prepare(t.Context(), strings.TrimSpace(string(commit)), ""))
	self, err := os.Executable()
	require.NoError(t, err)
	job := proc.Job{Argv: []string{"/bin/sh", "-c", "exec 2>&1\n"}, Dir: checkout.Work(), Set: setUp.Env}
	return Runner{Dir: t.TempDir(), Executable: self, Job: job, Repository: source.Repository, Checkout: checkout.Dir()}, checkout
}

func TestWhatACommandReturns(t *testing.T) {
	t.Parallel()
	runner, _ := newRunner(t)
	for _, test := range [][2]string{
		{"cat a; echo oops >&2; exit 3", "one\noops\n[exit code 3]"},
		{"echo two > a; echo new > b; cat a", "two\n[exit code 0]\n[Its changes to tracked files have been undone: a]"},
		{"cat a b", "one\nnew\n[exit code 0]"},
		{`printf '\377'`, "\ufffd\n[exit code 0]"},
	} {
		result, err := runner.Run(t.Context(), test[0], time.Minute)
		require.NoError(t, err)
		require.Equal(t, test[1], result.String())
	}

	result, err := runner.Run(t.Context(), "seq 100000", time.Minute)
	require.NoError(t, err)
	require.Regexp(t, `(?s)^1\n2\n.*\[564319 bytes are left out here.*\n100000\n$`, result.Output)

	result, err = runner.Run(t.Context(), "sleep 600", time.Millisecond)
	require.NoError(t, err)
	require.Contains(t, result.String(), "[The command was stopped, because it did not finish within 1ms.")
}

func TestACommandDoesNotCoverUpTheAgentsOwnChange(t *testing.T) {
	t.Parallel()
	runner, checkout := newRunner(t)
	_, err := runner.Offer("unused")
	require.NoError(t, err)
	_, err = runner.Run(t.Context(), "echo two > a", time.Minute)
	require.NoError(t, err)

	require.NoError(t, os.WriteFile(filepath.Join(checkout.Work(), "a"), []byte("fixed\n"), 0o600))
	_, err = runner.Run(t.Context(), "git status", time.Minute)
	require.ErrorContains(t, err, "you have changed a without this tool")
	require.Equal(t, []string{"echo two > a"}, Commands(runner.Dir))
	audit, err := checkout.CheckWrites(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, audit.Violations)
}

func TestACommandThatCouldNotStartIsAnError(t *testing.T) {
	t.Parallel()
	runner, _ := newRunner(t)
	runner.Job.Argv = []string{"/bin/sh", "-c", "echo 'bwrap: no namespaces' >&2; exit 1\n"}
	_, err := runner.Run(t.Context(), "true", time.Minute)
	require.EqualError(t, err, "bwrap: no namespaces")
}

func TestAnAgentThatEndsDuringACommandIsNotBlamedForIt(t *testing.T) {
	t.Parallel()
	runner, checkout := newRunner(t)
	// The path is longer than a socket's address can be.
	socket := filepath.Join(t.TempDir(), strings.Repeat("long", 40), "socket")
	service, err := runner.Offer(socket)
	require.NoError(t, err)
	agent := proc.Folder(t.TempDir())
	require.NoError(t, store.WriteJSON(filepath.Join(string(agent), "env"), runner.Job.Set))
	require.NoError(t, agent.Define(proc.Job{
		Argv: []string{"/bin/sh", "-c", "sleep 600"}, Dir: "/", EnvFile: filepath.Join(string(agent), "env"), Service: service,
		Ephemeral: []string{socket}, Limits: run.Limits{Timeout: time.Minute},
	}))
	require.NoError(t, agent.Launch(t.Context(), runner.Executable))

	relay := &sdk.CommandTransport{Command: exec.CommandContext(t.Context(), runner.Executable, proc.RelayCommand, socket)}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), relay, nil)
	require.NoError(t, err)
	go func() { // the call fails when the server is ended
		_, _ = session.CallTool(t.Context(), &sdk.CallToolParams{Name: provider.RunTool, Arguments: runInput{Command: "rm a; sleep 600"}})
	}()
	require.True(t, testkit.Await(func() bool { return !store.Exists(filepath.Join(checkout.Work(), "a")) }))
	require.FileExists(t, service.Busy)
	require.NoError(t, agent.Stop())
	_, err = agent.Wait(t.Context(), runner.Executable, func() {})
	require.NoError(t, err)
	require.NoFileExists(t, socket)

	require.NoError(t, Settle(t.Context(), runner.Dir))
	audit, err := checkout.CheckWrites(t.Context())
	require.NoError(t, err)
	require.Empty(t, audit.Violations)
}
