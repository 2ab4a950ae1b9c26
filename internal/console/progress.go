package console

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/synod/synod/internal/record"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

const (
	redrawEvery = 200 * time.Millisecond
	// logEvery keeps a log readable while it still shows that each seat is alive.
	logEvery = 15 * time.Second
	logWidth = 160
	// self stands where a seat's name would, for what synod does itself.
	self = "synod"
	// A terminal's own wrapping is turned off while the live lines are drawn, so that each takes one row.
	noWrap, wrap, eraseLine = "\x1b[?7l", "\x1b[?7h", "\x1b[A\x1b[2K"
)

// Progress narrates a run: a line for each event and, on a terminal, a live line for each working seat.
type Progress struct {
	console *Console
	folder  store.Folder
	spec    *run.Spec

	last    *run.Record
	calls   map[run.CallKey]*liveCall
	told    map[run.Wait]bool
	said    map[string]bool
	drawn   int
	drawnAt time.Time
}

type liveCall struct {
	stream       *Stream
	doing, shown string
	loggedAt     time.Time
	ended        bool
}

// Progress starts the narration of a run.
func (c *Console) Progress(folder store.Folder, spec *run.Spec) *Progress {
	return &Progress{console: c, folder: folder, spec: spec, calls: map[run.CallKey]*liveCall{}, told: map[run.Wait]bool{}, said: map[string]bool{}}
}

// Introduce says who will work, who pays, and what they will see.
func (c *Console) Introduce(spec *run.Spec) {
	c.Say("Run %s: %s, task %s", spec.ID, spec.Type.Title, spec.Task)
	if spec.Change != nil {
		c.Say("  %s changed since %s", text.Count(len(spec.Change.Files), "file"), spec.Change.BaseName)
	}
	for _, seat := range spec.Seats {
		if first, _ := spec.Seats.Named(seat.Name); first.Role == seat.Role {
			c.Say("  %s: %s", seat.Name, strings.TrimSuffix(fmt.Sprintf("%s, %s, paid by %s", seat.Role, seat.Written(), seat.Billing), ", paid by "))
		}
	}
	if executors := spec.Seats.In(run.Executor); len(executors) > 0 && spec.Type.Name != run.TypeSupervise {
		c.Say("  %s is the executor, and does not verify", executors[0].Name)
	}
	if untracked := spec.Snapshot.Untracked; len(untracked) > 0 {
		c.Say("  untracked files that the agents can see: %s", text.Line(text.Capped(untracked, 10)))
	}
	for _, note := range spec.Notes {
		c.Say("  %s", note)
	}
}

// Observe may be called as often as the caller likes.
func (p *Progress) Observe(r *run.Record) {
	if r == p.last && time.Since(p.drawnAt) < redrawEvery {
		return
	}
	p.Clear()
	p.last, p.drawnAt = r, time.Now()
	for _, d := range r.Dispatches {
		if call := p.call(d.CallKey); !call.ended {
			call.ended = true
			p.event(d.Worker, "%s %s", d.Label(), outcome(d))
		}
	}
	p.observeWorks(r)
	for _, wait := range r.Waits {
		if !p.told[wait] {
			p.told[wait] = true
			p.event(cmp.Or(wait.Worker, wait.Stage, self), "%s", waiting(wait))
		}
	}
	var live []string
	for _, active := range r.Active {
		live = append(live, p.working(active)...)
	}
	if p.drawn = len(live); p.drawn > 0 {
		_, _ = fmt.Fprint(p.console.Err, noWrap, strings.Join(live, "\n"), "\n", wrap)
	}
}

func (p *Progress) observeWorks(r *run.Record) {
	once := func(format string, args ...any) {
		if line := fmt.Sprintf(format, args...); !p.said[line] {
			p.said[line] = true
			p.event(self, "%s", line)
		}
	}
	if s := r.Supervision; s != nil && s.Reason != "" && !r.State.Closed() {
		once("not done: %s", s.Reason)
	}
	for _, receipt := range r.Receipts {
		if receipt.Check != "" {
			once("%.10s %s: %s", receipt.Commit, report.CheckOutcome(receipt), receipt.Command)
		}
	}
	for _, stage := range r.Stages {
		if stage.Run == r.ID && stage.State != run.StagePending {
			once("stage %s is %s", stage.ID, stage.State)
		}
	}
}

// Clear takes the live lines off the terminal.
func (p *Progress) Clear() {
	_, _ = fmt.Fprint(p.console.Err, strings.Repeat(eraseLine, p.drawn))
	p.drawn = 0
}

func (p *Progress) call(key run.CallKey) *liveCall {
	if p.calls[key] == nil {
		p.calls[key] = &liveCall{stream: OpenStream(p.folder, p.spec, key, false)}
	}
	return p.calls[key]
}

// working returns the call's live line, or logs instead where nothing can be redrawn.
func (p *Progress) working(active run.ActiveCall) []string {
	call := p.call(active.CallKey)
	call.stream.Read(false, func(words string) { call.doing = text.Line(text.Clip(words, logWidth)) })
	if width := p.console.width(); width > 0 {
		line := fmt.Sprintf("%s  %s, %s  %s", p.pad(active.Worker), active.Label(), time.Since(active.StartedAt).Round(time.Second), call.doing)
		return []string{text.Clip(line, width-1)}
	}
	switch {
	case call.loggedAt.IsZero():
		p.event(active.Worker, "%s started", active.Label())
	case call.doing != call.shown && time.Since(call.loggedAt) > logEvery:
		p.event(active.Worker, "… %s", call.doing)
		call.shown = call.doing
	default:
		return nil
	}
	call.loggedAt = time.Now()
	return nil
}

func (p *Progress) pad(seat string) string {
	width := len(self)
	for _, name := range p.spec.Seats.Names() {
		width = max(width, len(name))
	}
	return fmt.Sprintf("%-*s", width, seat)
}

func (p *Progress) event(seat, format string, args ...any) {
	p.console.Say("%s  %s", p.pad(seat), text.Clip(text.Line(fmt.Sprintf(format, args...)), 2*logWidth))
}

func outcome(d run.Dispatch) string {
	took := report.Elapsed(d.EndedAt.Sub(d.StartedAt))
	if d.Error == nil {
		return "done in " + took
	}
	return fmt.Sprintf("ended after %s with %s: %s", took, d.Error.Code, d.Error.Message)
}

func waiting(wait run.Wait) string {
	switch wait.For {
	case run.ForAnswer:
		return "waits for your answer to " + wait.Question
	case run.ForLimit:
		return "has reached a usage limit, and goes on at " + record.Clock(wait.Until)
	default:
		return "waits for: " + string(wait.For)
	}
}
