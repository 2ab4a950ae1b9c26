package provider

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

type claudeEvent struct {
	Type      string `json:"type"`
	Subtype   string `json:"subtype"`
	SessionID string `json:"session_id"`
	Model     string `json:"model"`
	// Error is the class of an API failure, on the assistant event that reports it.
	Error   string `json:"error"`
	Message struct {
		ID      string        `json:"id"`
		Content []claudeBlock `json:"content"`
		Usage   claudeUsage   `json:"usage"`
	} `json:"message"`
	RateLimit struct {
		Status   string `json:"status"`
		ResetsAt int64  `json:"resetsAt"`
	} `json:"rate_limit_info"`
	// ToolCall is the call that a permission_denied event is about.
	ToolCall string `json:"tool_use_id"`
	Servers  []struct {
		Name   string `json:"name"`
		Status string `json:"status"`
	} `json:"mcp_servers"`

	IsError     bool            `json:"is_error"`
	APIStatus   int             `json:"api_error_status"`
	APIError    string          `json:"api_error"`
	Result      string          `json:"result"`
	Errors      []string        `json:"errors"`
	Structured  json.RawMessage `json:"structured_output"`
	Usage       claudeUsage     `json:"usage"`
	SessionCost *float64        `json:"total_cost_usd"`
	CallCost    map[string]struct {
		USD float64 `json:"costUSD"`
	} `json:"model_usage_since_last_result"`
}

type claudeBlock struct {
	Type  string          `json:"type"`
	Text  string          `json:"text"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
	// ID is a tool call's, which its result Answers.
	ID      string `json:"id"`
	Answers string `json:"tool_use_id"`
	IsError bool   `json:"is_error"`
	// Content is a result's text, or a list of blocks.
	Content json.RawMessage `json:"content"`
}

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (u claudeUsage) addTo(total *run.Usage) {
	total.InputTokens += u.Input + u.CacheRead + u.CacheWrite
	total.CachedInputTokens += u.CacheRead
	total.OutputTokens += u.Output
}

func (claude) Read(stream io.Reader, _ proc.Exit) (Transcript, error) {
	var t Transcript
	var sinceTool tail
	var class, message string
	var streamed run.Usage
	tools := claudeTools{names: map[string]string{}, denied: map[string]bool{}}
	err := eachEvent(stream, func(e claudeEvent) {
		tools.count(&t, e)
		t.Thread, t.Model = cmp.Or(t.Thread, e.SessionID), cmp.Or(t.Model, e.Model)
		switch {
		case e.Type == "rate_limit_event" && e.RateLimit.Status == "rejected" && e.RateLimit.ResetsAt > 0:
			t.RetryAt = time.Unix(e.RateLimit.ResetsAt, 0).UTC()
		case e.Type == "assistant" && e.Error != "":
			class = e.Error
		case e.Type == "assistant":
			t.Session = e.SessionID
			class = ""
			if e.Message.ID != message { // each block of a message repeats its usage
				e.Message.Usage.addTo(&streamed)
				message = e.Message.ID
				t.Usage = streamed.Known()
			}
			for _, block := range e.Message.Content {
				if block.Type == "tool_use" {
					sinceTool = nil
				}
				if block.Name == claudeAnswerTool {
					sinceTool.add(string(block.Input))
				}
				sinceTool.add(block.Text + "\n")
			}
		case e.Type == "result":
			t.Final = true
			t.Usage = e.usage()
			t.Text = e.answer(string(sinceTool))
			if e.IsError {
				t.Code = e.failure(class)
				t.Message = cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype)
				t.Throttled = t.Code == run.CodeUsageLimit && t.RetryAt.IsZero() && !e.exhausted(class)
			}
		}
	})
	return t, err
}

// answer prefers the closing event, which is sometimes empty, or just a last remark.
func (e claudeEvent) answer(sinceTool string) string {
	if strings.HasPrefix(string(e.Structured), "{") {
		return string(e.Structured)
	}
	return strings.TrimSpace(sinceTool + e.Result)
}

func (e claudeEvent) usage() *run.Usage {
	usage := run.Usage{CostUSD: e.SessionCost}
	e.Usage.addTo(&usage)
	if e.CallCost != nil {
		usage.CostUSD = new(0.0)
		for _, model := range e.CallCost {
			*usage.CostUSD += model.USD
		}
	}
	return usage.Known()
}

func (e claudeEvent) failure(class string) run.ErrorCode {
	switch {
	case e.Subtype == "error_max_structured_output_retries":
		return run.CodeInvalidAnswer
	case class == "authentication_failed":
		return run.CodeLogin
	case class == "rate_limit", e.exhausted(class):
		return run.CodeUsageLimit
	case class == "model_not_found":
		return run.CodeUnknownModel
	case class == "server_error":
		return run.CodeServer
	case class == "invalid_request", strings.HasPrefix(e.Subtype, "error_max_"):
		return run.CodeRejected
	default:
		return httpFailure(e.APIStatus)
	}
}

// exhausted reports whether the plan's quota, the credit or a spending limit is used up.
func (e claudeEvent) exhausted(class string) bool {
	return class == "billing_error" || e.APIError == "usage_limit_reached" ||
		strings.Contains(e.Result, "API usage limits")
}

// claudeTools matches the results of tool calls with the calls.
type claudeTools struct {
	names  map[string]string
	denied map[string]bool
}

func (c claudeTools) count(t *Transcript, e claudeEvent) {
	if e.Subtype == "permission_denied" {
		c.denied[e.ToolCall] = true
	}
	for _, server := range e.Servers {
		if server.Name == ToolServerName && server.Status == "failed" {
			t.countTool(toolFailed, "claude could not start the server that runs its commands")
		}
	}
	for _, block := range e.Message.Content {
		if block.Type == "tool_use" {
			c.names[block.ID] = block.Name
		}
		if block.Type == "tool_result" && c.names[block.Answers] != claudeAnswerTool {
			t.countTool(c.outcome(block))
		}
	}
}

func (c claudeTools) outcome(result claudeBlock) (toolOutcome, string) {
	var said string
	_ = json.Unmarshal(result.Content, &said) // an error is always plain text
	said = strings.TrimSuffix(strings.TrimPrefix(said, "<tool_use_error>"), "</tool_use_error>")
	switch {
	case !result.IsError, c.names[result.Answers] == claudeShell && strings.HasPrefix(said, "Exit code "):
		return toolWorked, ""
	case c.denied[result.Answers], strings.Contains(said, "No such tool available"):
		reason, _, _ := strings.Cut(said, " IMPORTANT:") // the rest is advice to the model
		return toolDenied, reason
	default:
		return toolFailed, said
	}
}

// httpFailure classifies a failure of which only the API's status is known, if that.
func httpFailure(status int) run.ErrorCode {
	switch {
	case status == http.StatusUnauthorized:
		return run.CodeLogin
	case status == http.StatusTooManyRequests:
		return run.CodeUsageLimit
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return run.CodeServer
	case status >= http.StatusBadRequest:
		return run.CodeRejected
	default:
		return run.CodeFailed
	}
}

func (claude) Describe(line []byte) (doing Doing) {
	e, _ := decodeEvent[claudeEvent](line)
	if e.Subtype == "api_retry" {
		return Doing{Text: "retrying after an API error"}
	}
	for _, block := range e.Message.Content {
		input, _ := decodeEvent[toolInput](block.Input)
		switch {
		case e.Type != "assistant":
		case block.Name == claudeAnswerTool:
			doing.Tool = "answering"
		case block.Type == "tool_use":
			doing.Tool = input.of(block.Name).Tool
		default:
			doing.Text += block.Text
		}
	}
	return doing
}
