package provider

import (
	"cmp"
	"io"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

type opencodeEvent struct {
	Type      string `json:"type"`
	SessionID string `json:"sessionID"`
	Part      struct {
		Text  string `json:"text"`
		Tool  string `json:"tool"`
		State struct {
			Input  toolInput `json:"input"`
			Status string    `json:"status"`
			Error  string    `json:"error"`
		} `json:"state"`
		Reason string  `json:"reason"`
		Cost   float64 `json:"cost"`
		Tokens struct {
			Input     int64 `json:"input"`
			Output    int64 `json:"output"`
			Reasoning int64 `json:"reasoning"`
			Cache     struct {
				Read  int64 `json:"read"`
				Write int64 `json:"write"`
			} `json:"cache"`
		} `json:"tokens"`
	} `json:"part"`
	Error opencodeError `json:"error"`
}

// Read takes a last step that stopped by itself for the closing event, which the CLI lacks.
func (opencode) Read(stream io.Reader, _ proc.Exit) (t Transcript, err error) {
	var said tail
	var total run.Usage
	var cost float64
	err = eachEvent(stream, func(e opencodeEvent) {
		switch e.Type {
		case "step_start":
			t.Final = false
		case "text":
			t.Session = e.SessionID
			said.add(e.Part.Text + "\n")
		case "tool_use":
			t.Session, said = e.SessionID, nil
			t.countTool(e.toolOutcome())
		case "step_finish":
			e.usage().addTo(&total)
			cost += e.Part.Cost
			t.Final = e.Part.Reason == "stop"
		case "error":
			t.Final = true
			t = t.After(e.Error.setback(time.Now()))
			if e.Error.Name == "UnknownError" {
				t.unknownModel, t.noLogin = opencodeUnknownModel, opencodeNoLogin
			}
		}
	})
	if cost > 0 { // it gives zero for a model whose price it does not know
		total.CostUSD = &cost
	}
	t.Text, t.Usage = string(said), total.Known()
	return t, err
}

func (e opencodeEvent) usage() claudeUsage {
	tokens := e.Part.Tokens
	return claudeUsage{
		Input: tokens.Input, Output: tokens.Output + tokens.Reasoning,
		CacheRead: tokens.Cache.Read, CacheWrite: tokens.Cache.Write,
	}
}

// toolOutcome also says what went wrong. A denial is put in synod's words, since the CLI's name neither tool nor path.
func (e opencodeEvent) toolOutcome() (toolOutcome, string) {
	state := e.Part.State
	switch {
	case e.Part.Tool == "invalid", strings.HasPrefix(state.Error, "Model tried to call unavailable tool"):
		return toolDenied, "it has no tool " + e.Part.Tool
	case strings.HasPrefix(state.Error, "The user has specified a rule"),
		strings.HasPrefix(state.Error, "The user rejected"):
		return toolDenied, "it may not use " + state.Input.of(e.Part.Tool).Tool
	case state.Status == "error":
		return toolFailed, state.Error
	default:
		return toolWorked, ""
	}
}

func (opencode) Describe(line []byte) Doing {
	e, _ := decodeEvent[opencodeEvent](line)
	doing := e.Part.State.Input.of(e.Part.Tool)
	doing.Text = cmp.Or(e.Part.Text, e.Error.Data.Message)
	return doing
}
