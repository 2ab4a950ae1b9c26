// Package mcp lets an agent start, follow and answer runs, over the Model Context Protocol.
// No tool approves, dismisses, waives, amends or raises a budget: those decisions are the user's.
package mcp

import (
	"context"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
)

const instructions = "Runs go on in the background and cost money. " +
	"Approving, dismissing and applying are the user's: show them the command, such as the one under next."

// Server offers the tools. They go through the same client as the commands, and so through the same checks.
type Server struct {
	Client  client.Client
	Version string
	// Caller is the provider of the calling agent, if that takes seats in the runs that it starts.
	Caller string
	// Installed means that an entry which passes the user's variables on has started the server.
	Installed bool
}

// Serve talks on standard input and output, until the agent disconnects. The runs go on.
func (s *Server) Serve(ctx context.Context) error {
	return s.withTools().Run(ctx, &sdk.StdioTransport{})
}

func (s *Server) withTools() *sdk.Server {
	implementation := &sdk.Implementation{Name: "synod", Version: s.Version}
	server := sdk.NewServer(implementation, &sdk.ServerOptions{Instructions: instructions})
	server.AddReceivingMiddleware(s.warnOfOutdatedEntry)
	const reads, acts = true, false
	add(server, "start", acts, "Start a run in this repository, and return at once.", s.start)
	add(server, "status", reads, "Say how a run stands and what it needs next.", onRun(s, status))
	add(server, "list", reads, "List the runs, first those that wait.", s.list)
	add(server, "report", reads,
		"Give a run's report, or the plan that waits for approval, in Markdown.", onRun(s, markdownReport))
	add(server, "answer", acts, "Pass on the user's answer to a run's question.", onRun(s, answer))
	add(server, "message", acts, "Pass on the user's words to an executor's next attempt or turn.", onRun(s, message))
	add(server, "cancel", acts, "End a run. What it has found is kept.", onRun(s, cancel))
	add(server, "request", reads, "Fetch what a run that waits for its host asks of you.", onRun(s, request))
	add(server, "submit", acts, "Hand in your answer to a request. If it is refused, send it again.", onRun(s, submit))
	add(server, "ask", acts, "Ask a seat about a finding. The answer's quotes are checked, and it decides nothing.", s.ask)
	add(server, "reverify", acts,
		"Have a run's findings voted on again, or proven with a test and a fix, and return at once.", onRun(s, reverify))
	add(server, "fix", acts, "Start a run that fixes a run's findings on a branch, and return at once.", onRun(s, s.fix))
	add(server, "diff", reads,
		"Give what a run has built, or the test and the fix of proven findings, as a patch.", onRun(s, s.diff))
	return server
}

// handler is the body of a tool. It returns the text of the result.
type handler[Input any] = func(context.Context, Input) ([]byte, error)

func add[Input any](server *sdk.Server, name string, readOnly bool, description string, do handler[Input]) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly}}
	call := func(ctx context.Context, _ *sdk.CallToolRequest, in Input) (*sdk.CallToolResult, any, error) {
		out, err := do(ctx, in)
		if next := fault.NextStep(err); next != "" {
			err = fmt.Errorf("%w. Next: %s", err, next)
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(out)}}}, nil, err
	}
	sdk.AddTool(server, tool, call)
}

// onRun makes the body of a tool that is about one run.
func onRun[Input namesRun](s *Server, do func(context.Context, *client.Run, Input) ([]byte, error)) handler[Input] {
	return func(ctx context.Context, in Input) ([]byte, error) {
		r, err := s.Client.Open(ctx, in.runName())
		if err != nil {
			return nil, err
		}
		defer r.Close()
		return do(ctx, r, in)
	}
}
