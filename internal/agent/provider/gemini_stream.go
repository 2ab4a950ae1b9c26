package provider

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

const geminiNoLogin = 41

type geminiEvent struct {
	Type      string    `json:"type"`
	SessionID string    `json:"session_id"`
	Model     string    `json:"model"`
	Role      string    `json:"role"`
	Content   string    `json:"content"`
	Tool      string    `json:"tool_name"`
	Input     toolInput `json:"parameters"`
	Status    string    `json:"status"`
	Output    string    `json:"output"`
	Message   string    `json:"message"`
	Error     struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		Total  int64 `json:"total_tokens"`
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached"`
		Output int64 `json:"output_tokens"`
	} `json:"stats"`
}

func (gemini) Read(stream io.Reader, exit proc.Exit) (t Transcript, err error) {
	var said tail
	var lastError string
	err = eachEvent(stream, func(e geminiEvent) {
		switch {
		case e.Type == "init":
			t.Thread, t.Model = e.SessionID, e.Model
		case e.Type == "message" && e.Role == "assistant":
			t.Session = t.Thread
			said.add(e.Content)
		case e.Type == "tool_use":
			t.Session, said = t.Thread, nil
		case e.Type == "tool_result":
			t.countTool(e.toolOutcome(), cmp.Or(e.Error.Message, e.Output))
		case e.Type == "error":
			lastError = e.Message
		case e.Type == "result":
			t.Final, t.Usage = true, e.usage()
			if e.Status != "success" {
				t = t.After(geminiFailure(cmp.Or(e.Error.Message, lastError), exit))
			}
		}
	})
	t.Text = string(said)
	if exit.Code == geminiNoLogin && !t.Final {
		t.Code = run.CodeLogin
	}
	return t, err
}

// usage takes output from the total, since thinking is billed as output and counted only there.
func (e geminiEvent) usage() *run.Usage {
	output := max(e.Stats.Output, e.Stats.Total-e.Stats.Input)
	return run.Usage{InputTokens: e.Stats.Input, CachedInputTokens: e.Stats.Cached, OutputTokens: output}.Known()
}

// geminiDenials are types of error. A tool that the policy hides is one that is not registered.
var geminiDenials = []string{"tool_not_registered", "policy_violation", "path_not_in_workspace", "permission_denied"}

func (e geminiEvent) toolOutcome() toolOutcome {
	switch {
	case slices.Contains(geminiDenials, e.Error.Type), strings.HasPrefix(e.Error.Message, "Path not in workspace"):
		return toolDenied
	case e.Status != "success":
		return toolFailed
	case strings.HasPrefix(e.Output, "Blocked: command substitution"): // its shell never runs $(...)
		return toolDenied
	default:
		return toolWorked
	}
}

func (gemini) Describe(line []byte) Doing {
	e, _ := decodeEvent[geminiEvent](line)
	switch {
	case e.Type == "tool_use":
		return e.Input.of(e.Tool)
	case e.Role == "assistant":
		return Doing{Text: e.Content}
	default:
		return Doing{Text: e.Error.Message}
	}
}
