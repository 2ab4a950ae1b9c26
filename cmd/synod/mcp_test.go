package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/store"
)

func TestAnAgentDrivesRunsThroughMCP(t *testing.T) {
	t.Parallel()
	w, command := newWorld(t, "alpha.initial hold go", `alpha.initial.0.1 ask "Which one?"`, "alpha.initial raise div")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: command("synod", "mcp")}, nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, session.Close()) }()
	try := func(tool, arguments string) (string, bool) {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		require.NoError(t, err)
		return result.Content[0].(*mcp.TextContent).Text, !result.IsError
	}
	call := func(tool, arguments, path string) string {
		out, ok := try(tool, arguments)
		require.True(t, ok, out)
		if path == "" {
			return out
		}
		return gjson.Get(out, path).String()
	}
	const patiently = `{"run": "last", "waitSeconds": 50}`

	var tools []string
	for tool := range session.Tools(t.Context(), nil) {
		tools = append(tools, tool.Name)
	}
	require.ElementsMatch(t, []string{"start", "status", "list", "report", "answer", "message", "cancel", "request", "submit", "ask", "reverify", "fix", "diff"}, tools, "none approves or dismisses")

	require.Equal(t, "running", call("start", `{"type": "review", "brief": "--unattended"}`, "state"), "it returns while alpha is held")
	require.NoError(t, store.Write(w.path("go"), nil))
	require.Equal(t, "Which one?", call("status", patiently, "questions.0.text"))
	call("answer", `{"run": "last", "question": "q1", "text": "That."}`, "")
	require.Equal(t, "done", call("status", patiently, "state"))
	require.Contains(t, call("report", `{"run": "last"}`, ""), "Mean divides by zero")

	refusal, ok := try("start", `{"type": "review", "base": "nonesuch"}`)
	require.False(t, ok)
	require.Regexp(t, "nonesuch.*Next: ", refusal)

	require.NoError(t, store.Remove(w.path("agents")))
	call("start", `{"type": "review", "host": "beta"}`, "")
	require.Equal(t, "host", call("status", patiently, "waitingFor"))
	submission := `{"run": "last", "request": "` + call("request", `{"run": "last"}`, "id") + `", "answer": %q}`
	for _, invalid := range []string{"Looks fine.", "{}", `{"summary": "-", "findings": [{}]}`} {
		refusal, ok = try("submit", fmt.Sprintf(submission, invalid))
		require.False(t, ok)
		require.Regexp(t, "was not taken: .+ is still open", refusal)
	}
	call("submit", fmt.Sprintf(submission, `{"summary": "Nothing."}`), "")
	require.Equal(t, "done", call("status", patiently, "state"))
}

func TestTheMCPServerSaysWhenItLacksTheUsersVariables(t *testing.T) {
	t.Parallel()
	_, command := newWorld(t)
	start := func(client string, env ...string) string {
		server := command("synod", "mcp")
		server.Env = slices.Concat(server.Env, env)
		session, err := mcp.NewClient(&mcp.Implementation{Name: client}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
		require.NoError(t, err)
		defer func() { require.NoError(t, session.Close()) }()
		arguments := json.RawMessage(`{"type": "review", "dryRun": true}`)
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "start", Arguments: arguments})
		require.NoError(t, err)
		said := string(must(json.Marshal(result.Content)))
		require.False(t, result.IsError, said)
		return said
	}
	require.Contains(t, start("codex-mcp-client"), "synod install codex")
	require.Contains(t, start("gemini-cli-mcp-client"), "synod install gemini")
	require.NotContains(t, start("claude-code"), "synod install")
	// The placeholder is no number, and git would refuse it too.
	placeholders := []string{"SYNOD_MCP_INSTALLED=1", "SYNOD_ROUNDS=synod-unset", "GIT_CONFIG_COUNT=synod-unset"}
	require.NotContains(t, start("gemini-cli-mcp-client", placeholders...), "synod install")
}
