package acp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testkit/acpagent"
)

func TestMain(m *testing.M) {
	acpagent.PlayIfAsked()
	m.Run()
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it waits for the bridge's real timers, streams megabytes or starts many agents")
	}
}

// result is one call through the bridge. heard is the agent's log of what it was sent.
type result struct {
	events []Event
	heard  string
	err    error
}

func talk(t *testing.T, plan Plan, script ...string) result {
	t.Helper()
	return talkIn(t.Context(), t, plan, script...)
}

func talkIn(ctx context.Context, t *testing.T, plan Plan, script ...string) result {
	t.Helper()
	plan.Dir = t.TempDir()
	file := filepath.Join(plan.Dir, "script")
	require.NoError(t, os.WriteFile(file, []byte(strings.Join(script, "\n")), 0o600))
	stderr, err := os.Create(filepath.Join(plan.Dir, "stderr"))
	require.NoError(t, err)
	defer stderr.Close()
	self, err := os.Executable()
	require.NoError(t, err)

	var out bytes.Buffer
	r := result{
		err: Run(ctx, plan, []string{self, acpagent.Flag, file}, Streams{strings.NewReader("The task."), &out, stderr}),
	}
	for line := range bytes.Lines(out.Bytes()) {
		var event Event
		require.NoError(t, json.Unmarshal(line, &event))
		r.events = append(r.events, event)
	}
	heard, err := os.ReadFile(stderr.Name())
	require.NoError(t, err)
	r.heard = string(heard)
	pid, err := strconv.Atoi(regexp.MustCompile(`pid (\d+)`).FindStringSubmatch(r.heard)[1])
	require.NoError(t, err)
	require.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH, "the agent has outlived the bridge")
	return r
}

func (r result) of(kind EventType) []Event {
	var events []Event
	for _, event := range r.events {
		if event.Type == kind {
			events = append(events, event)
		}
	}
	return events
}

func (r result) text() string {
	var said strings.Builder
	for _, event := range r.of(EventText) {
		said.WriteString(event.Text)
	}
	return said.String()
}

// failure is that of the closing event, which must be there.
func (r result) failure(t *testing.T) *Failure {
	t.Helper()
	require.NoError(t, r.err, r.heard)
	last := r.events[len(r.events)-1]
	require.Equal(t, EventEnd, last.Type)
	return last.Failure
}

func (r result) outcomes() []Outcome {
	var outcomes []Outcome
	for _, event := range r.of(EventResult) {
		outcomes = append(outcomes, event.Outcome)
	}
	return outcomes
}

func TestATurn(t *testing.T) {
	t.Parallel()
	plan := Plan{
		ToolServer: &Server{Name: "sandbox", Command: []string{"/synod", "relay"}},
		Rights:     Rights{Read: []string{"/src"}},
	}
	r := talk(
		t,
		plan,
		`on initialize {"protocolVersion":1,"agentCapabilities":{"sessionCapabilities":{"additionalDirectories":{}}}}`,
		"print A banner.",
		`update {"sessionUpdate":"novel","content":7}`,
		`call cursor/ask_question {}`,
		"say one ",
		`say line\ntwo`,
		"say  lines",
	)
	require.Nil(t, r.failure(t))
	require.Equal(t, []Event{{Type: EventSession, Session: acpagent.Session}}, r.of(EventSession))
	require.Equal(
		t,
		[]Event{{Type: EventText, Text: "one line\n"}, {Type: EventText, Text: "two lines"}},
		r.of(EventText),
	)
	require.Contains(
		t,
		r.heard,
		`"additionalDirectories":["/src"],`+
			`"mcpServers":[{"args":["relay"],"command":"/synod","env":[],"name":"sandbox"}]`,
	)
	require.Contains(t, r.heard, `"text":"The task."`)
	require.Contains(t, r.heard, "Method not found")
	require.Contains(t, r.heard, "A banner.")
}

func TestAFastOrHugeStreamKeepsTheConnection(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	r := talk(
		t,
		Plan{},
		"flood 20000",
		`update {"sessionUpdate":"novel","x":"`+strings.Repeat("x", 11<<20)+`"}`,
		"say end",
	)
	require.Nil(t, r.failure(t))
	require.Equal(t, strings.Repeat("x\n", 20000)+"end", r.text())
}

func TestThoughtsAreSignsOfLifeAndSilenceIsNot(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	thinking := talk(t, Plan{}, "think 1s")
	require.NotEmpty(t, thinking.of(EventAlive))
	require.Empty(t, thinking.text())
	require.Empty(t, talk(t, Plan{}, "sh sleep 1").of(EventAlive))
}

func TestFailures(t *testing.T) {
	t.Parallel()
	for step, want := range map[string]Failure{
		`end {"stopReason":"refusal"}`:           {Code: run.CodeRejected, Message: "refused"},
		`end {"stopReason":"max_tokens"}`:        {Code: run.CodeFailed, Message: "limit of tokens"},
		`end {"stopReason":"max_turn_requests"}`: {Code: run.CodeFailed, Message: "limit of requests"},
		`on initialize {"protocolVersion":2}`:    {Code: run.CodeNotStarted, Message: "version 2"},
		`on session/new {}`:                      {Code: run.CodeFailed, Message: "no id"},

		`refuse session/new {"code":-32000,"message":"Authentication required"}`: {Code: run.CodeLogin, Status: -32000},
		`fail {"code":-32000,"message":"Disk full","data":"on /"}`: {
			Status: -32000, Message: "Disk full: on /",
		},
		`fail {"code":-32603,"message":"Internal","data":{"details":"529"}}`: {
			Status: -32603, Message: "Internal: 529",
		},
	} {
		got := talk(t, Plan{}, step).failure(t)
		require.NotNil(t, got, step)
		require.Contains(t, got.Message, want.Message, step)
		require.Equal(t, want, Failure{Code: got.Code, Status: got.Status, Message: want.Message}, step)
	}
}

func TestATurnThatIsCutOffHasNoClosingEvent(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for step, want := range map[string]string{
		"exit 0":                         "the agent ended (exit status 0) before it had answered session/prompt",
		`end {"stopReason":"cancelled"}`: `the reason "cancelled"`,
		`end {"stopReason":7}`:           "does not follow the protocol",
	} {
		r := talk(t, Plan{}, "say {}", step)
		require.ErrorContains(t, r.err, want)
		require.Empty(t, r.of(EventEnd))
		require.Equal(t, "{}", r.text())
	}
}

func TestAMissingProgram(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	missing := filepath.Join(t.TempDir(), "missing")
	require.NoError(t, Run(t.Context(), Plan{}, []string{missing}, Streams{strings.NewReader(""), &out, os.Stderr}))
	require.Contains(t, out.String(), `"code":"not_started"`)
}

func TestCancellingEndsEvenAStubbornAgent(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	working := filepath.Join(t.TempDir(), "working")
	go func() {
		defer cancel()
		for _, err := os.Stat(working); err != nil && ctx.Err() == nil; _, err = os.Stat(working) {
			time.Sleep(10 * time.Millisecond)
		}
	}()
	r := talkIn(ctx, t, Plan{}, "stubborn", "sh touch "+working, "hold "+working+".never")
	require.ErrorIs(t, r.err, context.Canceled)
	require.Empty(t, r.of(EventEnd))
	require.Contains(t, r.heard, "session/cancel")
}

func TestAConversationIsContinuedOnlyIfItIsThere(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const (
		resumes = `on initialize {"protocolVersion":1,"agentCapabilities":{"sessionCapabilities":{"resume":{}}}}`
		lists   = `on initialize {"protocolVersion":1,` +
			`"agentCapabilities":{"sessionCapabilities":{"resume":{},"list":{}}}}`
	)
	for name, test := range map[string]struct {
		script []string
		there  bool
	}{
		"replayed":         {[]string{"replay before"}, true},
		"replayed late":    {[]string{"replay after"}, true},
		"loaded but empty": {nil, false},
		"refused":          {[]string{`refuse session/load {"code":-32002,"message":"Not found"}`}, false},
		"listed":           {[]string{lists, `on session/list {"sessions":[{"sessionId":"s-1","cwd":"/"}]}`}, true},
		"not listed": {
			[]string{lists, `on session/list {"sessions":[{"sessionId":"s-2","cwd":"/"}]}`}, false,
		},
		"resumed":              {[]string{resumes, "knows s-1"}, true},
		"unknown to it":        {[]string{resumes, "knows s-2"}, false},
		"it resumes anything":  {[]string{resumes}, false},
		"it continues nothing": {[]string{`on initialize {"protocolVersion":1}`}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := talk(t, Plan{Session: acpagent.Session}, append(test.script, "say new")...)
			if test.there {
				require.Nil(t, r.failure(t))
				require.Equal(t, "new", r.text())
				return
			}
			require.Equal(t, run.CodeFailed, r.failure(t).Code)
			require.NotContains(t, r.heard, "session/prompt")
		})
	}
}

func TestANamedModelIsSetOrTheCallFails(t *testing.T) {
	t.Parallel()
	option := func(current string) string {
		return `"configOptions":[{"id":"m","name":"M","category":"model","type":"select","currentValue":"` + current +
			`","options":[{"group":"g","name":"G","options":[{"value":"a","name":"A"},{"value":"v/b","name":"Bee"}]}]}]`
	}
	offers := `on session/new {"sessionId":"s-1",` + option("a") + `}`
	takes := `on session/set_config_option {` + option("v/b") + `}`
	legacy := `on session/new {"sessionId":"s-1","models":{"currentModelId":"a"}}`
	for _, test := range []struct {
		plan          Plan
		script        []string
		sent, problem string
	}{
		{plan: Plan{Model: "v/b"}, script: []string{offers, takes}, sent: `"value":"v/b"`},
		{plan: Plan{Model: "bee"}, script: []string{offers, takes}, sent: `"value":"v/b"`},
		{plan: Plan{Model: "v/b", ModelPassed: true}, script: []string{offers, takes}, sent: `"value":"v/b"`},
		{plan: Plan{Model: "b", ModelPassed: true}, sent: "session/prompt"},
		{plan: Plan{Model: "b"}, script: []string{legacy, "on session/set_model {}"}, sent: `"modelId":"b"`},
		{
			plan: Plan{Model: "c"}, script: []string{offers},
			problem: "the model c cannot be set: the agent offers a, v/b",
		},
		{
			plan: Plan{Model: "v/b"}, script: []string{offers, `on session/set_config_option {` + option("a") + `}`},
			problem: "stays with a",
		},
		{plan: Plan{Model: "b"}, script: []string{legacy}, problem: "Method not found"},
		{plan: Plan{Model: "b"}, problem: "offers no such choice"},
		{plan: Plan{Effort: "high"}, script: []string{offers}, problem: "the effort high cannot be set"},
	} {
		r := talk(t, test.plan, test.script...)
		if test.problem == "" {
			require.Nil(t, r.failure(t))
			require.Contains(t, r.heard, test.sent)
			continue
		}
		require.Equal(t, run.CodeUnknownModel, r.failure(t).Code)
		require.Contains(t, r.failure(t).Message, test.problem)
		require.NotContains(t, r.heard, "session/prompt")
	}
}

func TestAReadOnlyModeComesBeforeThePrompt(t *testing.T) {
	t.Parallel()
	r := talk(t, Plan{ReadOnlyMode: "ask"}, "on session/set_mode {}")
	require.Nil(t, r.failure(t))
	require.Regexp(t, `(?s)"modeId":"ask".*session/prompt`, r.heard)
	require.Equal(t, run.CodeNotStarted, talk(t, Plan{ReadOnlyMode: "ask"}).failure(t).Code)
}

func TestUsage(t *testing.T) {
	t.Parallel()
	const (
		tool = `update {"sessionUpdate":"tool_call","toolCallId":"1","title":"x","kind":"read","status":"completed"}`
		size = `update {"sessionUpdate":"usage_update","used":150,"size":1000,"cost":{"amount":0.5,"currency":"USD"}}`
		last = `end {"stopReason":"end_turn",` +
			`"usage":{"inputTokens":100,"cachedReadTokens":50,"outputTokens":7,"totalTokens":157}}`
		each = `update {"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":""},` +
			`"_meta":{"usage":{"inputTokens":9,"outputTokens":2}}}`
	)
	for name, test := range map[string]struct {
		session string
		script  []string
		want    *run.Usage
	}{
		"absent": {},
		"of one request": {
			"", []string{size, last},
			&run.Usage{InputTokens: 150, CachedInputTokens: 50, OutputTokens: 7, CostUSD: new(0.5)},
		},
		"of the last request":  {"", []string{tool, size, last}, &run.Usage{CostUSD: new(0.5)}},
		"of earlier calls too": {"s-1", []string{"replay before", size}, nil},
		"for each request":     {"", []string{each, each, last}, &run.Usage{InputTokens: 18, OutputTokens: 4}},
		"in Gemini CLI's shape": {
			"", []string{`end {"stopReason":"end_turn","_meta":{"quota":{"token_count":{"input_tokens":5}}}}`},
			&run.Usage{InputTokens: 5},
		},
	} {
		counts := talk(t, Plan{Session: test.session}, test.script...).of(EventUsage)
		require.Equal(t, test.want, counts[len(counts)-1].Usage, name)
	}
}

func TestFilesAreServedOnlyFromTheCallsFolders(t *testing.T) {
	t.Parallel()
	inside, outside := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(inside, "a"), []byte("1\n2\n3\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(outside, "a"), []byte("private"), 0o600))
	read := func(dir, more string) string {
		return fmt.Sprintf(`call fs/read_text_file {"sessionId":"s-1","path":%q%s}`, filepath.Join(dir, "a"), more)
	}
	plan := Plan{ServeFiles: true, Rights: Rights{Read: []string{inside}}}
	r := talk(t, plan, read(inside, `,"line":2,"limit":1`), read(inside, `,"line":9`), read(outside, ""))
	require.Contains(t, r.heard, `reply {"content":"2\n"}`)
	require.Contains(t, r.heard, `reply {"content":""}`)
	require.Contains(t, r.heard, "that this call may read")
	require.NotContains(t, r.heard, "private")
}
