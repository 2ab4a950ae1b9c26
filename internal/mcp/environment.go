package mcp

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
)

// InstalledVariable is set by an entry that has its agent pass the user's variables on.
const InstalledVariable = "SYNOD_MCP_INSTALLED"

// Unset stands for a variable that the user has not set, where an agent must pass some value.
// An empty one would not do, since many programs tell that from none.
const Unset = "synod-unset"

// filteringClients maps the agents that withhold variables from a server, by the names that they give it.
var filteringClients = map[string]string{"codex-mcp-client": provider.Codex, "gemini-cli-mcp-client": provider.Gemini}

// DropUnset removes the variables whose value is Unset, from shell and from this process, whose children inherit them.
func DropUnset(shell proc.Environment) (proc.Environment, error) {
	var kept proc.Environment
	for _, pair := range shell {
		name, value, _ := strings.Cut(pair, "=")
		if value != Unset {
			kept = append(kept, pair)
			continue
		}
		if err := os.Unsetenv(name); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

// Outdated describes an entry that passes no variables on, as the first release wrote it.
func Outdated(agent string) error {
	return fault.New("%s starts synod's MCP server without your API keys and other variables", agent).
		Next("run `synod install %s` in your shell, and restart %[1]s", agent)
}

// callingTools hand the server's environment to agents.
var callingTools = []string{"start", "fix", "reverify", "ask"}

// warnOfOutdatedEntry adds a text to their results, also to that of one that failed for want of a key.
func (s *Server) warnOfOutdatedEntry(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		call, isCall := request.(*sdk.CallToolRequest)
		reply, isReply := result.(*sdk.CallToolResult)
		if err != nil || s.Installed || !isCall || !isReply || !slices.Contains(callingTools, call.Params.Name) {
			return result, err
		}
		if agent := filteringClient(call.Session); agent != "" {
			problem := Outdated(agent)
			warning := fmt.Sprintf("Tell the user that %s. Next: %s", problem, fault.NextStep(problem))
			reply.Content = append(reply.Content, &sdk.TextContent{Text: warning})
		}
		return reply, nil
	}
}

func filteringClient(session *sdk.ServerSession) string {
	params := session.InitializeParams()
	if params == nil || params.ClientInfo == nil {
		return ""
	}
	return filteringClients[params.ClientInfo.Name]
}
