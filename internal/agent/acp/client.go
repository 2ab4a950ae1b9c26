package acp

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// The kinds of update that the bridge reads.
const (
	updateUserText   = "user_message_chunk"
	updateAgentText  = "agent_message_chunk"
	updateToolCall   = "tool_call"
	updateToolChange = "tool_call_update"
	updateUsage      = "usage_update"
	updateGooseUsage = "message_usage"
)

// maxTitle bounds a tool call's title in an event.
const maxTitle = 500

const unaskedCommand = "the agent ran a command in its own shell without asking, which this role may not: %s. " +
	"Set the agent to ask before each command"

// client answers what the agent sends, and turns it into events.
type client struct {
	plan Plan
	// abort ends the turn with a failure.
	abort context.CancelCauseFunc
	// waiting has an element for each update that the SDK has queued.
	waiting chan struct{}
	// replayed gets a signal for each part of an earlier conversation.
	replayed chan struct{}

	mu      sync.Mutex
	printer printer
	meter   meter
	// session is set while the turn lasts. What comes before is a replay.
	session string
	calls   map[string]*toolCall
	// said is the text since the last tool call, and lastSaid its last piece.
	said     strings.Builder
	lastSaid string
	// refused and usedTools are about the latest prompt.
	refused, usedTools bool
}

func newClient(plan Plan, out io.Writer, abort context.CancelCauseFunc) *client {
	c := &client{
		plan: plan, abort: abort, printer: printer{out: out}, calls: map[string]*toolCall{},
		waiting: make(chan struct{}, maxWaiting), replayed: make(chan struct{}, 1),
	}
	if plan.Session == "" {
		c.meter.costBefore = new(0.0)
	}
	return c
}

func isUpdate(method string) bool {
	return method == sdk.ClientMethodSessionUpdate || method == methodGooseUpdate
}

func (c *client) handle(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case isUpdate(method):
		<-c.waiting
		c.update(method, params)
		return nil, nil
	case method == sdk.ClientMethodSessionRequestPermission:
		return c.permit(params)
	case method == sdk.ClientMethodFsReadTextFile && c.plan.ServeFiles:
		return c.readFile(params)
	default:
		return nil, sdk.NewMethodNotFound(method)
	}
}

// update has the parts of a session's update that are not about tools. Qwen Code counts tokens in _meta.
type update struct {
	Kind    string `json:"sessionUpdate"`
	Content struct {
		Text string `json:"text"`
	} `json:"content"`
	Usage *tokens `json:"usage"`
	Meta  struct {
		Usage *tokens `json:"usage"`
	} `json:"_meta"`
}

func (c *client) update(method string, params json.RawMessage) {
	var note struct {
		Session string          `json:"sessionId"`
		Update  json.RawMessage `json:"update"`
	}
	var u update
	_ = json.Unmarshal(params, &note) // what cannot be read is passed over, like any update that is unknown here
	_ = json.Unmarshal(note.Update, &u)
	defer c.printer.alive()

	var size sdk.SessionUsageUpdate
	switch {
	case u.Kind == updateUsage && method != methodGooseUpdate && json.Unmarshal(note.Update, &size) == nil:
		c.meter.update(&size)
		c.printUsage()
	case c.session == "":
		c.noteReplay(u.Kind)
	case u.Kind == updateToolCall, u.Kind == updateToolChange:
		c.noteTool(readReport(note.Update), u.Kind == updateToolCall)
	case u.Kind == updateGooseUsage && u.Usage != nil:
		c.meter.request(*u.Usage)
		c.printUsage()
	case u.Kind == updateAgentText && note.Session == c.session: // a subagent's text is no answer
		c.noteText(u)
	}
}

func (c *client) noteReplay(kind string) {
	if kind != updateUserText && kind != updateAgentText && kind != updateToolCall {
		return
	}
	select {
	case c.replayed <- struct{}{}:
	default:
	}
}

func (c *client) noteText(u update) {
	if u.Content.Text != "" {
		c.lastSaid = u.Content.Text
		c.said.WriteString(u.Content.Text)
		c.printer.say(u.Content.Text)
	}
	if u.Meta.Usage != nil {
		c.meter.request(*u.Meta.Usage)
		c.printUsage()
	}
}

func (c *client) printUsage() {
	if usage := c.meter.usage(); usage != nil && c.session != "" {
		c.printer.print(Event{Type: EventUsage, Usage: usage})
	}
}

// track adds a report to its call. An agent may use an id again once its call is over.
func (c *client) track(report toolReport, announced bool) *toolCall {
	call := c.calls[report.ID]
	if call == nil || call.over && announced {
		call = newToolCall(report, announced)
		c.calls[report.ID] = call
	}
	call.note(report)
	c.usedTools = true
	return call
}

func (c *client) noteTool(report toolReport, announced bool) {
	call := c.track(report, announced)
	if call.command != "" || len(call.paths) > 0 {
		c.show(call)
	}
	if call.over || report.Status != sdk.ToolCallStatusCompleted && report.Status != sdk.ToolCallStatusFailed {
		return
	}
	outcome, problem := report.outcome()
	c.finish(call, outcome, problem)
	ran := outcome == Worked || exitCode.MatchString(problem)
	if ran && c.ranUnasked(call) {
		c.abort(failf(run.CodeRejected, unaskedCommand, text.Clip(call.String(), maxTitle)))
	}
}

// ranUnasked notices a shell that the agent's own settings allow. It has the agent's network and key.
func (c *client) ranUnasked(call *toolCall) bool {
	permitted := call.allowed || c.plan.Rights.All || c.plan.Rights.Tool.named(call.name) || c.plan.ReadOnlyMode != ""
	return call.has(sdk.ToolKindExecute) && !permitted
}

func (c *client) show(call *toolCall) {
	if call.shown || !call.counts() {
		return
	}
	call.shown = true
	c.said.Reset()
	c.lastSaid = ""
	c.printer.print(Event{Type: EventTool, Text: text.Clip(call.String(), maxTitle)})
}

func (c *client) finish(call *toolCall, outcome Outcome, problem string) {
	c.show(call)
	call.over = true
	if call.counts() {
		c.printer.print(Event{Type: EventResult, Outcome: outcome, Text: text.Clip(problem, maxTitle)})
	}
}

func (c *client) permit(params json.RawMessage) (any, *sdk.RequestError) {
	var asked struct {
		Call    json.RawMessage        `json:"toolCall"`
		Options []sdk.PermissionOption `json:"options"`
	}
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	report := readReport(asked.Call)
	if call := c.calls[report.ID]; call != nil && call.over {
		delete(c.calls, report.ID)
	}
	call := c.track(report, false)
	c.show(call)
	outcome, allowed := answer(asked.Options, c.plan.Rights.allow(call, report.Kind, c.plan.Dir))
	call.allowed = allowed
	if !allowed {
		c.refused = true
		c.finish(call, Denied, "synod refused "+call.String())
	}
	return sdk.RequestPermissionResponse{Outcome: outcome}, nil
}

// begin starts the turn.
func (c *client) begin(session Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.session = session.Session
	if c.meter.cost != nil {
		c.meter.costBefore = c.meter.cost
	}
	c.printer.print(session)
}

func (c *client) turnEnded(reply promptReply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.meter.turn(reply, c.usedTools)
	c.usedTools = false
	c.printer.print(Event{Type: EventUsage, Usage: c.meter.usage()})
}

// stoppedAtRefusal reports whether the latest prompt met a refusal and got no answer.
func (c *client) stoppedAtRefusal(stop sdk.StopReason) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	refused := c.refused
	c.refused = false
	_, answered := text.LastJSONObject(c.said.String())
	return refused && !answered && (stop == sdk.StopReasonEndTurn || stop == sdk.StopReasonCancelled)
}

func (c *client) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.printer.flush()
}

// end prints the last event.
func (c *client) end(failure *Failure) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, call := range c.calls {
		if !call.over && call.counts() {
			c.printer.print(Event{Type: EventResult, Outcome: Failed, Text: "a tool call never ended"})
		}
	}
	c.printer.print(Event{Type: EventEnd, Text: text.Clip(c.lastSaid, maxTitle), Failure: failure})
	c.printer.out = io.Discard
}
