package acp

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

var runTool = Tool{Server: "sandbox", Name: "run"}

func announce(fields string) string {
	return `update {"sessionUpdate":"tool_call","toolCallId":"1",` + fields + `}`
}

func ask(fields string) string { return `ask {"toolCallId":"1",` + fields + `}` }

func ended(status, more string) string {
	return `update {"sessionUpdate":"tool_call_update","toolCallId":"1","status":"` + status + `"` + more + `}`
}

// The shapes are those that the named agents send.
func TestWhatEachRoleIsAllowed(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	checkout, library, private := t.TempDir(), t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(private, filepath.Join(checkout, "link")))
	require.NoError(t, os.Symlink(filepath.Join(private, "new"), filepath.Join(checkout, "dangling")))
	at := func(kind, path string) string { return `"kind":"` + kind + `","locations":[{"path":"` + path + `"}]` }
	goose := func(name string) string {
		return `"title":"x","_meta":{"goose":{"toolCall":{"toolName":"` + name + `"}}}`
	}

	// A role may do what those before it may.
	const none, reader, editor, executor, nobody = 0, 1, 2, 3, 4
	read := []string{checkout, library}
	roles := []Rights{
		{},
		{Read: read, Tool: runTool},
		{Read: read, Write: read[:1], Tool: runTool},
		{Read: read, All: true},
	}
	for name, test := range map[string]struct {
		least int
		steps []string
	}{
		"read the checkout":     {reader, []string{ask(at("read", checkout+"/a"))}},
		"search a library":      {reader, []string{ask(at("search", library))}},
		"read elsewhere":        {executor, []string{ask(at("read", private+"/a"))}},
		"read through a link":   {executor, []string{ask(at("read", checkout+"/link/a"))}},
		"read a link's parent":  {executor, []string{ask(at("read", checkout+"/link/../a"))}},
		"read the home":         {executor, []string{ask(at("read", "~/a"))}},
		"write a new folder":    {editor, []string{ask(at("edit", checkout+"/new/a"))}},
		"write a library":       {executor, []string{ask(at("edit", library+"/a"))}},
		"write a dangling link": {executor, []string{ask(at("edit", checkout+"/dangling"))}},
		"fetch":                 {executor, []string{ask(`"kind":"fetch"`)}},
		"switch the mode":       {nobody, []string{ask(`"kind":"switch_mode"`)}},
		"an unknown tool":       {executor, []string{announce(`"title":"other_run"`), ask(`"kind":"other"`)}},
		"gemini's run tool": {
			reader, []string{`ask {"toolCallId":"mcp_sandbox_run__1","title":"ls","kind":"other"}`},
		},
		"gemini's other MCP tool": {
			executor, []string{`ask {"toolCallId":"mcp_a_b__1","title":"sandbox_run","kind":"other"}`},
		},
		"opencode's run tool": {
			reader, []string{announce(`"title":"sandbox_run","kind":"other"`), ask(`"kind":"other"`)},
		},
		"opencode's folder": {
			reader, []string{announce(`"title":"read","kind":"read"`), ask(at("other", library))},
		},
		"qwen's run tool": {reader, []string{ask(`"title":"{}","_meta":{"toolName":"mcp__sandbox__run"}`)}},
		"copilot's run tool": {
			reader, []string{announce(`"title":"sandbox-run","kind":"execute"`), ask(`"title":"run","kind":"other"`)},
		},
		"copilot's shell": {
			executor, []string{announce(`"title":"sandbox-run","kind":"execute"`), ask(`"kind":"execute"`)},
		},
		"copilot's path to write": {
			editor, []string{announce(`"title":"x","kind":"edit"`), ask(at("read", checkout+"/a"))},
		},
		"goose's run tool": {reader, []string{announce(goose("sandbox__run")), ask(`"kind":"other"`)}},
		"goose's read": {
			reader, []string{announce(goose("read")), ask(`"rawInput":{"path":"` + library + `"}`)},
		},
		"goose's write": {
			editor, []string{announce(goose("write")), ask(`"rawInput":{"path":"` + checkout + `/a"}`)},
		},
		"goose's shell": {executor, []string{announce(goose("shell")), ask(`"kind":"other"`)}},
	} {
		for role := none; role < nobody; role++ {
			r := talk(t, Plan{Rights: roles[role]}, append(test.steps, "say {}")...)
			want := map[bool]string{true: "yes", false: "no"}[role >= test.least]
			require.Equal(
				t,
				want,
				regexp.MustCompile(`"optionId":"(\w+)"`).FindStringSubmatch(r.heard)[1],
				"%s, role %d",
				name,
				role,
			)
		}
	}
}

func TestNoLastingChoiceIsMade(t *testing.T) {
	t.Parallel()
	lasting := []sdk.PermissionOption{
		{Kind: sdk.PermissionOptionKindAllowAlways},
		{Kind: sdk.PermissionOptionKindRejectAlways},
	}
	for _, allow := range []bool{true, false} {
		outcome, allowed := answer(lasting, allow)
		require.NotNil(t, outcome.Cancelled)
		require.False(t, allowed)
	}
}

func TestEachToolCallIsCountedOnce(t *testing.T) {
	t.Parallel()
	r := talk(
		t,
		Plan{Rights: Rights{Read: []string{"/src"}, Tool: runTool}},
		announce(
			`"title":"read","kind":"read","rawInput":"odd"`,
		),
		ended("in_progress", `,"locations":[{"path":"/src/a"}]`),
		ended("completed", ""),
		announce(
			`"title":"read","kind":"read"`,
		),
		ended("failed", `,"content":[{"type":"content","content":{"text":"No such file."}}]`),
		announce(`"title":"write","kind":"edit"`),
		ask(`"kind":"edit"`),
		ended("failed", ""),
		announce(`"title":"todowrite"`),
		ended("completed", ""),
		announce(`"title":"sandbox_run"`),
		ended("failed", `,"rawOutput":{"exitCode":1}`),
		"say {}",
	)
	require.Equal(t, []Outcome{Worked, Failed, Denied, Worked}, r.outcomes())
	require.Equal(t, "read /src/a", r.of(EventTool)[0].Text)
	require.Equal(t, "No such file.", r.of(EventResult)[1].Text)
}

func TestAnAgentThatStopsAtARefusalIsToldToGoOn(t *testing.T) {
	t.Parallel()
	refused := []string{ask(`"kind":"edit"`), "say Cancelled by the user.", `end {"stopReason":"end_turn"}`}
	r := talk(t, Plan{}, append(refused, "say {}")...)
	require.Nil(t, r.failure(t))
	require.Equal(t, 1, strings.Count(r.heard, reminder))
	require.True(t, strings.HasSuffix(r.text(), "{}"))

	r = talk(t, Plan{}, strings.Repeat(strings.Join(refused, "\n")+"\n", 9))
	require.Equal(t, maxReminders, strings.Count(r.heard, reminder))
	require.NotContains(t, talk(t, Plan{}, refused[0], "say {}").heard, reminder)
}

func TestAReadersOwnShellEndsTheCall(t *testing.T) {
	t.Parallel()
	script := []string{
		announce(`"title":"bash","kind":"execute","rawInput":{"command":"make"}`),
		ended("completed", ""),
		"say {}",
	}
	failure := talk(t, Plan{Rights: Rights{Read: []string{"/"}}}, script...).failure(t)
	require.Equal(t, run.CodeRejected, failure.Code)
	require.Contains(t, failure.Message, "without asking, which this role may not: bash make")
	require.Nil(t, talk(t, Plan{Rights: Rights{All: true}}, script...).failure(t))

	script[1] = ended("failed", `,"rawOutput":{"message":"FAIL: TestX. Exit code 1"}`)
	require.Equal(t, run.CodeRejected, talk(t, Plan{}, script...).failure(t).Code)
}

func TestAToolCallThatNeverEndsHasFailed(t *testing.T) {
	t.Parallel()
	r := talk(t, Plan{}, announce(`"title":"read","kind":"read"`), "say {}")
	require.Equal(t, []Outcome{Failed}, r.outcomes())
	require.Equal(t, "{}", r.text())
}
