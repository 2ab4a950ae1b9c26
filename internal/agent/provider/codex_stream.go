package provider

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

type codexEvent struct {
	Type     string     `json:"type"`
	ThreadID string     `json:"thread_id"`
	Message  string     `json:"message"`
	Item     codexItem  `json:"item"`
	Error    codexError `json:"error"`
	Usage    codexUsage `json:"usage"`
}

type codexError struct {
	Message string `json:"message"`
}

// codexItem is a message, or a call of a tool.
type codexItem struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	Status string `json:"status"`
	// These are a shell command's.
	Command  string `json:"command"`
	Output   string `json:"aggregated_output"`
	ExitCode *int   `json:"exit_code"`
	// These are an MCP tool's.
	Arguments toolInput  `json:"arguments"`
	Error     codexError `json:"error"`
	Result    struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"result"`
}

func (i codexItem) isToolCall() bool {
	return i.Type == "command_execution" || i.Type == "file_change" || i.Type == "mcp_tool_call"
}

// outcome needs to know whether a shell command has succeeded yet. Until one has, a command
// that failed cannot be told from one that codex's own sandbox could not start.
func (i codexItem) outcome(shellWorks bool) (toolOutcome, string) {
	ran := i.ExitCode != nil && shellWorks
	switch {
	case i.Status == "declined":
		return toolDenied, "codex declined to run " + i.Command
	case i.Status != "failed", ran:
		return toolWorked, ""
	case len(i.Result.Content) > 0:
		return toolFailed, i.Result.Content[0].Text
	default:
		return toolFailed, cmp.Or(i.Error.Message, i.Output, "it failed with no message")
	}
}

type codexUsage struct {
	Input  int64 `json:"input_tokens"`
	Cached int64 `json:"cached_input_tokens"`
	Output int64 `json:"output_tokens"`
}

func (u codexUsage) usage() *run.Usage {
	return run.Usage{InputTokens: u.Input, CachedInputTokens: u.Cached, OutputTokens: u.Output}.Known()
}

func (codex) Read(stream io.Reader, _ proc.Exit) (Transcript, error) {
	var t Transcript
	var said tail
	var shellWorks bool
	err := eachEvent(stream, func(e codexEvent) {
		switch {
		case e.Type == "thread.started":
			t.Thread = e.ThreadID
		case e.Type == "item.completed" && e.Item.Type == "agent_message":
			t.Session = t.Thread
			said.add(e.Item.Text + "\n")
		case e.Type == "item.completed" && e.Item.isToolCall():
			t.Session = t.Thread
			said = nil
			shellWorks = shellWorks || e.Item.ExitCode != nil && *e.Item.ExitCode == 0
			t.countTool(e.Item.outcome(shellWorks))
		case e.Type == "turn.completed":
			t.Final = true
			t.Usage = e.Usage.usage()
			t.Total = t.Usage
		case e.Type == "turn.failed": // plain error events occur in successful runs too
			t.Final, t.Message = true, e.Error.Message
			t.Code = codexFailure(t.Message)
			t.RetryAt = codexReset(t.Message, time.Now())
			t.Throttled = t.Code == run.CodeUsageLimit && !codexExhausted.MatchString(t.Message)
		}
	})
	t.Text = string(said)
	return t, err
}

var (
	codexStatus  = regexp.MustCompile(`^(?:unexpected status|exceeded retry limit, last status:) (\d{3})`)
	unknownModel = regexp.MustCompile(`(?i)model_not_found|unknown model|` +
		`model\b.{0,80}(does not exist|not found|not supported)`)
	codexExhausted = regexp.MustCompile(`(?i)usage limit|quota exceeded|out of credits|spend cap|upgrade to Plus`)
	codexResetTime = regexp.MustCompile(`again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`)
)

// codexFailure goes by the message of the turn.failed event, since that has no code.
func codexFailure(message string) run.ErrorCode {
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	status := codexStatus.FindStringSubmatch(message)
	switch {
	case unknownModel.MatchString(message):
		return run.CodeUnknownModel
	case codexExhausted.MatchString(message), has("Rate limit reached", "rate limit exceeded"):
		return run.CodeUsageLimit
	case status != nil:
		code, _ := strconv.Atoi(status[1])
		return httpFailure(code)
	case has("sign in again"):
		return run.CodeLogin
	case has("context window", "invalid_request_error"):
		return run.CodeRejected
	case has("high demand", "at capacity", "capacity is unavailable", "stream disconnected"):
		return run.CodeServer
	default:
		return run.CodeFailed
	}
}

// codexReset reads a local time that is cut to the minute, and has no date if that is today's.
func codexReset(message string, now time.Time) time.Time {
	const day, clock = "Jan 2, 2006", "3:04 PM"
	match := codexResetTime.FindStringSubmatch(message)
	if match == nil {
		return time.Time{}
	}
	at, err := time.ParseInLocation(day+" "+clock, cmp.Or(match[1]+match[2], now.Format(day))+" "+match[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute).UTC()
}

func (codex) Describe(line []byte) Doing {
	e, _ := decodeEvent[codexEvent](line)
	switch e.Type {
	case "item.started":
		return Doing{Tool: cmp.Or(e.Item.Command, e.Item.Arguments.Command)}
	case "item.completed":
		return Doing{Text: e.Item.Text}
	default:
		return Doing{Text: cmp.Or(e.Message, e.Error.Message)}
	}
}
