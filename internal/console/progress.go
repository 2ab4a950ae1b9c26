package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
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
)

// Progress narrates a run: a line for each event and, on a terminal, a live pane for each seat.
type Progress struct {
	console *Console
	folder  store.Folder
	spec    *frozen.Spec

	last    *record.Record
	host    string
	calls   map[run.CallKey]*liveCall
	told    map[control.Wait]bool
	said    map[string]bool
	drawnAt time.Time
	// settled means that the findings have been shown for the summary that is being written.
	settled bool
}

type liveCall struct {
	stream   *Stream
	doing    provider.Doing
	unlogged string
	loggedAt time.Time
	ended    bool
}

// Progress starts the narration of a run. The caller closes it.
func (c *Console) Progress(folder store.Folder, spec *frozen.Spec) *Progress {
	if c.Interactive() && !isDumb() {
		c.live = startLiveView(c.In, c.Err)
	}
	if c.said == nil {
		c.said = map[string]map[string]bool{}
	}
	if c.said[folder.ID] == nil {
		c.said[folder.ID] = map[string]bool{}
	}
	return &Progress{
		console: c,
		folder:  folder,
		spec:    spec,
		calls:   map[run.CallKey]*liveCall{},
		told:    map[control.Wait]bool{},
		said:    c.said[folder.ID],
	}
}

// Observe reports what is new in the record. It may be called as often as the caller likes.
func (p *Progress) Observe(r *record.Record) {
	if r == p.last && time.Since(p.drawnAt) < redrawEvery {
		return
	}
	p.last = r
	p.drawnAt = time.Now()
	for _, d := range r.Dispatches {
		if call := p.call(d.CallKey); !call.ended {
			call.ended = true
			p.event(d.Worker, "%s %s", d.Label(), outcome(d))
		}
	}
	if r.Host != p.host {
		p.host = r.Host
		p.event(self, "the run is on %s", r.Host)
	}
	p.observeProofs(r)
	p.observeSettled(r)
	p.observeBuild(r)
	p.observeFollowing(r)
	for _, wait := range r.Waits {
		if !p.told[wait] {
			p.told[wait] = true
			p.event(cmp.Or(wait.Worker, wait.Stage, self), "%s", waiting(wait))
		}
	}
	for _, active := range r.Active {
		p.working(active)
	}
	if p.console.live != nil {
		p.console.live.show(p.frame(r))
	} else if p.console.ErrorIsTerminal() {
		p.observeCommands()
	}
}

// observeCommands names synod's own commands on a terminal that has no live view.
func (p *Progress) observeCommands() {
	for _, command := range recorder.ActiveCommands(p.folder) {
		if !command.Queued {
			p.once("%s started: %s", command.Label(), command.Command)
		}
	}
}

// frame has a pane for each command and each call under way, and one for each seat that has none.
func (p *Progress) frame(r *record.Record) frame {
	f := frame{
		title:  fmt.Sprintf("%s %s · %s", r.Title, r.ID, report.Headline(r)),
		status: fmt.Sprintf("%s · cost %s", time.Since(r.CreatedAt).Round(time.Second), report.Cost(r.Spending())),
	}
	if len(r.Archives) > 0 {
		f.status += " in the latest turns"
	}
	for _, command := range recorder.ActiveCommands(p.folder) {
		status := fmt.Sprintf("%s · %s", text.Line(command.Label()), time.Since(command.StartedAt).Round(time.Second))
		doing := provider.Doing{Tool: text.Clip(text.Line(command.Command), logWidth)}
		f.panes = append(f.panes, pane{seat: self, status: status, doing: doing, working: true})
	}
	if r.Following != nil { // its seats work only in the runs that it starts
		f.status = text.Line(r.Summary)
		return f
	}
	seen := map[string]bool{}
	for _, seat := range r.Seats {
		if seen[seat.Name] {
			continue
		}
		seen[seat.Name] = true
		idle := pane{seat: seat.Name, status: "idle", cost: report.Cost(r.Spending(seat.Name))}
		before := len(f.panes)
		for _, active := range r.Active {
			if active.Worker == seat.Name {
				status := fmt.Sprintf("%s · %s", active.Label(), time.Since(active.StartedAt).Round(time.Second))
				f.panes = append(f.panes, pane{seat.Name, status, idle.cost, p.call(active.CallKey).doing, true})
			}
		}
		if i := slices.IndexFunc(r.Waits, func(w control.Wait) bool { return w.Worker == seat.Name }); i >= 0 {
			idle.status = waiting(r.Waits[i])
		}
		if len(f.panes) == before {
			f.panes = append(f.panes, idle)
		}
	}
	return f
}

func (p *Progress) once(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if !p.said[line] {
		p.said[line] = true
		p.event(self, "%s", line)
	}
}

// observeProofs also says that synod is at work after a prover's call, since the tests can take minutes.
func (p *Progress) observeProofs(r *record.Record) {
	for _, f := range r.Findings {
		if f.Proof != nil {
			p.once("proof of finding %s: %s", f.ID, f.Proof.Status)
		}
	}
	if r.Phase != run.PhaseProof || len(r.Active) > 0 || len(r.Dispatches) == 0 {
		return
	}
	last := r.Dispatches[len(r.Dispatches)-1]
	if last.Kind == run.KindProve && last.Status == run.CallCompleted {
		p.once("running the tests of proof %d", last.Round)
	}
}

func (p *Progress) observeBuild(r *record.Record) {
	if s := r.Supervision; s != nil && s.Reason != "" && !r.State.Closed() {
		p.once("not done: %s", s.Reason)
	}
	p.observeDrift(r.Supervision)
	for _, receipt := range r.Receipts {
		if receipt.Check != "" {
			p.once("%.10s %s: %s", receipt.Commit, report.CheckOutcome(receipt), receipt.Command)
		}
	}
	tellProof := func(commit string, proof *build.Proof) {
		if proof != nil && proof.Status != build.NoTests {
			p.once("%.10s proof of the tests: %s", commit, proof.Status)
		}
	}
	tellProof(r.Commit, r.Proof)
	for _, stage := range r.Stages {
		if stage.Run == r.ID {
			tellProof(stage.Commit, stage.Proof)
		}
		if stage.Run == r.ID && stage.State != build.StagePending {
			p.once("stage %s is %s", stage.ID, stage.State)
		}
	}
}

func (p *Progress) observeFollowing(r *record.Record) {
	if r.Following == nil {
		return
	}
	for _, event := range r.Following.Events {
		p.once("%s", report.EventLine(event))
	}
}

// Close gives the terminal back.
func (p *Progress) Close() {
	if p.console.live != nil {
		p.console.live.close()
		p.console.live = nil
	}
}

func (p *Progress) call(key run.CallKey) *liveCall {
	if p.calls[key] == nil {
		p.calls[key] = &liveCall{stream: OpenStream(p.folder, p.spec, key, false)}
	}
	return p.calls[key]
}

// working catches up with a call's stream, and logs it where there is no pane to show it.
func (p *Progress) working(active record.ActiveCall) {
	call := p.call(active.CallKey)
	latest := ""
	call.stream.Read(false, func(doing provider.Doing) {
		short := func(words string) string { return text.Line(text.Clip(words, logWidth)) }
		call.doing.Tool = cmp.Or(short(doing.Tool), call.doing.Tool)
		call.doing.Text = cmp.Or(short(doing.Text), call.doing.Text)
		latest = short(doing.String())
	})
	call.unlogged = cmp.Or(latest, call.unlogged)
	switch {
	case p.console.live != nil:
	case call.loggedAt.IsZero():
		p.event(active.Worker, "%s started", active.Label())
		call.loggedAt = time.Now()
	case call.unlogged != "" && time.Since(call.loggedAt) > logEvery:
		p.event(active.Worker, "… %s", call.unlogged)
		call.unlogged = ""
		call.loggedAt = time.Now()
	}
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

func outcome(d record.Dispatch) string {
	took := report.Elapsed(d.EndedAt.Sub(d.StartedAt))
	if d.Error == nil {
		return "done in " + took
	}
	return fmt.Sprintf("ended after %s with %s: %s", took, d.Error.Code, d.Error.Message)
}

func waiting(wait control.Wait) string {
	switch wait.For {
	case run.ForAnswer:
		return "waits for your answer to " + wait.Question
	case run.ForPull:
		return strings.TrimSuffix("waits for news on the pull request: "+wait.Detail, ": ")
	case run.ForOwnRun:
		return "waits for run " + wait.Detail + ", which needs you"
	case run.ForLimit:
		return recorder.LimitWait(wait)
	case run.ForRun:
		return "waits for run " + wait.Detail + " to end"
	case run.ForRetry:
		return text.Line(recorder.RetryWait(wait))
	default:
		return "waits for: " + string(wait.For)
	}
}
