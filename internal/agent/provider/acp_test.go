package provider

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent/acp"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const (
	acpBegun = `{"type":"session","session":"s","model":"m","resumable":true}`
	acpTool  = `{"type":"tool","text":"read a"}`
	acpEnded = `{"type":"end"}`
)

func acpLine(t *testing.T, event acp.Event) string {
	t.Helper()
	line, err := json.Marshal(event)
	require.NoError(t, err)
	return string(line)
}

func TestACPTranscript(t *testing.T) {
	got := conclude(
		t,
		anyAgent,
		clean,
		acpBegun,
		`{"type":"text","text":"early"}`,
		acpTool,
		`{"type":"result","outcome":"worked"}`,
		acpTool,
		`{"type":"result","outcome":"denied","text":"no"}`,
		`{"type":"alive"}`,
		`{"type":"text","text":"late"}`,
		`{"type":"usage","usage":{"inputTokens":9}}`,
		acpEnded,
	)
	require.Equal(t, Transcript{
		Session: "s", Thread: "s", Model: "m", Text: "late", Final: true,
		Tools: run.ToolUse{Calls: 2, Denied: 1}, ToolProblem: "no", Usage: &run.Usage{InputTokens: 9},
	}, got)

	require.Equal(t, run.CodeFailed, conclude(t, anyAgent, clean, acpBegun, `{"type":"text","text":"{}"}`).Code)
	require.Empty(
		t,
		conclude(t, anyAgent, clean, `{"type":"session","session":"s"}`, acpEnded).Session,
		"it cannot continue one",
	)
}

func TestACPConversationIsKeptAtALimitAndDroppedWhenItIsGone(t *testing.T) {
	before := Transcript{Session: "s"}
	got := conclude(
		t,
		anyAgent,
		clean,
		acpBegun,
		`{"type":"end","failure":{"status":429,"message":"-"}}`,
	).Continuing(before, clean)
	require.Equal(t, "s", got.Session)
	require.True(t, got.Unheard)
	got = conclude(
		t,
		anyAgent,
		clean,
		`{"type":"end","failure":{"code":"failed","message":"gone"}}`,
	).Continuing(before, clean)
	require.Empty(t, got.Session)
}

func TestACPErrorAtTheSupervisorsSignalIsNotTheAgents(t *testing.T) {
	got := conclude(
		t,
		anyAgent,
		proc.Exit{Ending: proc.TimedOut},
		acpBegun,
		`{"type":"end","failure":{"message":"Aborted"}}`,
	)
	require.Equal(t, run.CodeTimeout, got.Code)
}

func TestACPFailures(t *testing.T) {
	type class struct {
		code      run.ErrorCode
		throttled bool
	}
	for message, want := range map[string]class{
		`{"error":{"message":"-","code":401}}`:                        {code: run.CodeLogin},
		`Internal error: 401 {"type":"error"}`:                        {code: run.CodeLogin},
		"Internal error: invalid x-api-key":                           {code: run.CodeLogin},
		"Error: Model 'm' not found on provider (HTTP 404).":          {code: run.CodeUnknownModel},
		"Error: retried 5 times (51.07 seconds) Last error: 429 slow": {run.CodeUsageLimit, true},
		"Ran into this error: Rate limit exceeded":                    {run.CodeUsageLimit, true},
		"Quota exceeded for requests per minute":                      {run.CodeUsageLimit, true},
		"Internal error: 429 insufficient_quota":                      {code: run.CodeUsageLimit},
		`Please add more credits {"reason":"credits_exhausted"}`:      {code: run.CodeUsageLimit},
		"Internal error: 400 Your credit balance is too low":          {code: run.CodeUsageLimit},
		"Internal error: 503 The model is not available":              {code: run.CodeServer},
		"Internal error: Overloaded":                                  {code: run.CodeServer},
		"Internal error: 400 The prompt is too long":                  {code: run.CodeRejected},
		"Internal error: line 404 of a file is odd":                   {code: run.CodeFailed},
	} {
		got := conclude(
			t,
			anyAgent,
			clean,
			acpLine(t, acp.Event{Type: acp.EventEnd, Failure: &acp.Failure{Message: message}}),
		)
		require.Equal(t, want, class{got.Code, got.Throttled}, message)
	}
}

func TestACPErrorInPlaceOfAnAnswer(t *testing.T) {
	says := func(adapter Adapter, before, last string) run.ErrorCode {
		text, end := acp.Event{Type: acp.EventText, Text: before + last}, acp.Event{Type: acp.EventEnd, Text: last}
		return conclude(t, adapter, clean, acpBegun, acpLine(t, text), acpLine(t, end)).Code
	}
	require.Equal(t, run.CodeLogin, says(copilot, "Info: Retrying...", `Error: (HTTP 401) {"error":{}}`))
	require.Equal(t, run.CodeServer, says(goose, "", "Ran into this error: Server error"))
	require.Empty(t, says(copilot, `{"summary":"It prints `, `Error: (HTTP 401)"}`), "the words of an answer")
	require.Empty(t, says(anyAgent, "", "Error: (HTTP 401)"))
}

func invokeACP(t *testing.T, adapter Adapter, kind run.Kind, grant run.Grant, own run.Provider) (Invocation, acp.Plan) {
	t.Helper()
	own.Command = []string{"/agent"}
	r := Request{
		Key: run.CallKey{
			Kind: kind,
		},
		Grant:      grant,
		Provider:   own,
		Executable: "/synod",
		Shell:      proc.Environment{"HOME=" + t.TempDir()},
		Folder:     t.TempDir(),
		Checkout:   "/checkout",
		Scratch:    "/scratch",
		Elsewhere:  "/start",
		Libraries:  []run.Library{{Dir: "/library"}},
		ToolServer: []string{"/synod", "relay"},
	}
	invocation, err := adapter.Invoke(r)
	require.NoError(t, err)
	plan, err := store.ReadJSON[acp.Plan](filepath.Join(r.Folder, acpPlanFile))
	require.NoError(t, err)
	return invocation, plan
}

func TestACPRightsFollowTheCall(t *testing.T) {
	read, tool := []string{"/checkout", "/scratch", "/library"}, acp.Tool{Server: ToolServerName, Name: RunTool}
	for _, test := range []struct {
		kind  run.Kind
		grant run.Grant
		want  acp.Rights
	}{
		{run.KindGroup, run.GrantFull, acp.Rights{}},
		{run.KindVerify, run.GrantFull, acp.Rights{Read: read, Tool: tool}},
		{run.KindExecute, run.GrantRead, acp.Rights{Read: read, Tool: tool}},
		{run.KindExecute, run.GrantEdit, acp.Rights{Read: read, Write: read[:2], Tool: tool}},
		{run.KindExecute, run.GrantFull, acp.Rights{Read: read, Write: read[:2], All: true}},
	} {
		_, plan := invokeACP(t, anyAgent, test.kind, test.grant, run.Provider{})
		require.Equal(t, test.want, plan.Rights)
		require.Equal(t, test.want.Tool == tool, plan.ToolServer != nil)
	}
}

func TestACPAgentFromTheConfig(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	own := run.Provider{
		Args:    []string{"-x"},
		DirFlag: "-d",
		State:   []string{state},
		Guarded: []string{state + "/hooks"},
	}
	got, _ := invokeACP(t, anyAgent, run.KindVerify, run.GrantFull, own)
	require.Equal(t, strings.Fields("/agent -d /checkout -d /scratch -d /library -x"), got.Argv[3:])
	require.Equal(t, "/start", got.Dir)
	require.Equal(t, own.Guarded, got.Guarded)
	require.Equal(t, own.State, got.State)
	require.DirExists(t, state)
}

func TestACPPresetsKeepTheirShellFromAReader(t *testing.T) {
	line := func(adapter Adapter, kind run.Kind) string {
		invocation, plan := invokeACP(t, adapter, kind, run.GrantFull, run.Provider{})
		return strings.Join(append(invocation.Env, invocation.Argv...), " ") + " mode=" + plan.ReadOnlyMode + "."
	}
	require.Contains(t, line(copilot, run.KindVerify), "--available-tools view grep glob sandbox-run mode")
	require.Contains(t, line(copilot, run.KindGroup), "--available-tools none mode")
	require.NotContains(t, line(copilot, run.KindExecute), "--available-tools")
	require.Regexp(t, "--exclude-tools .*run_shell_command.* write_file", line(qwen, run.KindVerify))
	require.NotContains(t, line(qwen, run.KindExecute), "run_shell_command")
	require.Contains(t, line(goose, run.KindVerify), "GOOSE_MODE=approve")
	require.Contains(t, line(cursor, run.KindVerify), "mode=ask.")
	require.Contains(t, line(cursor, run.KindExecute), "mode=.")
	for _, name := range Presets {
		adapter, _ := Lookup(name)
		require.ErrorContains(t, adapter.Inspect(t.Context(), Installation{}).Unfit, "only where it is named")
	}
}
