package stophook

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/client/clienttest"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// conversation is claude in a real repository. No daemon can start there, so a stop that runs the checks says so.
type conversation struct {
	client.Client
	t *testing.T
}

const noDaemon = "Nothing was checked: .*no-synod"

func newConversation(t *testing.T, projectConfig string) conversation {
	t.Helper()
	c := conversation{clienttest.New(t), t}
	c.write(config.ProjectPath(config.File), projectConfig)
	_, err := config.Trust(c.Home, config.Project{Root: c.Dir})
	require.NoError(t, err)
	return c
}

func (c conversation) write(name, content string) {
	require.NoError(c.t, store.Write(filepath.Join(c.Dir, name), []byte(content)))
}

// send returns what the user is told of an event, after which the agent must be free to stop.
func (c conversation) send(event string) string {
	c.t.Helper()
	in, err := json.Marshal(input{Event: event, Session: "s", Dir: c.Dir})
	require.NoError(c.t, err)
	reply := Answer(c.t.Context(), c.Client, "claude", strings.NewReader(string(in)))
	require.Equal(c.t, Reply{ForUser: reply.ForUser}, reply)
	return reply.ForUser
}

func (c conversation) prompt() { require.Empty(c.t, c.send("UserPromptSubmit")) }

func (c conversation) stop() string { return c.send("Stop") }

func TestOnlyATurnThatChangesFilesIsChecked(t *testing.T) {
	c := newConversation(t, `checks.test = "false"`)
	objects := filepath.Join(c.Dir, ".git", "objects", "*", "*")
	before, _ := filepath.Glob(objects)
	c.prompt()
	require.Empty(t, c.stop())
	after, _ := filepath.Glob(objects)
	require.Equal(t, before, after, "a question leaves nothing in the repository")

	c.write("by-the-user", "between two turns")
	c.prompt()
	require.Empty(t, c.stop())

	c.prompt()
	c.write("untracked", "by the agent")
	require.Regexp(t, noDaemon, c.stop())
	c.prompt()
	require.Empty(t, c.stop())
}

func TestTheChangesOfAnInterruptedTurnCountForTheNext(t *testing.T) {
	c := newConversation(t, `checks.test = "false"`)
	c.prompt()
	c.write("api/a.go", "half done")
	c.prompt()
	require.Regexp(t, noDaemon, c.stop())
}

func TestAnAgentThatLeavesTheProjectIsStillHeldToIt(t *testing.T) {
	c := newConversation(t, `checks.test = "false"`)
	c.prompt()
	c.write("api/a.go", "changed")
	c.Dir = t.TempDir()
	require.Regexp(t, noDaemon, c.stop())
}

func TestTheUserHearsOnceWhyThereAreNoChecks(t *testing.T) {
	outside := newConversation(t, "")
	outside.Dir = t.TempDir()
	edited := newConversation(t, `checks.test = "false"`)
	edited.write(config.ProjectPath(config.File), `checks.test = "true"`)
	usersOwn := conversation{clienttest.New(t), t}
	require.NoError(t, store.Write(usersOwn.Home.ConfigFile, []byte(`checks.test = "make test"`)))
	for _, each := range []struct {
		conversation
		want string
	}{
		{outside, "not in a git repository"},
		{newConversation(t, ""), "no check is configured.*synod init"},
		{edited, "is not trusted.*synod trust"},
		{usersOwn, "is not trusted.*synod trust"},
	} {
		each.prompt()
		each.write("a", "1")
		require.Regexp(t, "^synod: Nothing was checked: .*"+each.want, each.stop())
		each.prompt()
		each.write("a", "2")
		require.Empty(t, each.stop())
		require.NoDirExists(t, each.Home.Path("runs"))
	}
}

func TestAFailureOfSynodsLetsTheAgentGo(t *testing.T) {
	c := newConversation(t, `checks.test = "false"`)
	c.write(config.ProjectPath(config.File), "checks = [")
	c.prompt()
	require.Regexp(t, `Nothing was checked: \.synod/config\.toml:1.*Next: correct that line`, c.stop())

	c = newConversation(t, "checks.test = 'false'\nstop_hook.timeout = '1ns'")
	require.Regexp(t, `Nothing was checked: the hook's time limit.*stop_hook\.timeout`, c.stop())

	c = newConversation(t, `checks.test = "false"`)
	require.NoError(t, os.WriteFile(c.Home.Path(stateDir), nil, store.FileMode))
	c.prompt()
	require.Regexp(t, "Nothing was checked: .*not a directory", c.stop())
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("a bug") }

func TestBadInputLetsTheAgentGo(t *testing.T) {
	inputs := []io.Reader{panickingReader{}}
	for _, in := range []string{
		"", "nonsense", "null", "[]", `{"hook_event_name": "Stop"`, `{"hook_event_name": "Stop", "cwd": "/"}`,
		`{"hook_event_name": "Stop", "session_id": "s", "cwd": "relative"}`,
		`{"hook_event_name": "\u001b[31m", "session_id": "s", "cwd": "/"}`,
	} {
		inputs = append(inputs, strings.NewReader(in))
	}
	for _, in := range inputs {
		reply := Answer(t.Context(), client.Client{Home: store.At(t.TempDir())}, "claude", in)
		require.Empty(t, reply.Decision)
		require.Regexp(t, "^synod: Nothing was checked: the hook[ -~]+$", reply.ForUser)
	}
}

func TestTheHookDoesNothingInSynodsOwnAgents(t *testing.T) {
	marked := newConversation(t, `checks.test = "false"`)
	marked.Shell = marked.Shell.With(scratchVariable + "=/scratch")
	inCheckout := newConversation(t, `checks.test = "false"`)
	inCheckout.Dir = inCheckout.Home.Path("repos", "key", "checkout")
	for _, c := range []conversation{marked, inCheckout} {
		c.prompt()
		require.Empty(t, c.stop())
		require.NoDirExists(t, c.Home.Path(stateDir))
	}
}

func TestOnlyAFailedCheckCountsAgainstTheAgent(t *testing.T) {
	failed := []run.Receipt{{Check: "lint"}, {Check: "test", ExitCode: 1}}
	checked, err := resultOf(&record.Record{State: run.Done, Gate: run.GateFailed, Baseline: failed})
	require.NoError(t, err)
	require.Equal(t, failed[1:], checked.failed)

	for _, r := range []record.Record{
		{State: run.Done, Gate: run.GateFailed}, // the set-up failed
		{State: run.Done, Gate: run.GateUndecided},
		{State: run.Cancelled, Gate: run.GateFailed, Baseline: failed},
		{State: run.Paused, Gate: run.GatePassed},
	} {
		_, err := resultOf(&r)
		require.ErrorContains(t, err, "has no result")
	}
}
