package report

import (
	"fmt"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/styled"
)

// Single is one finding in full, as `synod show` prints it.
type Single struct {
	// Record is that of the latest run that raised it, and Run is its id.
	Record  *record.Record   `json:"-"`
	Run     string           `json:"run"`
	Finding analysis.Finding `json:"finding"`
	// Later is what the latest review made of it, if that did not raise it again.
	Later *Later `json:"later,omitempty"`
	// DismissedFor is the reason of the user's dismissal, if the project has one of it now.
	DismissedFor string `json:"dismissedFor,omitempty"`
}

// Later is a later review's word on a finding.
type Later struct {
	Run    string         `json:"run"`
	Trend  analysis.Trend `json:"trend"`
	Reason string         `json:"reason,omitempty"`
}

func (s Single) source() string {
	sentence := fmt.Sprintf("From %s %s.", s.Record.Title, s.Run)
	if s.DismissedFor != "" {
		return sentence + " You have dismissed it: " + s.DismissedFor
	}
	if s.Later == nil {
		return sentence
	}
	sentence += fmt.Sprintf(" Review %s lists it as %s", s.Later.Run, trendWord(s.Later.Trend))
	if s.Later.Reason == "" {
		return sentence + "."
	}
	return sentence + ": " + s.Later.Reason
}

// asOfNow is the finding with what has become of it since its run, so that its first line is not out of date.
func (s Single) asOfNow() analysis.Finding {
	f := s.Finding
	switch {
	case s.DismissedFor != "":
		f.Status, f.Aside, f.Trend = run.Dismissed, "", ""
	case s.Later != nil:
		f.Trend, f.Reason = s.Later.Trend, ""
	}
	return f
}

// Markdown is the finding for a pipe.
func (s Single) Markdown() string {
	d := document{medium: alone}
	d.finding(s.Record, s.asOfNow(), false)
	d.add(inline(s.source()))
	return d.String()
}

// Screen is the finding for a terminal.
func (s Single) Screen(terminal styled.Terminal) string {
	view := newScreen(selectAll(s.Record), terminal)
	source := view.line(styled.Faint, s.source())
	return terminal.Render(styled.Stack(view.wholeFinding(s.asOfNow()), source, s.next(view)))
}

func (s Single) next(view screen) []styled.Row {
	f := s.asOfNow()
	steps := askSteps(f)
	open := f.Status.Stands() || f.Status == run.Ungrounded || f.Status == statusOpen
	fixed := s.Later != nil && s.Later.Trend == analysis.TrendFixed
	if open && !fixed && s.Record.State.Closed() {
		steps = append(steps, step{fmt.Sprintf("synod fix %s %s", s.Run, f.ID), "have it fixed"}, view.acceptStep(f))
	}
	if len(steps) == 0 {
		return nil
	}
	return view.steps(steps)
}
