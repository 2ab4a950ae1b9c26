package provider

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

func claudeCall(id, tool string, failed bool, said string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":%[1]q,"name":%[2]q}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%[1]q,"is_error":%[3]t,"content":%[4]q}]}}`, id, tool, failed, said)
}

func TestClaudeCountsItsToolCalls(t *testing.T) {
	got := conclude(t, claude{}, clean,
		claudeCall("1", "Read", false, "package calc"),
		claudeCall("2", "Bash", true, "Exit code 1\nFAIL"),
		`{"type":"system","subtype":"permission_denied","tool_use_id":"3"}`,
		claudeCall("3", "Bash", true, "Permission to use Bash has been denied. IMPORTANT: advice"),
		claudeCall("4", "Write", true, "<tool_use_error>Error: No such tool available: Write.</tool_use_error>"),
		claudeCall("5", "Read", true, "File does not exist."),
		claudeCall("6", claudeAnswerTool, false, "ok"), claudeEnd)
	require.Equal(t, run.ToolUse{Calls: 5, Denied: 2, Failed: 1}, got.Tools)
	require.Equal(t, "Permission to use Bash has been denied.", got.ToolProblem)
}

func TestClaudeTellsARateLimitFromAnExhaustedQuota(t *testing.T) {
	for events, throttled := range map[string]bool{
		`{"type":"assistant","error":"rate_limit"}` + "\n" + `{"type":"result","is_error":true}`:                                   true,
		`{"type":"assistant","error":"rate_limit"}` + "\n" + `{"type":"result","is_error":true,"api_error":"usage_limit_reached"}`: false,
		`{"type":"assistant","error":"billing_error"}` + "\n" + `{"type":"result","is_error":true}`:                                false,
		`{"type":"result","is_error":true,"api_error_status":400,"result":"You have reached your specified API usage limits."}`:    false,
	} {
		got := conclude(t, claude{}, clean, events)
		require.Equal(t, run.CodeUsageLimit, got.Code, events)
		require.Equal(t, throttled, got.Throttled, events)
	}
}

func requestFor(t *testing.T, kind run.Kind) Request {
	t.Helper()
	return Request{
		Key: run.CallKey{Kind: kind}, Grant: run.GrantFull, Folder: t.TempDir(), Shell: proc.Environment{"HOME=" + t.TempDir()},
		Provider: run.Provider{Command: []string{"agent"}},
	}
}

func valueOf(argv []string, flag string) string { return argv[slices.Index(argv, flag)+1] }

func TestAClaudeReaderHasNoShellBesideSynodsTool(t *testing.T) {
	request := requestFor(t, run.KindInitial)
	request.ToolServer, request.Libraries = []string{"synod", "relay"}, []run.Library{{Dir: "/go (old)/src"}}
	invocation, err := claude{}.Invoke(request)
	require.NoError(t, err)
	require.Equal(t, "Read,Grep,Glob", valueOf(invocation.Argv, "--tools"))
	require.Equal(t, claudeRunTool, valueOf(invocation.Argv, "--allowedTools"))
	require.JSONEq(t, `{"disableAllHooks":true,"permissions":{"allow":["Read(//go \\(old\\)/src/**)"]}}`, valueOf(invocation.Argv, "--settings"))
}

func TestClaudeKeepsTheUsersSettingsExceptThoseThatChangeItsTools(t *testing.T) {
	for rules, want := range map[string]string{
		`{"deny":["Read(./.env)","WebFetch"],"allow":["Read"]}`: "",
		`{"deny":["Read(./.env)","Read"]}`:                      `{"deny":["Read(./.env)"]}`,
		`{"ask":["Bash(*)","Bash(git push:*)"]}`:                `{"ask":["Bash(git push:*)"]}`,
		`{"deny":["mcp__*"]}`:                                   `{}`,
		`{"allow":["Bash(npm test)"]}`:                          `{}`,
	} {
		request := requestFor(t, run.KindInitial)
		own := "\ufeff" + `{"model":"opus","permissions":` + rules + "}\r\n"
		require.NoError(t, store.Write(filepath.Join(request.Shell.Get("HOME"), ".claude", "settings.json"), []byte(own)))
		invocation, err := claude{}.Invoke(request)
		require.NoError(t, err)
		if want == "" {
			require.Equal(t, "user", valueOf(invocation.Argv, "--setting-sources"), rules)
			require.True(t, json.Valid([]byte(valueOf(invocation.Argv, "--settings"))))
			continue
		}
		require.Empty(t, valueOf(invocation.Argv, "--setting-sources"), rules)
		require.Equal(t, []string{valueOf(invocation.Argv, "--settings")}, invocation.Ephemeral)
		copied, err := os.ReadFile(invocation.Ephemeral[0])
		require.NoError(t, err)
		require.JSONEq(t, `{"model":"opus","disableAllHooks":true,"permissions":`+want+"}", string(copied))
	}
}
