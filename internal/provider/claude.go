package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

// claude drives Claude Code.
type claude struct{}

// claudeAnswerTool is the tool through which the model hands in an answer that has a schema.
const claudeAnswerTool = "StructuredOutput"

func (claude) Capabilities() Capabilities {
	return Capabilities{Program: Claude, Tested: "2.1.328", ToolsOff: true, Effort: true, KnownTools: true, ReadOnlyShell: true}
}

func (claude) Login() string { return "claude auth login" }

func (claude) Interactive(session string) ([]string, bool) {
	return append([]string{"--setting-sources", "user", "--strict-mcp-config"}, option("--resume", session)...), true
}

func (claude) Inspect(ctx context.Context, installed Installation) Setup {
	return installed.billing(ctx, []string{"ANTHROPIC_API_KEY"}, "auth", "status")
}

func (claude) Invoke(r Request) (Invocation, error) {
	// Under dontAsk, Bash runs only what Claude Code knows to be read-only, such as git log.
	rights := []string{"--tools", "Read,Grep,Glob,Bash", "--permission-mode", "dontAsk"}
	switch access := r.Key.Kind.Access(); {
	case access == run.AccessNone:
		rights[1] = ""
	case access == run.AccessWrite && r.Grant == run.GrantFull:
		rights = []string{"--tools", "Read,Grep,Glob,Edit,Write,Bash", "--allowedTools", "Bash", "--permission-mode", "acceptEdits"}
	case access == run.AccessWrite && r.Grant == run.GrantEdit:
		rights = []string{"--tools", "Read,Grep,Glob,Edit,Write,Bash", "--permission-mode", "acceptEdits"}
	}
	if !r.Provider.Inherit || r.Key.Kind.Access() == run.AccessNone {
		rights = append(rights, "--strict-mcp-config", "--disable-slash-commands", "--settings", `{"disableAllHooks":true}`)
	} else {
		rights[1] += ",Skill"
	}
	state := stateDir(r.Shell, "CLAUDE_CONFIG_DIR", ".claude")
	if r.Fork {
		rights = append(rights, "--fork-session")
	}
	return Invocation{
		Argv: slices.Concat(r.Provider.Command, []string{
			"-p", "--output-format", "stream-json", "--verbose",
			// The repository's hooks, MCP servers and key helper stay off.
			"--setting-sources", "user", "--add-dir", r.Scratch, "--json-schema", string(r.Schema),
		}, rights, option("--model", r.Seat.Model), option("--effort", r.Seat.Effort), option("--resume", r.Session), r.Provider.Args),
		// Without the first, an @path in a diff would inline that file. Retries are the workflow's job.
		Env:     []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_MAX_RETRIES=2"},
		State:   []string{state, filepath.Join(r.Shell.Get("HOME"), ".claude.json")},
		Guarded: below(state, "settings.json", "CLAUDE.md", "hooks", "plugins", "skills", "agents", "commands"),
	}, ensure(state)
}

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

	IsError     bool            `json:"is_error"`
	APIStatus   int             `json:"api_error_status"`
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
	err := eachEvent(stream, func(e claudeEvent) {
		t.Thread, t.Model = cmp.Or(t.Thread, e.SessionID), cmp.Or(t.Model, e.Model)
		switch {
		case e.Type == "rate_limit_event" && e.RateLimit.Status == "rejected" && e.RateLimit.ResetsAt > 0:
			t.RetryAt = time.Unix(e.RateLimit.ResetsAt, 0).UTC()
		case e.Type == "assistant" && e.Error != "":
			class = e.Error
		case e.Type == "assistant":
			t.Session, class = e.SessionID, ""
			if e.Message.ID != message { // each block of a message repeats its usage
				e.Message.Usage.addTo(&streamed)
				message, t.Usage = e.Message.ID, streamed.Known()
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
			t.Final, t.Usage, t.Text = true, e.usage(), e.answer(string(sinceTool))
			if e.IsError {
				t.Code, t.Message = e.failure(class), cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype)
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
	case class == "rate_limit":
		return run.CodeUsageLimit
	case class == "model_not_found":
		return run.CodeUnknownModel
	case class == "server_error":
		return run.CodeServer
	case class == "billing_error", class == "invalid_request", strings.HasPrefix(e.Subtype, "error_max_"):
		return run.CodeRejected
	default:
		return httpFailure(e.APIStatus)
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
