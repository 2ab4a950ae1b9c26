// Package provider knows how to start each vendor's agent CLI and how to read what it prints.
package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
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

// Transcript is what a call's stream says.
type Transcript struct {
	// Session is set only if the conversation holds work that is worth resuming.
	Session string `json:"session,omitempty"`
	// Thread is the conversation as soon as the CLI has named it, and Provider is whose it is.
	Thread   string `json:"-"`
	Provider string `json:"provider,omitempty"`
	Model    string `json:"model,omitempty"`
	// Unheard means that the prompt never became part of the conversation.
	Unheard bool   `json:"unheard,omitempty"`
	Text    string `json:"text,omitempty"`
	// Final means that the CLI said its last word, in success or failure.
	Final   bool          `json:"final,omitempty"`
	Code    run.ErrorCode `json:"code,omitempty"`
	Message string        `json:"message,omitempty"`
	RetryAt time.Time     `json:"retryAt,omitzero"`
	// Throttled means that a usage limit may be only a rate limit, which passes within minutes.
	Throttled bool `json:"throttled,omitempty"`
	// Tools counts the tool calls, and ToolProblem is the error of the first that did not work.
	Tools       run.ToolUse `json:"tools,omitzero"`
	ToolProblem string      `json:"toolProblem,omitempty"`
	Usage       *run.Usage  `json:"usage,omitempty"`
	// Total is the whole conversation's usage, from a CLI that reports nothing else.
	Total *run.Usage `json:"total,omitempty"`

	// unknownModel and noLogin find those failures on stderr, for a CLI whose events do not name them.
	unknownModel, noLogin *regexp.Regexp
	// silentCause explains a failure of which stderr says nothing.
	silentCause string
}

// Read sums up a job's stream as it stands.
func Read(adapter Adapter, job proc.Folder, exit proc.Exit) (Transcript, error) {
	stream, err := os.Open(job.Stdout())
	if errors.Is(err, fs.ErrNotExist) {
		return adapter.Read(strings.NewReader(""), exit)
	}
	if err != nil {
		return Transcript{}, err
	}
	defer stream.Close()
	t, err := adapter.Read(stream, exit)
	if !errors.Is(err, errLongLine) {
		return t, err
	}
	if exit.Ending == proc.Exited && t.Code == "" && (!t.Final || t.Text == "") { // the answer may have been in that line
		t.Code, t.Message = run.CodeOutputLimit, err.Error()
	}
	return t, nil
}

// Conclude decides how a call ended. Success needs the closing event and a clean exit,
// unless the exit was synod's own doing or nobody saw it.
func Conclude(t Transcript, exit proc.Exit, stderr string) Transcript {
	fail := func(code run.ErrorCode, message string) Transcript {
		t.Code, t.Message = code, message
		return t
	}
	stderr = codexProgress.ReplaceAllString(stderr, "")
	switch {
	case exit.Ending == proc.Overflowed:
		return fail(run.CodeOutputLimit, exit.Detail)
	case t.unknownModel != nil && t.unknownModel.MatchString(stderr):
		return fail(run.CodeUnknownModel, t.unknownModel.FindString(stderr))
	case t.noLogin != nil && t.noLogin.MatchString(stderr):
		return fail(run.CodeLogin, "it has no login, and no model was named that needs none")
	case t.Code != "":
		return fail(t.Code, cmp.Or(t.Message, t.lastWords(exit, stderr)))
	case t.Final && (exit.Ending != proc.Exited || exit.Code == 0):
		return t
	}
	switch exit.Ending {
	case proc.NotStarted:
		return fail(run.CodeNotStarted, exit.Detail)
	case proc.Refused:
		return fail(run.CodeNotAllowed, exit.Detail)
	case proc.TimedOut:
		return fail(run.CodeTimeout, exit.Detail)
	case proc.Stalled:
		return fail(run.CodeStalled, exit.Detail)
	case proc.Stopped:
		return fail(run.CodeCancelled, "the run was stopped")
	case proc.Lost:
		return fail(run.CodeLost, cmp.Or(exit.Detail, "its process is gone, as after a reboot"))
	default:
		return fail(run.CodeFailed, t.lastWords(exit, stderr))
	}
}

func (t Transcript) lastWords(exit proc.Exit, stderr string) string {
	status := fmt.Sprintf("exit status %d", exit.Code)
	if exit.Detail != "" {
		status += " (" + exit.Detail + ")"
	}
	return status + ": " + cmp.Or(text.Line(stderr), t.silentCause, "it gave no answer and no reason")
}

// Continuing is for a call that resumed a conversation. It takes the usage so far out of a cumulative
// count, and keeps the conversation unless the CLI gave up by itself, as it does when that is gone.
func (t Transcript) Continuing(before Transcript, exit proc.Exit) Transcript {
	turnedAway := slices.Contains([]run.ErrorCode{run.CodeUsageLimit, run.CodeLogin, run.CodeServer, run.CodeUnknownModel}, t.Code)
	if t.Session == "" && (turnedAway || exit.Ending != proc.Exited || exit.Killed()) {
		t.Session, t.Unheard = before.Session, t.Unheard || exit.Ending == proc.Refused
	}
	if t.Total == nil {
		t.Total = before.Total
	} else if before.Total != nil && t.Total.InputTokens >= before.Total.InputTokens {
		t.Usage = run.Usage{
			InputTokens:       t.Total.InputTokens - before.Total.InputTokens,
			CachedInputTokens: t.Total.CachedInputTokens - before.Total.CachedInputTokens,
			OutputTokens:      t.Total.OutputTokens - before.Total.OutputTokens,
		}.Known()
	}
	return t
}

// eachEvent passes over the lines that are no event, and returns errLongLine if one was too long to look at.
func eachEvent[E any](stream io.Reader, visit func(E)) error {
	return eachLine(stream, func(line []byte) {
		if event, ok := decodeEvent[E](line); ok {
			visit(event)
		}
	})
}

var errLongLine = fmt.Errorf("it printed a line of more than %d MB", text.MaxLine>>20)

func eachLine(stream io.Reader, visit func([]byte)) error {
	var skipped error
	err := text.EachLine(stream, func(line []byte, length int64) {
		if int64(len(line)) < length {
			skipped = errLongLine
		}
		visit(line)
	})
	return cmp.Or(err, skipped)
}

// tail keeps the end of a text that grows, where an answer is.
type tail []byte

func (t *tail) add(more string) {
	if *t = append(*t, more...); len(*t) > 2*text.MaxLine {
		*t = append((*t)[:0], (*t)[len(*t)-text.MaxLine:]...)
	}
}

// decodeEvent keeps an event in which some field has a shape that a later CLI gave it.
func decodeEvent[E any](line []byte) (E, bool) {
	var event E
	if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) {
		return event, false
	}
	err := json.Unmarshal(line, &event)
	_, reshaped := errors.AsType[*json.UnmarshalTypeError](err)
	return event, err == nil || reshaped
}

// fromElsewhere is the prompt for a CLI that would load or run the repository's own files if it started there.
func (r Request) fromElsewhere() string {
	return fmt.Sprintf("%s\nYou were started in an empty folder. The working directory that is meant above is `%s`: "+
		"give your tools absolute paths in there, and begin each command by changing to it.\n", r.Prompt, r.Checkout)
}

// toolInput has the names under which the CLIs' tools take what matters most.
type toolInput struct {
	Command  string `json:"command"`
	File     string `json:"file_path"`
	FilePath string `json:"filePath"`
	Pattern  string `json:"pattern"`
}

func (i toolInput) of(tool string) Doing {
	return Doing{Tool: strings.TrimSpace(tool + " " + cmp.Or(i.Command, i.File, i.FilePath, i.Pattern))}
}

// option returns a flag with its value, or nothing if there is no value.
func option(flag, value string) []string {
	if value == "" {
		return nil
	}
	return []string{flag, value}
}
