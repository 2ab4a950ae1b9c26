package provider

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

func conclude(t *testing.T, adapter Adapter, exit proc.Exit, lines ...string) Transcript {
	t.Helper()
	transcript, err := adapter.Read(strings.NewReader(strings.Join(lines, "\n")), exit)
	require.NoError(t, err)
	return Conclude(transcript, exit, "")
}

func says(text string) string {
	return `{"type":"assistant","session_id":"s","message":{"content":[{"type":"text","text":"` + text + `"}]}}`
}

const (
	claudeTool = `{"type":"assistant","session_id":"s","message":{"content":[{"type":"tool_use","name":"Read","input":{}}]}}`
	claudeEnd  = `{"type":"result","result":""}`
)

var clean = proc.Exit{Ending: proc.Exited}

func TestTheTextAfterTheLastToolCallIsTheAnswer(t *testing.T) {
	long := strings.Repeat("x", 5<<20)
	got := conclude(t, claude{}, clean, "a warning", says("Let me look."), claudeTool, `{"type":"user","message":{"content":"`+long+`"}}`,
		`{"type":"novel"}`, says("We hit a rate limit: 401."), says(long), claudeEnd)
	require.Equal(t, Transcript{Session: "s", Thread: "s", Final: true, Text: "We hit a rate limit: 401.\n" + long}, got)

	got = conclude(t, codex{}, clean, `{"type":"thread.started","thread_id":"t"}`,
		`{"type":"item.completed","item":{"type":"agent_message","text":"early"}}`, `{"type":"item.completed","item":{"type":"command_execution"}}`,
		`{"type":"error","message":"Reconnecting... 1/5 (unexpected status 401)"}`,
		`{"type":"item.completed","item":{"type":"agent_message","text":"late"}}`, `{"type":"turn.completed"}`)
	require.Equal(t, Transcript{Session: "t", Thread: "t", Final: true, Text: "late\n", Tools: run.ToolUse{Calls: 1}}, got)
}

func TestSuccessNeedsTheClosingEventAndACleanExit(t *testing.T) {
	for _, test := range []struct {
		last string
		exit proc.Exit
		want run.ErrorCode
	}{
		{"", clean, run.CodeFailed},
		{claudeEnd, proc.Exit{Ending: proc.Exited, Code: 1}, run.CodeFailed},
		{`{"type":"result","subtype":"success","is_error":true,"api_error_status":529}`, clean, run.CodeServer},
		{`{"type":"result","is_error":true,"api_error_status":400}`, clean, run.CodeRejected},
		{"", proc.Exit{Ending: proc.Lost}, run.CodeLost},
		{"", proc.Exit{Ending: proc.Stalled}, run.CodeStalled},
		{claudeEnd, proc.Exit{Ending: proc.Lost}, ""},
		{claudeEnd, proc.Exit{Ending: proc.Stopped}, ""},
	} {
		require.Equal(t, test.want, conclude(t, claude{}, test.exit, says("x"), test.last).Code, "%+v", test)
	}
}

func TestCodexFailures(t *testing.T) {
	for message, want := range map[string]run.ErrorCode{
		"unexpected status 401 Unauthorized: no":            run.CodeLogin,
		"unexpected status 529 <unknown>":                   run.CodeServer,
		"exceeded retry limit, last status: 429 Too Many":   run.CodeUsageLimit,
		"Quota exceeded. Check your plan.":                  run.CodeUsageLimit,
		"stream disconnected before completion: connection": run.CodeServer,
		"something new": run.CodeFailed,
	} {
		require.Equal(t, want, codexFailure(message), message)
	}
	now := time.Date(2030, 3, 4, 8, 0, 0, 0, time.FixedZone("", 3600))
	require.Equal(t, time.Date(2030, 3, 4, 20, 19, 0, 0, time.UTC), codexReset("try again at 9:18 PM.", now))
	require.Equal(t, time.Date(2030, 4, 1, 7, 6, 0, 0, time.UTC), codexReset("try again at Apr 1st, 2030 8:05 AM.", now))
	require.Zero(t, codexReset("try again later.", now))
}

func TestAConversationOutlastsALimitButNotAFailedResume(t *testing.T) {
	before, exit := Transcript{Session: "s"}, proc.Exit{Ending: proc.Exited, Code: 1}
	require.Equal(t, "s", Transcript{Code: run.CodeUsageLimit}.Continuing(before, exit).Session)
	require.Equal(t, "s", Transcript{}.Continuing(before, proc.Exit{Ending: proc.Lost}).Session)
	require.Empty(t, Transcript{Code: run.CodeFailed}.Continuing(before, exit).Session)
}

// These events follow the CLI's documentation; none was recorded.
func TestAntigravity(t *testing.T) {
	const begun = `{"event":"init","conversation_id":"c"}` + "\n" + `{"event":"step_update","step_update":{"tool_name":"view_file"}}`
	got := conclude(t, antigravity{}, clean, begun,
		`{"event":"result","result":{"status":"SUCCESS","response":"x","structured_output":{"summary":"-"},"usage":{"input_tokens":9,"output_tokens":2,"thinking_tokens":1}}}`)
	usage := &run.Usage{InputTokens: 9, OutputTokens: 3}
	require.Equal(t, Transcript{Session: "c", Thread: "c", Final: true, Text: `{"summary":"-"}`, Usage: usage, Total: usage}, got)

	got = conclude(t, antigravity{}, clean, begun, `{"event":"result","result":{"status":"ERROR","error":"Individual quota reached. Resets in 132h"}}`)
	require.Equal(t, run.CodeUsageLimit, got.Code)
	require.WithinDuration(t, time.Now().Add(132*time.Hour), got.RetryAt, time.Hour)
	require.Equal(t, run.CodeFailed, conclude(t, antigravity{}, clean, begun).Code)
}
