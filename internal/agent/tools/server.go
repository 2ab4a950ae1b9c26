// Package tools is the MCP server through which a reader, or a seat that writes a proof, runs commands.
//
// An agent CLI needs the network and the user's login, and its own shell would pass both on to the code under
// review. So a reader gets this server's one tool instead. The server runs outside the CLI's sandbox, and gives
// each command a tighter sandbox of its own.
package tools

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/synod/synod/internal/agent/provider"
)

// ServeCommand is the hidden subcommand that calls Serve.
const ServeCommand = "__tools"

func (r Runner) description() string {
	changes := "Changes to tracked files are undone when the command ends, so make a change and test it " +
		"in one command. New files stay, and so does $SYNOD_SCRATCH."
	if r.KeepsChanges {
		changes = "It sees your edits, and what it writes in the repository and in $SYNOD_SCRATCH stays."
	}
	return "Run a shell command in the repository's root, and return its output and exit code. " +
		"Use it for git (log, show, diff, blame), for the project's tests and for small experiments. " +
		"It has no network. " + changes + " Background processes end with the command."
}

type runInput struct {
	Command        string `json:"command" jsonschema:"the shell command"`
	TimeoutSeconds int    `json:"timeout_seconds,omitempty" jsonschema:"300 by default, and 600 at most"`
}

func (in runInput) timeout() time.Duration {
	if in.TimeoutSeconds <= 0 {
		return defaultTimeout
	}
	return time.Duration(min(in.TimeoutSeconds, int(provider.MaxCommandTime.Seconds()))) * time.Second
}

// Serve answers one client until that hangs up.
func Serve(ctx context.Context, runner Runner, transport sdk.Transport) error {
	server := sdk.NewServer(&sdk.Implementation{Name: provider.ToolServerName, Version: "1"}, nil)
	tool := &sdk.Tool{
		Name: provider.RunTool, Description: runner.description(),
		// A command reaches nothing outside a checkout that is thrown away, so a CLI need not ask before it runs one.
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint: !runner.KeepsChanges, DestructiveHint: new(false), OpenWorldHint: new(false),
		},
	}
	handle := func(ctx context.Context, _ *sdk.CallToolRequest, in runInput) (*sdk.CallToolResult, any, error) {
		result, err := runner.Run(ctx, in.Command, in.timeout())
		if err != nil {
			return nil, nil, fmt.Errorf("the command could not be run: %w", err)
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: result.String()}}}, nil, nil
	}
	sdk.AddTool(server, tool, handle)
	return server.Run(ctx, transport)
}
