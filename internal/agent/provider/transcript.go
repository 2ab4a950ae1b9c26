package provider

import (
	"cmp"
	"errors"
	"fmt"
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
	refusals := []run.ErrorCode{run.CodeUsageLimit, run.CodeLogin, run.CodeServer, run.CodeUnknownModel}
	turnedAway := slices.Contains(refusals, t.Code)
	if t.Session == "" && (turnedAway || exit.Ending != proc.Exited || exit.Killed()) {
		t.Session = before.Session
		t.Unheard = t.Unheard || exit.Ending == proc.Refused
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
