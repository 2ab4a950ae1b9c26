package report

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/styled"
	"github.com/synod/synod/internal/text"
)

// This file has the end of a result on a terminal: a line for each finding, and the next commands.

// A place gives up its folders to leave a title this many columns. With less than minTitle, a title gets its own row.
const roomyTitle, minTitle = 28, 14

// findingLines has id, severity, status, place and title in columns.
func (s screen) findingLines(findings []analysis.Finding) []styled.Row {
	cells := make([][]styled.Row, len(findings))
	for i, f := range findings {
		cells[i] = []styled.Row{{styled.Bold.Of(text.Line(f.ID))}, {tinted(string(f.Severity))}, s.status(f)}
	}
	placeRoom := s.width - styled.Widest(styled.Columns(cells)) - 2*styled.ColumnGap - roomyTitle
	for i, f := range findings {
		cells[i] = append(cells[i], s.shortPlace(f, placeRoom))
	}
	facts := styled.Columns(cells)
	titleStart := styled.Widest(facts) + styled.ColumnGap
	var rows []styled.Row
	for i, f := range findings {
		title := withCode(styled.Plain, f.Title)
		if s.width-titleStart >= minTitle {
			rows = append(rows, slices.Concat(facts[i].Pad(titleStart), title.Truncate(s.width-titleStart)))
			continue
		}
		below := slices.Concat(styled.Row{styled.Spaces(styled.ColumnGap)}, title)
		rows = append(rows, facts[i].Truncate(s.width), below.Truncate(s.width))
	}
	return rows
}

// status is the one word that says most of how a finding stands.
func (s screen) status(f analysis.Finding) styled.Row {
	switch {
	case f.Aside != "":
		return styled.Row{styled.Faint.Of(string(f.Aside))}
	case s.isEarlier(f):
		return styled.Row{styled.Style{Colour: styled.Yellow}.Of(trendWord(analysis.TrendOpen))}
	case f.Proven() && f.Status.Stands():
		return styled.Row{tinted(provenWord)}
	default:
		return styled.Row{tinted(string(f.Status))}
	}
}

// isEarlier reports whether a finding is an open one of an earlier review, which this run has not raised again.
func (s screen) isEarlier(f analysis.Finding) bool {
	return slices.ContainsFunc(s.Whole.Earlier, func(e analysis.Earlier) bool { return e.ID == f.ID && e.Open() })
}

// mainQuote prefers one that a click can open.
func mainQuote(f analysis.Finding) (run.Evidence, bool) {
	quotes := run.Checked(f.Evidence)
	if len(quotes) == 0 {
		return run.Evidence{}, false
	}
	inSnapshot := slices.IndexFunc(quotes, func(e run.Evidence) bool { return e.Source == run.InSnapshot })
	return quotes[max(inSnapshot, 0)], true
}

// shortPlace drops leading folders until the place fits, and always keeps the file's name and the line.
func (s screen) shortPlace(f analysis.Finding, room int) styled.Row {
	quote, found := mainQuote(f)
	if !found {
		return nil
	}
	rest := text.Line(fmt.Sprintf("%s:%d", quote.Path, quote.Line))
	shown := styled.Row{s.placeStyle(quote).Of(rest)}
	for shown.Width() > room && strings.Contains(rest, "/") {
		_, rest, _ = strings.Cut(rest, "/")
		shown[0].Text = "…/" + rest
	}
	return shown
}

// placeStyle links to a file of the working tree. Terminals that can open a file at a line read that from the fragment.
func (s screen) placeStyle(e run.Evidence) styled.Style {
	if !e.Checked || e.Source != run.InSnapshot || !filepath.IsLocal(e.Path) || s.Repository.Root == "" {
		return styled.Faint
	}
	file := filepath.Join(s.Repository.Root, e.Path)
	address := url.URL{Scheme: "file", Host: s.terminal.Host, Path: file, Fragment: strconv.Itoa(e.Line)}
	return styled.Style{Colour: styled.Blue, Link: address.String()}
}

// step is a command that the reader may want next.
type step struct{ command, purpose string }

var purposes = map[string]string{
	"apply": "take the result into your files", "diff": "read what was built", "fix": "have the confirmed ones fixed",
	"reverify": "put the unsettled ones to a vote", "doctor": "see why an agent's tools failed",
}

func (s screen) next(stand []analysis.Finding) []styled.Row {
	if s.demo {
		return s.nextAfterDemo(stand)
	}
	r := s.Whole
	var steps []step
	onRun := func(command string) {
		verb, _, _ := strings.Cut(strings.TrimPrefix(command, "synod "), " ")
		own := step{command, purposes[verb]}
		if verb != "report" && command != "" && !slices.Contains(steps, own) {
			steps = append(steps, own)
		}
	}
	if len(stand) > 0 {
		steps = append(steps, step{"synod show " + stand[0].ID, "read one in full"})
		steps = append(steps, askSteps(stand[0])...)
	}
	onRun(r.Next())
	if r.EndedShort() {
		steps = append(steps, step{r.ResumeCommand(), "go on from here"})
	}
	failed := func(s build.StageRecord) bool { return s.Run == r.ID && s.State == build.StageFailed && s.Base != "" }
	if i := slices.IndexFunc(r.Stages, failed); i >= 0 && r.Pool == "" {
		steps = append(steps, step{"synod open " + r.ID + " --stage " + r.Stages[i].ID, "finish it by hand"})
	}
	if r.State.Settled() && r.Commit == "" && r.Plan == nil && r.Counts().Confirmed > 0 {
		onRun("synod fix " + r.ID)
	}
	if len(stand) > 0 {
		steps = append(steps, s.acceptStep(stand[0]))
	} else {
		steps = append(steps, step{"synod report " + r.ID + " --open", "read the whole report"})
	}
	return s.steps(steps)
}

func (s screen) nextAfterDemo(stand []analysis.Finding) []styled.Row {
	var steps []step
	if len(stand) > 0 {
		steps = append(steps, step{"synod show " + stand[0].ID, "read one in full"})
	}
	steps = append(steps, step{"synod report " + s.ID + " --open", "read the whole report"})
	if apply := s.Whole.Next(); strings.HasPrefix(apply, "synod apply ") {
		steps = append(steps, step{command: shellquote.Join("cd", s.Repository.Root)}, step{apply, purposes["apply"]})
	}
	return s.steps(steps)
}

func askSteps(f analysis.Finding) []step {
	if !slices.Contains(run.FindingStatuses, f.Status) {
		return nil
	}
	return []step{{"synod ask " + f.ID + " 'why?'", "ask an agent about it"}}
}

func (s screen) acceptStep(f analysis.Finding) step {
	if f.Status == statusOpen && s.Gate == run.GateFailed && s.Supervision == nil {
		return step{fmt.Sprintf("synod waive %s %s --reason TEXT", s.ID, f.ID), "accept it as it is"}
	}
	return step{"synod dismiss " + f.ID + " --reason TEXT", "accept it as it is"}
}

// steps never breaks a command, so that it can be copied. One that is long goes without its purpose.
func (s screen) steps(steps []step) []styled.Row {
	const longCommand = 40
	lead := styled.Row{styled.Bold.Of("Next:"), styled.Spaces(1)}
	rows := make([]styled.Row, len(steps))
	column := 0
	for i, step := range steps {
		rows[i] = styled.Row{styled.Style{Colour: styled.Cyan}.Of(text.Line(step.command))}
		if rows[i].Width() <= longCommand {
			column = max(column, rows[i].Width())
		}
	}
	for i, step := range steps {
		explained := append(rows[i].Pad(column+styled.ColumnGap), styled.Faint.Of(step.purpose))
		if step.purpose != "" && rows[i].Width() <= column && lead.Width()+explained.Width() <= s.width {
			rows[i] = explained
		}
	}
	return styled.Hang(lead, rows)
}
