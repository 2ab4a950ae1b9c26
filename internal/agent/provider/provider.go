// Package provider knows how to start each vendor's agent CLI and how to read what it prints.
package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

// Adapter is what synod knows of one kind of agent CLI.
type Adapter interface {
	Capabilities() Capabilities
	// Inspect looks at the installed CLI once, before a run starts.
	Inspect(ctx context.Context, installed Installation) Setup
	// Invoke says how to start one call. It may write files into the call's folder.
	Invoke(request Request) (Invocation, error)
	// Read sums up everything that a call has printed so far.
	Read(stream io.Reader, exit proc.Exit) (Transcript, error)
	// Describe puts one line of the stream into words; most lines have none.
	Describe(line []byte) Doing
	// Interactive gives the arguments with which a person takes over a conversation, if they can.
	Interactive(session string) ([]string, bool)
	// Login is the command with which a person logs in, if there is one.
	Login() string
}

// Capabilities are what a CLI can do.
type Capabilities struct {
	// Program is its name on the PATH.
	Program string `json:"program,omitempty"`
	// Tested is the version that the tests run. An adapter with none was built from the CLI's documentation only.
	Tested string `json:"testedWith,omitempty"`
	// Sandboxed means that it confines its own tools, and ToolsOff that they can be taken away.
	Sandboxed bool `json:"ownSandbox"`
	ToolsOff  bool `json:"toolsOff"`
	Effort    bool `json:"effort"`
	// KnownTools means that synod chooses its tools, and can give it the tool server.
	KnownTools bool `json:"knownTools"`
	// ReadOnlyShell means that it can run commands that only read, such as git log, without the tool server.
	ReadOnlyShell bool `json:"readOnlyShell"`
}

// Fills says why a CLI cannot take a seat, if it cannot.
func (c Capabilities) Fills(seat run.Seat) error {
	switch {
	case !c.ToolsOff && slices.Contains([]run.Role{run.Lead, run.ReportWriter, run.Auditor}, seat.Role):
		return fmt.Errorf("%s cannot be the %s, which needs a CLI whose tools can be turned off", seat.Provider, seat.Role)
	case !c.Effort && seat.Effort != "":
		return fmt.Errorf("%s takes no effort", seat.Provider)
	default:
		return nil
	}
}

// Doing is what one line of a stream shows an agent doing: using a tool, or saying something.
type Doing struct{ Tool, Text string }

func (d Doing) String() string { return strings.Trim(d.Text+"\n"+d.Tool, "\n") }

// Request is one call, as an adapter needs to know it.
type Request struct {
	Run      string
	Key      run.CallKey
	Seat     run.Seat
	Provider run.Provider
	// Session is the conversation to continue; empty starts one.
	Session string
	// Fork continues a copy of it instead.
	Fork bool
	// Grant bounds what a writer may do.
	Grant run.Grant
	// Schema is what an answer must satisfy; StrictSchema is the subset of it that OpenAI's API takes.
	Schema, StrictSchema json.RawMessage
	Input                json.RawMessage
	// Folder is the call's own, Checkout the agent's working directory.
	Folder, Checkout, Scratch string
	// Elsewhere is an empty folder that stays the same from call to call, for a CLI that must not start in the checkout.
	Elsewhere string
	Prompt    string
	Shell     proc.Environment
	// Executable is synod itself.
	Executable string
	// Confined means that the CLI starts inside synod's sandbox.
	Confined bool
	// ToolServer is the command line of the stdio MCP server that runs a reader's commands.
	// It is empty for other calls, and where there is no sandbox.
	ToolServer []string
	// Libraries are for the agent to read.
	Libraries []run.Library
	// Caches are the package managers' folders, which an executor writes to.
	Caches []string
}

// Invocation is a command line, and the variables to add for it. The prompt goes in on stdin.
type Invocation struct {
	Argv []string
	Env  []string
	// Dir and Prompt replace the checkout and the prompt, if they are set.
	Dir, Prompt string
	// State is where the CLI writes, and Guarded the files in there from which it would later run programs.
	State, Guarded []string
	// Own are folders among synod's own that were made for the CLI to write in.
	Own []string
	// Ephemeral are files of the call's folder that may hold the user's secrets. They are removed when the CLI has ended.
	Ephemeral []string
	// OwnSandbox means that the CLI confines its commands itself, which it cannot do inside synod's sandbox.
	OwnSandbox bool
}

// fromElsewhere is the prompt for a CLI that would load or run the repository's own files if it started there.
func (r Request) fromElsewhere() string {
	return fmt.Sprintf("%s\nYou were started in an empty folder. The working directory that is meant above is `%s`: "+
		"give your tools absolute paths in there, and begin each command by changing to it.\n", r.Prompt, r.Checkout)
}

// option returns a flag with its value, or nothing if there is no value.
func option(flag, value string) []string {
	if value == "" {
		return nil
	}
	return []string{flag, value}
}
