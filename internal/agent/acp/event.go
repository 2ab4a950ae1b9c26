package acp

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/synod/synod/internal/run"
)

// Event is one line of the bridge's output.
type Event struct {
	Type EventType `json:"type"`
	// Session, Model and Resumable belong to EventSession.
	Session   string `json:"session,omitempty"`
	Model     string `json:"model,omitempty"`
	Resumable bool   `json:"resumable,omitempty"`
	// Text is what the agent said, a tool call's title, why that did not work, or the last piece of text in the turn.
	Text    string     `json:"text,omitempty"`
	Outcome Outcome    `json:"outcome,omitempty"`
	Usage   *run.Usage `json:"usage,omitempty"`
	// Failure belongs to EventEnd, and is nil if the agent finished its turn.
	Failure *Failure `json:"failure,omitempty"`
}

// EventType says what an event is about.
type EventType string

// The types of event. A stream with no EventEnd was cut off.
const (
	EventSession EventType = "session"
	EventText    EventType = "text"
	EventTool    EventType = "tool"
	EventResult  EventType = "result"
	// EventUsage has all that the call has used so far.
	EventUsage EventType = "usage"
	// EventAlive only shows that the agent is sending something, such as its thoughts.
	EventAlive EventType = "alive"
	EventEnd   EventType = "end"
)

// Outcome is how a tool call ended.
type Outcome string

// The outcomes.
const (
	Worked Outcome = "worked"
	Denied Outcome = "denied"
	Failed Outcome = "failed"
)

// Failure is why a turn gave no answer.
type Failure struct {
	// Code is empty for an error of the agent's that the protocol does not classify.
	Code run.ErrorCode `json:"code,omitempty"`
	// Status is the number of the agent's error, which some agents take from HTTP.
	Status  int    `json:"status,omitempty"`
	Message string `json:"message"`
}

func (f *Failure) Error() string { return f.Message }

const (
	aliveEvery = 250 * time.Millisecond
	// maxHeld bounds the text that waits for the end of its line.
	maxHeld = 1 << 20
)

// printer writes events. Text is printed in whole lines, so that a log is readable and a secret can be masked.
type printer struct {
	out     io.Writer
	held    strings.Builder
	printed time.Time
}

func (p *printer) print(event Event) {
	p.flush()
	p.write(event)
}

func (p *printer) write(event Event) {
	p.printed = time.Now()
	encoder := json.NewEncoder(p.out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(event) // a stream that lacks its end is a failed call
}

func (p *printer) say(text string) {
	endOfLines := strings.LastIndexByte(text, '\n') + 1
	p.held.WriteString(text[:endOfLines])
	if endOfLines > 0 || p.held.Len() > maxHeld {
		p.flush()
	}
	p.held.WriteString(text[endOfLines:])
}

func (p *printer) flush() {
	if p.held.Len() > 0 {
		p.write(Event{Type: EventText, Text: p.held.String()})
		p.held.Reset()
	}
}

// alive keeps the supervisor from taking a streaming answer for a stall.
func (p *printer) alive() {
	if time.Since(p.printed) >= aliveEvery {
		p.write(Event{Type: EventAlive})
	}
}
