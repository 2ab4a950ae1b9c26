package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// RequestVariable names the file that holds a command provider's CommandRequest.
const RequestVariable = "SYNOD_REQUEST"

// RequestFile is that file, in the call's folder.
const RequestFile = "request.json"

// The exit codes by which a command provider classifies its failure.
const (
	exitUsageLimit = 75
	exitNoLogin    = 77
)

// CommandRequest tells a command provider what is asked of it.
type CommandRequest struct {
	Run string `json:"run"`
	run.CallKey
	Model  string          `json:"model"`
	Effort string          `json:"effort"`
	Access run.Access      `json:"access"`
	Schema json.RawMessage `json:"schema"`
	Input  json.RawMessage `json:"input"`
	// ToolServer is the command line of a stdio MCP server that runs a reader's commands in a sandbox.
	ToolServer []string      `json:"toolServer,omitempty"`
	Libraries  []run.Library `json:"libraries,omitempty"`
}

// commandTools is a command provider's own account of its tool calls.
type commandTools struct {
	run.ToolUse
	Problem string `json:"problem"`
}

// counts makes the figures consistent: none is negative or huge, and a denied or failed call is a call.
func (c commandTools) counts() run.ToolUse {
	const most = 1 << 20
	bounded := func(n int) int { return min(max(n, 0), most) }
	denied, failed := bounded(c.Denied), bounded(c.Failed)
	return run.ToolUse{Calls: max(bounded(c.Calls), denied+failed), Denied: denied, Failed: failed}
}

// command drives any program that speaks the protocol in docs/providers.md.
type command struct{}

func (command) Capabilities() Capabilities { return Capabilities{ToolsOff: true, Effort: true} }

func (command) Login() string { return "" }

func (command) Interactive(string) ([]string, bool) { return nil, false }

func (command) Inspect(context.Context, Installation) Setup { return Setup{} }

func (command) Invoke(r Request) (Invocation, error) {
	path := filepath.Join(r.Folder, RequestFile)
	invocation := Invocation{
		Argv: slices.Concat(r.Provider.Command, r.Provider.Args),
		Env:  []string{RequestVariable + "=" + path},
	}
	return invocation, store.WriteJSON(path, CommandRequest{
		Run: r.Run, CallKey: r.Key, Model: r.Seat.Model, Effort: r.Seat.Effort,
		Access: r.Key.Kind.Access(), Schema: r.Schema, Input: r.Input,
		ToolServer: r.ToolServer, Libraries: r.Libraries,
	})
}

func (command) Read(stream io.Reader, exit proc.Exit) (Transcript, error) {
	var printed tail
	err := eachLine(stream, func(line []byte) { printed.add(string(line)) })
	object, found := text.LastJSONObject(string(printed))
	extras, _ := decodeEvent[struct {
		Usage     run.Usage    `json:"usage"`
		RetryAt   string       `json:"retryAt"`
		Throttled bool         `json:"throttled"`
		Tools     commandTools `json:"tools"`
	}](object)
	// The program has no closing event. Where nobody saw it exit, a whole object at the very end has to do.
	endsWithObject := found && bytes.HasSuffix(bytes.TrimRight(printed, " \t\r\n`"), object)
	t := Transcript{Text: string(printed), Usage: extras.Usage.Known()}
	t.Final = exit.Ending == proc.Exited || exit.Ending == proc.Lost && endsWithObject
	t.Tools = extras.Tools.counts()
	t.ToolProblem = text.Clip(text.Line(extras.Tools.Problem), maxToolProblem)
	switch exit.Code {
	case exitUsageLimit:
		t.Code, t.Throttled = run.CodeUsageLimit, extras.Throttled
		t.RetryAt, _ = time.Parse(time.RFC3339, extras.RetryAt) // the time is optional
		t.silentCause = "it reports a usage limit"
		if t.Throttled {
			t.silentCause = "it reports a rate limit"
		}
	case exitNoLogin:
		t.Code, t.silentCause = run.CodeLogin, "it reports that it has no login"
	default:
		said := strings.TrimSpace(string(printed))
		t.silentCause = text.Clip(text.Line(said[strings.LastIndexByte(said, '\n')+1:]), maxToolProblem)
	}
	return t, err
}

func (command) Describe(line []byte) Doing {
	return Doing{Text: strings.TrimRight(string(line), "\r\n")}
}
