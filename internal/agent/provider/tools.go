package provider

import (
	"cmp"
	"time"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// A reader runs commands through an MCP server of synod's, which has one tool.
// The server's name differs from that of `synod mcp`, which a user may have installed too.
const (
	ToolServerName = "sandbox"
	RunTool        = "run"
)

// MaxCommandTime is the longest time for which that tool runs one command.
const MaxCommandTime = 10 * time.Minute

// maxToolProblem bounds the error of a tool call that a transcript keeps.
const maxToolProblem = 300

// toolOutcome is how one tool call ended.
type toolOutcome int

const (
	toolWorked toolOutcome = iota
	toolDenied
	toolFailed
)

// countTool notes one tool call, and keeps what the first that did not work has said.
// A tool that cannot show the agent anything, such as a to-do list, is not to be counted.
func (t *Transcript) countTool(outcome toolOutcome, said string) {
	t.Tools.Calls++
	switch outcome {
	case toolWorked:
		return
	case toolDenied:
		t.Tools.Denied++
	case toolFailed:
		t.Tools.Failed++
	}
	t.ToolProblem = cmp.Or(t.ToolProblem, text.Clip(text.Line(said), maxToolProblem))
}

// Commands says which commands the agent of this call can run.
// An adapter must offer exactly those, since the prompt promises them.
func (r Request) Commands(can Capabilities) run.Commands {
	access := r.Key.Kind.Access()
	switch {
	case access == run.AccessNone:
		return run.CommandsNone
	case !can.KnownTools:
		return run.CommandsUnknown
	case access == run.AccessWrite && r.Grant == run.GrantFull:
		return run.CommandsAny
	case len(r.ToolServer) > 0:
		return run.CommandsSandboxed
	case can.ReadOnlyShell:
		return run.CommandsReadOnly
	default:
		return run.CommandsNone
	}
}

// inherits reports whether the CLI is to load the user's own hooks, skills and MCP servers.
func (r Request) inherits() bool { return r.Provider.Inherit && r.Key.Kind.Access() != run.AccessNone }

// libraryDirs lists the folders outside the checkout that the agent may read.
func (r Request) libraryDirs() []string {
	dirs := make([]string, len(r.Libraries))
	for i, library := range r.Libraries {
		dirs[i] = library.Dir
	}
	return dirs
}
