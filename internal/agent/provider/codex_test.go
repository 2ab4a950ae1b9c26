package provider

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

func TestCodexCountsAFailedCommandUntilOneHasWorked(t *testing.T) {
	const (
		failed = `{"type":"item.completed","item":{"type":"command_execution","status":"failed","exit_code":1,"aggregated_output":"bwrap: no\n"}}`
		worked = `{"type":"item.completed","item":{"type":"command_execution","status":"completed","exit_code":0}}`
		broken = `{"type":"item.completed","item":{"type":"mcp_tool_call","status":"failed","error":{"message":"closed"}}}`
	)
	got := conclude(t, codex{}, clean, failed, failed)
	require.True(t, got.Tools.Blind())
	require.Equal(t, "bwrap: no", got.ToolProblem)

	got = conclude(t, codex{}, clean, worked, failed, broken)
	require.Equal(t, run.ToolUse{Calls: 3, Failed: 1}, got.Tools)
	require.Equal(t, "closed", got.ToolProblem)
}

func TestCodexTellsARateLimitFromAnExhaustedQuota(t *testing.T) {
	for message, throttled := range map[string]bool{
		"exceeded retry limit, last status: 429 Too Many Requests":            true,
		"stream disconnected before completion: Rate limit reached for gpt-5": true,
		"You’ve hit your usage limit. Try again later.":                       false,
		"Your workspace is out of credits. Add credits to continue.":          false,
		"You hit your spend cap set in your workspace.":                       false,
		"Quota exceeded. Check your plan and billing details.":                false,
	} {
		got := conclude(t, codex{}, clean, fmt.Sprintf(`{"type":"turn.failed","error":{"message":%q}}`, message))
		require.Equal(t, run.CodeUsageLimit, got.Code, message)
		require.Equal(t, throttled, got.Throttled, message)
	}
}

func TestCodexsProgressLogIsNoReasonForAFailure(t *testing.T) {
	transcript := conclude(t, codex{}, clean)
	transcript.Code, transcript.Message = "", ""
	stderr := "going_message: app-server event: x\nError: no space left\n2030-01-01T00:00:00Z TRACE codex_app_server::outgoing_message: app-server event: y\n"
	require.Equal(t, "exit status 1: Error: no space left", Conclude(transcript, proc.Exit{Ending: proc.Exited, Code: 1}, stderr).Message)
}

func TestCodexAlwaysHasOneSandbox(t *testing.T) {
	for _, test := range []struct {
		kind                 run.Kind
		grant                run.Grant
		confined             bool
		mode                 string
		ownSandbox, ownShell bool
	}{
		{run.KindInitial, run.GrantFull, true, "read-only", false, false},
		{run.KindInitial, run.GrantFull, false, "read-only", true, true},
		{run.KindExecute, run.GrantFull, true, "danger-full-access", false, true},
		{run.KindExecute, run.GrantFull, false, "workspace-write", true, true},
		{run.KindExecute, run.GrantEdit, true, "read-only", true, true},
	} {
		request := requestFor(t, test.kind)
		request.Grant, request.Confined = test.grant, test.confined
		if test.confined && test.kind == run.KindInitial {
			request.ToolServer = []string{"synod", "relay"}
		}
		invocation, err := codex{}.Invoke(request)
		require.NoError(t, err)
		require.Equal(t, test.mode, valueOf(invocation.Argv, "-s"), test)
		require.Equal(t, test.ownSandbox, invocation.OwnSandbox, test)
		require.Equal(t, test.ownShell, slices.Contains(invocation.Argv, "features.shell_tool=true"), test)
	}
}
