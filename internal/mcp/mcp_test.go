package mcp

import (
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/client/clienttest"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

type agent struct {
	t       *testing.T
	session *sdk.ClientSession
}

func connect(t *testing.T, s *Server, name string) agent {
	t.Helper()
	near, far := sdk.NewInMemoryTransports()
	_, err := s.withTools().Connect(t.Context(), far, nil)
	require.NoError(t, err)
	session, err := sdk.NewClient(&sdk.Implementation{Name: name}, nil).Connect(t.Context(), near, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return agent{t, session}
}

// call returns all texts of the result, which must be a refusal or not, as refused says.
func (a agent) call(tool, arguments string, refused bool) (said string) {
	a.t.Helper()
	result, err := a.session.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	require.NoError(a.t, err)
	for _, content := range result.Content {
		said += content.(*sdk.TextContent).Text
	}
	require.Equal(a.t, refused, result.IsError, said)
	return said
}

func TestTheToolsAndWhichOfThemOnlyRead(t *testing.T) {
	readOnly := map[string]bool{}
	for tool, err := range connect(t, &Server{}, "test").session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		readOnly[tool.Name] = tool.Annotations.ReadOnlyHint
	}
	require.Equal(t, map[string]bool{
		"status": true, "list": true, "report": true, "request": true, "diff": true,
		"start": false, "answer": false, "message": false, "cancel": false, "submit": false,
		"ask": false, "reverify": false, "fix": false,
	}, readOnly)
}

func TestTheCallerTakesASeatWhereTheTypeAllowsIt(t *testing.T) {
	a := connect(t, &Server{Client: clienttest.New(t), Caller: "beta"}, "test")
	review := a.call("start", `{"type": "review", "brief": "--ci", "dryRun": true}`, false)
	require.Equal(t, "synod run review --host beta -- --ci", gjson.Get(review, "command").Str)
	require.FileExists(t, gjson.Get(review, "prompts.0.file").Str)

	supervise := a.call("start", `{"type": "supervise", "brief": "work", "checks": ["true"], "dryRun": true}`, false)
	require.Equal(t, "synod supervise work --check true", gjson.Get(supervise, "command").Str)
}

func TestAReviewCanBeAboutWhatTheCommandsFlagsName(t *testing.T) {
	a := connect(t, &Server{Client: clienttest.New(t)}, "test")
	commit := a.call("start", `{"type": "review", "commit": "HEAD", "dryRun": true}`, false)
	require.Equal(t, "synod review --commit HEAD", gjson.Get(commit, "command").Str)
	require.Contains(t, a.call("start", `{"type": "review", "range": "HEAD", "dryRun": true}`, true), "--range takes two")
	require.Contains(t, a.call("start", `{"type": "review", "since": "then", "dryRun": true}`, true), "--since takes only")
	require.Contains(t, a.call("start", `{"type": "review", "staged": true, "commit": "HEAD"}`, true), "--commit and --staged")
	slip := a.call("start", `{"type": "review", "brief": "HEAD", "dryRun": true}`, false)
	require.Contains(t, gjson.Get(slip, "notes").Raw, "--commit HEAD")
}

func TestARefusalHasTheNextStep(t *testing.T) {
	a := connect(t, &Server{Client: clienttest.New(t)}, "test")
	require.Equal(t, "a fix is about the findings of a run. Next: use the tool fix",
		a.call("start", `{"type": "fix"}`, true))
	require.Equal(t, "there is no run \"--json\". Next: see `synod list`", a.call("status", `{"run": "--json"}`, true))
	require.Contains(t, a.call("start", `{"type": "review", "post": true}`, true), "needs a pull request")
	require.Contains(t, a.call("start", `{"type": "ship", "pr": 7}`, true), "only a review")
	require.Contains(t, a.call("start", `{"type": "review", "pr": 7, "dryRun": true}`, true), "fetches into the repository")
	require.Contains(t, a.call("ask", `{"finding": "abc", "question": "Why?"}`, true), `has a finding "abc"`)
	require.Empty(t, a.call("list", `{}`, false))
}

func TestTheToolsOnARunThatHasEnded(t *testing.T) {
	c := clienttest.New(t)
	id := clienttest.EndedRun(t, c, run.Question{ID: "q1", Text: "Which?"})
	a := connect(t, &Server{Client: c}, "test")

	status := gjson.Parse(a.call("status", `{"run": "last", "waitSeconds": 50}`, false))
	require.JSONEq(t, `["id","state","waitingFor","gate","headline","summary","questions","notes","next"]`,
		status.Get("@keys").Raw)
	require.Equal(t, id, status.Get("id").Str)
	require.Equal(t, "Which?", status.Get("questions.0.text").Str)
	require.Regexp(t, `^RUN +STARTED +TYPE +TASK +STATE\n`+id+` .* review .*\n$`, a.call("list", `{}`, false))
	require.Contains(t, a.call("report", `{"run": "last"}`, false), "Which?")

	answered := a.call("answer", `{"run": "last", "question": "Q1:", "text": "That."}`, false)
	require.Equal(t, "[]", gjson.Get(answered, "questions").Raw)
	require.Equal(t, "cancelled", gjson.Get(a.call("cancel", `{"run": "last"}`, false), "state").Str)
	require.Contains(t, a.call("message", `{"run": "last", "text": "hello"}`, true), "the run has ended")
	require.Contains(t, a.call("request", `{"run": "last"}`, true), "has no request")
	require.Contains(t, a.call("submit", `{"run": "last", "request": "x", "answer": "{}"}`, true), "no open request")
	require.Contains(t, a.call("fix", `{"run": "last"}`, true), "has no confirmed finding")
	require.Contains(t, a.call("diff", `{"run": "last"}`, true), "has made no commit")
	require.Contains(t, a.call("reverify", `{"run": "last"}`, true), "ended before its votes were over")
}

func TestThePagesOfALongPatchMakeUpTheWhole(t *testing.T) {
	more := regexp.MustCompile(`\n\[The patch has \d+ bytes. Call diff with offset (\d+) for the next part.\]$`)
	for _, patch := range []string{"", strings.Repeat("+a line\n", 20_000), "+" + strings.Repeat("é", 70_000) + "\n"} {
		var whole strings.Builder
		for offset := 0; ; {
			page, err := pageOf(patch, offset)
			require.NoError(t, err)
			require.True(t, utf8.ValidString(page))
			require.Less(t, len(page), maxPatchPage+100)
			whole.WriteString(more.ReplaceAllString(page, ""))
			next := more.FindStringSubmatch(page)
			if next == nil {
				break
			}
			offset, err = strconv.Atoi(next[1])
			require.NoError(t, err)
		}
		require.Equal(t, patch, whole.String())
	}
	_, err := pageOf("short", 6)
	require.Error(t, err)
}

func TestOnlyAnEntryThatWithholdsVariablesGetsAWarning(t *testing.T) {
	c := clienttest.New(t)
	start := func(s *Server, name string) string { return connect(t, s, name).call("start", `{"type": "?"}`, true) }
	require.Contains(t, start(&Server{Client: c}, "codex-mcp-client"), "synod install codex")
	require.NotContains(t, start(&Server{Client: c, Installed: true}, "codex-mcp-client"), "synod install")
	require.NotContains(t, start(&Server{Client: c}, "claude-code"), "synod install")
}

func TestPlaceholdersAreDroppedAndEmptyValuesKept(t *testing.T) {
	t.Setenv("SYNOD_ROUNDS", Unset)
	kept, err := DropUnset(proc.Environment{"SYNOD_ROUNDS=" + Unset, "EMPTY=", "A=b"})
	require.NoError(t, err)
	require.Equal(t, proc.Environment{"EMPTY=", "A=b"}, kept)
	_, set := os.LookupEnv("SYNOD_ROUNDS")
	require.False(t, set)
}
