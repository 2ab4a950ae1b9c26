package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

// mcpAgent is the SDK's client, connected to a `synod mcp` process.
type mcpAgent struct {
	t       *testing.T
	session *mcp.ClientSession
}

func connectAgent(t *testing.T, server *exec.Cmd, env ...string) mcpAgent {
	t.Helper()
	server.Env = append(server.Env, env...)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() }) // the test's context has ended the process
	return mcpAgent{t, session}
}

func (a mcpAgent) try(tool, arguments string) (said string, ok bool) {
	a.t.Helper()
	result, err := a.session.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	require.NoError(a.t, err)
	return result.Content[0].(*mcp.TextContent).Text, !result.IsError
}

func (a mcpAgent) call(tool, format string, args ...any) string {
	a.t.Helper()
	said, ok := a.try(tool, fmt.Sprintf(format, args...))
	require.True(a.t, ok, said)
	return said
}

// settled returns the status of the last run, once nothing is at work in it.
func (a mcpAgent) settled() gjson.Result {
	a.t.Helper()
	for {
		status := gjson.Parse(a.call("status", `{"run": "last", "waitSeconds": 50}`))
		if status.Get("state").Str != "running" && status.Get("lastAsked.status").Str != "pending" {
			return status
		}
	}
}

func (w world) record(id string) gjson.Result {
	return gjson.ParseBytes(must(os.ReadFile(w.path("synod", "runs", id, store.RecordFile))))
}

func TestLongAnAgentTakesAFindingToItsFixThroughMCP(t *testing.T) {
	testkit.Long(t)
	w, command := newWorld(t,
		"alpha.initial raise skip", "*.ask.2 hold go", "*.prove prove 'sh sum_test.sh' sum_test.sh",
		`*.prove sh 'sed -i "s/i := 1/i := 0/" calc.go'`, `*.execute sh 'sed -i "s/i := 1/i := 0/" calc.go'`,
		`*.verify with '{"findings": [{"title": "It has no test", "severity": "low"}]}'`)
	test := "grep -q 'i := 1' calc.go || exit 0\nprintf 'the loop starts at 1'\nexit 1\n"
	require.NoError(t, store.Write(w.path("proofs", testkit.Stock["skip"].Title, "sum_test.sh"), []byte(test)))
	require.NoError(t, store.Write(w.path("synod", "config.toml"), fmt.Appendf(nil, "confinement.writable = [%q]\n%s", w, userConfig)))
	require.NoError(t, store.Write(w.path("calls"), nil)) // under Landlock an agent can create no file there
	require.NoError(t, store.Write(w.path("finished"), nil))
	require.NoError(t, command("git", "commit", "-qam", "add a mean").Run())
	a := connectAgent(t, command("synod", "mcp"), "SYNOD_SANDBOX=auto", "SYNOD_WORKERS=alpha,beta", "SYNOD_REPORT_WRITER=off")

	review := gjson.Get(a.call("start", `{"type": "review", "commit": "HEAD"}`), "id").Str
	require.Equal(t, "done", a.settled().Get("state").Str)
	require.Equal(t, "synod review --commit HEAD", w.record(review).Get("command").Str)
	finding := w.record(review).Get("findings.0.id").Str

	answered := a.call("ask", `{"finding": %q, "question": "Why?"}`, finding[:4])
	require.JSONEq(t, `["alpha","answered","A scripted ask answer."]`, gjson.Get(answered, "[worker,status,answer]").Raw)
	slow := a.call("ask", `{"finding": %q, "question": "And?", "seat": "beta", "waitSeconds": 0}`, finding)
	require.Equal(t, "pending", gjson.Get(slow, "status").Str)
	require.NoError(t, store.Write(w.path("go"), nil))
	require.JSONEq(t, `["beta","answered"]`, a.settled().Get("lastAsked.[worker,status]").Raw)

	a.call("reverify", `{"run": "last", "findings": [%q], "note": "Look again."}`, finding)
	a.settled()
	require.Contains(t, w.record(review).Get("findings.0.votes.#.round").Raw, "2")
	a.call("reverify", `{"run": "last", "prove": true}`)
	a.settled()
	require.Equal(t, "proven", w.record(review).Get("findings.0.proof.status").Str)
	require.Contains(t, a.call("diff", `{"run": "last", "findings": [%q]}`, finding), "+++ b/sum_test.sh")

	fix := gjson.Get(a.call("fix", `{"run": %q, "checks": ["grep 'i := 0' calc.go"]}`, review), "id").Str
	require.Equal(t, "synod apply "+fix, a.settled().Get("next").Str)
	require.True(t, strings.HasPrefix(w.record(fix).Get("command").Str, "synod fix "+review+" --check"))
	require.Contains(t, a.call("diff", `{"run": "last"}`), "+\tfor i := 0")

	// A verifier is asked on the work that it has judged.
	a.call("ask", `{"finding": %q, "question": "Which test?"}`, w.record(fix).Get("stages.0.findings.0.id").Str)
	require.Contains(t, string(must(os.ReadFile(w.path("seen", "beta.ask.1.1.fix.prompt")))), "+\tfor i := 0")
	require.Regexp(t, `(?s)## Asked about .*Which test\?`, a.call("report", `{"run": "last"}`))
	require.Equal(t, "passed", a.settled().Get("gate").Str)
}

func TestLongAnAgentReviewsAPullRequestThroughMCP(t *testing.T) {
	testkit.Long(t)
	w, command := newWorld(t, "alpha.initial raise div")
	require.NoError(t, os.Symlink(testkit.Tool(t, testkit.GH), w.path("bin", "gh")))
	t.Cleanup(w.serveForge())
	out, err := command("sh", "-ec", `git branch -m main trunk; git init -q --bare -b trunk $WORK/upstream
		git remote add origin https://github.com/acme/calc.git
		git config url.$WORK/upstream.insteadOf https://github.com/acme/calc.git
		git commit -qam change; git push -q origin trunk HEAD:refs/pull/7/head; git switch -q trunk`).CombinedOutput()
	require.NoError(t, err, string(out))
	a := connectAgent(t, command("synod", "mcp"), "GH_TOKEN=dummy", "GH_TELEMETRY=false")

	review := gjson.Get(a.call("start", `{"type": "review", "pr": 7, "post": true, "issue": 3}`), "id").Str
	require.Equal(t, "done", a.settled().Get("state").Str)
	require.Equal(t, "synod review --pr 7 --post --issue 3", w.record(review).Get("command").Str)
	require.Equal(t, "Add a mean\n\nIt is wanted.", w.record(review).Get("brief").Str)
	require.Contains(t, string(must(os.ReadFile(w.path("forge.json")))), "Mean divides by zero")
}
