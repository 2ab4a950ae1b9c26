package provider

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

// recorded is what a real CLI printed against a scripted model, less some fields. Its folder names the adapter.
func recorded(t *testing.T, name string) (Adapter, string) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	adapter, known := Lookup(filepath.Dir(name))
	require.True(t, known)
	return adapter, string(data)
}

func requireSetback(t *testing.T, want Setback, wait time.Duration, since time.Time, got Setback) {
	t.Helper()
	require.Equal(t, want.Code, got.Code)
	require.Equal(t, want.Throttled, got.Throttled)
	require.NotEmpty(t, got.Message)
	if wait == 0 {
		require.Zero(t, got.RetryAt)
		return
	}
	require.WithinDuration(t, since.Add(wait), got.RetryAt, 10*time.Second)
}

var (
	wantExhausted = Setback{Code: run.CodeUsageLimit}
	wantThrottled = Setback{Code: run.CodeUsageLimit, Throttled: true}
	wantOverload  = Setback{Code: run.CodeServer}
)

func TestACLIThatGivesUpSaysWhichSetbackItMet(t *testing.T) {
	for name, test := range map[string]struct {
		exit int
		want Setback
		wait time.Duration
	}{
		"gemini/503":                 {247, wantOverload, 0},
		"gemini/529":                 {17, wantOverload, 0},
		"gemini/no-capacity":         {173, wantOverload, 0},
		"gemini/rate-limit":          {173, wantThrottled, time.Second},
		"gemini/long-wait":           {173, wantExhausted, 2 * time.Hour},
		"gemini/daily-quota":         {173, wantExhausted, 0},
		"gemini/no-quota":            {173, wantExhausted, 0},
		"opencode/529":               {1, wantOverload, 0},
		"opencode/overloaded-midway": {1, wantOverload, 0},
		"opencode/cut":               {1, wantOverload, 0},
		"opencode/rate-limit":        {1, wantThrottled, time.Second},
		"opencode/no-credit":         {1, wantExhausted, 0},
		"opencode/402":               {1, wantExhausted, 0},
	} {
		t.Run(name, func(t *testing.T) {
			adapter, stream := recorded(t, name+".jsonl")
			got := conclude(t, adapter, proc.Exit{Ending: proc.Exited, Code: test.exit}, stream)
			met := Setback{got.Code, got.Message, got.RetryAt, got.Throttled}
			requireSetback(t, test.want, test.wait, time.Now(), met)
		})
	}
}

// lastWritten is the time of the last line of opencode's log. gemini's notices count from any time.
func lastWritten(t *testing.T, stderr string) time.Time {
	t.Helper()
	stamps := regexp.MustCompile(`timestamp=(\S+)`).FindAllStringSubmatch(stderr, -1)
	if stamps == nil {
		return time.Now()
	}
	written, err := time.Parse(time.RFC3339, stamps[len(stamps)-1][1])
	require.NoError(t, err)
	return written
}

func TestALongOrHopelessSleepIsNoticed(t *testing.T) {
	for name, test := range map[string]struct {
		want Setback
		wait time.Duration
	}{
		"gemini/quota":        {wantExhausted, 2 * time.Hour},
		"gemini/no-credit":    {wantExhausted, 0},
		"gemini/rate-limit":   {wantThrottled, 200 * time.Second},
		"opencode/long-wait":  {wantExhausted, 2 * time.Hour},
		"opencode/no-credit":  {wantExhausted, 0},
		"opencode/rate-limit": {wantThrottled, 5 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			adapter, stderr := recorded(t, name+".stderr")
			written := lastWritten(t, stderr)
			got, asleep := Asleep(adapter, stderr, written, written)
			require.True(t, asleep)
			requireSetback(t, test.want, test.wait, written, got)

			_, asleep = Asleep(adapter, stderr, written, written.Add(3*time.Hour))
			require.False(t, asleep, "a daemon that was away must not stop a CLI that has woken since")
		})
	}
}

func TestAShortSleepIsLeftToTheCLI(t *testing.T) {
	for _, name := range []string{"gemini/503", "gemini/recovered", "opencode/529"} {
		adapter, stderr := recorded(t, name+".stderr")
		written := lastWritten(t, stderr)
		_, asleep := Asleep(adapter, stderr, written, written)
		require.False(t, asleep, name)
	}
}

func TestGeminiIsAwakeOnceDataFollowsItsNotice(t *testing.T) {
	for _, name := range []string{"gemini/quota", "gemini/no-credit"} {
		adapter, stderr := recorded(t, name+".stderr")
		_, asleep := Asleep(adapter, stderr+"\n", time.Now(), time.Now())
		require.False(t, asleep, name)
	}
}

func TestToolCallsAreCounted(t *testing.T) {
	for name, test := range map[string]struct {
		tools   run.ToolUse
		problem string
	}{
		"gemini/reader":     {run.ToolUse{Calls: 14, Denied: 4, Failed: 2}, "MCP tool 'run' reported tool error"},
		"gemini/executor":   {run.ToolUse{Calls: 6, Denied: 4}, "Tool execution denied by policy"},
		"opencode/reader":   {run.ToolUse{Calls: 14, Denied: 3, Failed: 3}, "broken: not found"},
		"opencode/executor": {run.ToolUse{Calls: 6, Denied: 3}, "it may not use write /lab/lib@v1/x"},
	} {
		adapter, stream := recorded(t, name+".jsonl")
		got := conclude(t, adapter, clean, stream)
		require.Empty(t, got.Code, name)
		require.Equal(t, "ok", strings.TrimSpace(got.Text), name)
		require.Equal(t, test.tools, got.Tools, name)
		require.Contains(t, got.ToolProblem, test.problem, name)
	}
}
