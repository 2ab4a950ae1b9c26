package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/styled"
	"github.com/synod/synod/internal/text"
)

// maxWidth keeps prose readable on a wide terminal.
const maxWidth = 120

// longList is the number of findings whose lines can push the verdict out of view, so that it is said again.
const longList = 10

// screen lays one run out for a terminal.
type screen struct {
	selection
	terminal styled.Terminal
	width    int
	// demo means that the run is about a sample, which is not the user's working directory.
	demo bool
}

func newScreen(s selection, terminal styled.Terminal) screen {
	return screen{selection: s, terminal: terminal, width: min(terminal.Width, maxWidth)}
}

// Screen is a run's result for a terminal, where the end is what stays in view. So it ends with the verdict, a line
// for each finding that stands, and the next commands; or else with what waits for approval.
func Screen(r *record.Record, filter Filter, terminal styled.Terminal) string {
	s := newScreen(filter.apply(r), terminal)
	if r.WaitingFor == run.ForApproval {
		return terminal.Render(s.approval())
	}
	return terminal.Render(s.result())
}

// DemoScreen is Screen for a demo that has ended. It advises no command that would call the user's own agents.
func DemoScreen(r *record.Record, terminal styled.Terminal) string {
	s := newScreen(selectAll(r), terminal)
	s.demo = true
	return terminal.Render(s.result())
}

func (s screen) result() []styled.Row {
	stand, others := sortFindings(s.Record)
	work := s.own(func(d *document) {
		d.debug(s.Record)
		d.work(s.Record)
		if s.Type == run.TypePlanning {
			d.plannedWork(s.Record)
		}
	})
	blocks := [][]styled.Row{s.opening(), work, s.sections()}
	for _, f := range stand {
		if f.Aside == "" {
			blocks = append(blocks, s.briefFinding(f))
		}
	}
	blocks = append(blocks, s.settled(others), s.notes(), s.verdict(), s.findingLines(stand))
	if len(stand) > longList {
		blocks = append(blocks, s.headline())
	}
	return styled.Stack(append(blocks, s.next(stand))...)
}

// approval ends on the plan or the pull request, and leaves out nothing of it.
func (s screen) approval() []styled.Row {
	stand, _ := sortFindings(s.Record)
	before := *s.Record
	before.Handoff = nil
	work := s.own(func(d *document) { d.work(&before) })
	proposal := s.own(func(d *document) {
		if s.Handoff != nil && s.Handoff.Drafted {
			d.handoff(s.Record)
		} else {
			d.plannedWork(s.Record)
		}
	})
	return styled.Stack(s.opening(), s.sections(), work, s.notes(), s.verdict(), s.findingLines(stand), proposal)
}

// own shows a part of the Markdown report.
func (s screen) own(write func(*document)) []styled.Row {
	d := document{medium: onScreen}
	write(&d)
	return styled.Markdown(s.width, d.String(), colourOf)
}

// foreign shows what an agent wrote.
func (s screen) foreign(source string) []styled.Row { return styled.Markdown(s.width, source, nil) }

func (s screen) line(style styled.Style, words string) []styled.Row {
	return styled.Wrap(s.width, style.Of(text.Line(words)))
}

// item is a paragraph that hangs from a mark.
func (s screen) item(mark styled.Span, words string) []styled.Row {
	lead := styled.Row{mark, styled.Spaces(1)}
	return styled.Hang(lead, styled.Wrap(s.width-lead.Width(), withCode(styled.Plain, words)...))
}

// withCode is foreign text for one line, with its code spans in their colour.
func withCode(style styled.Style, words string) styled.Row {
	var row styled.Row
	for _, part := range spans(text.Line(words)) {
		own := style
		if part.Code {
			own.Colour = styled.Cyan
		}
		row = append(row, own.Of(part.Text))
	}
	return row
}

func (s screen) opening() []styled.Row {
	title := s.line(styled.Bold, capital(s.Title)+" "+s.ID)
	about := s.line(styled.Faint, subject(s.Whole)+" "+trends(s.Whole))
	return styled.Stack(slices.Concat(title, about), s.foreign(s.Summary))
}

// sections has what a run gives besides findings. Of the rules it has only those that are not known to hold.
func (s screen) sections() []styled.Row {
	rows := s.own(func(d *document) {
		d.section("Questions", bullets(s.Questions, question))
		d.rules(without(s.Rules, func(rule run.Ruling) bool { return rule.Status == run.RuleSatisfied }))
	})
	// The analysers' own summaries say what they looked at, which matters here only if they found nothing.
	foundNothing := len(s.Whole.Findings) == 0 && s.Plan == nil
	sections := without(s.Sections, func(section analysis.Section) bool {
		return section.Name == run.SectionSummary && !foundNothing
	})
	for i, section := range sections {
		if i == 0 || sections[i-1].Name != section.Name {
			rows = styled.Stack(rows, s.line(styled.Bold, section.Title))
		}
		rows = styled.Stack(rows, s.field(section.Worker, section.Field))
	}
	return rows
}

// settled has a line for each finding that needs nothing more.
func (s screen) settled(findings []analysis.Finding) []styled.Row {
	for _, e := range carried(s.Record) {
		if e.Trend == analysis.TrendFixed {
			fixed := analysis.Finding{Statement: e.Statement, Status: run.FindingStatus(analysis.TrendFixed)}
			findings = append(findings, fixed)
		}
	}
	if len(findings) == 0 {
		return nil
	}
	rows := slices.Concat(s.line(styled.Plain, "Other findings"), s.findingLines(findings))
	for _, row := range rows {
		for i := range row {
			row[i].Style = styled.Style{Faint: true, Link: row[i].Style.Link}
		}
	}
	return rows
}

func (s screen) notes() []styled.Row {
	notes := slices.Concat(s.Notes, ToolTrouble(s.Whole))
	if untracked := s.Snapshot.Untracked; len(untracked) > 0 {
		notes = append(notes, "Untracked files that the agents could see: "+text.Capped(untracked, 10)+".")
	}
	var rows []styled.Row
	for _, note := range notes {
		rows = append(rows, s.item(styled.Style{Colour: styled.Yellow}.Of("Note:"), note)...)
	}
	return rows
}

var gateMarks = map[run.Gate]string{run.GatePassed: "-", run.GateFailed: "✗", run.GateUndecided: "?"}

func (s screen) headline() []styled.Row {
	r := s.Whole
	colour := colourOf(string(r.Gate))
	if r.State != run.Done && r.Gate != run.GateFailed {
		colour = colourOf(string(r.State))
	}
	headline := styled.Row{styled.Style{Bold: true, Colour: colour}.Of(text.Line(capital(Headline(r))))}
	if open := stillOpen(r); open > 0 && len(r.Findings) > 0 { // without findings, the headline has it
		style := styled.Style{Bold: true, Colour: styled.Yellow}
		headline = append(headline, style.Of(fmt.Sprintf(" · %d still open from before", open)))
	}
	spent := r.Spending()
	if spent.Calls > 0 {
		calls := text.Count(spent.Calls, "call")
		headline = append(headline, styled.Faint.Of(fmt.Sprintf(" · %s, cost %s", calls, Cost(spent))))
	}
	return styled.Wrap(s.width, headline...)
}

// verdict is the headline and all that qualifies it.
func (s screen) verdict() []styled.Row {
	rows := s.headline()
	for _, status := range []run.Gate{run.GateFailed, run.GateUndecided, run.GatePassed} {
		mark := tinted(string(status))
		mark.Text = gateMarks[status]
		for _, o := range without(s.Obligations, func(o run.Obligation) bool { return o.Status != status }) {
			for _, reason := range o.Reasons {
				rows = append(rows, s.item(mark, reason)...)
			}
		}
	}
	return slices.Concat(rows, s.line(styled.Style{Colour: styled.Yellow}, s.FilterNote()))
}

// colours has synod's own words for how something stands.
var colours = map[styled.Colour][]string{
	styled.Red: {
		string(run.Critical), string(run.High), string(run.GateFailed), string(run.Refute), string(run.Cancelled), "timed",
	},
	styled.Yellow: {
		string(run.Medium), string(run.Contested), string(run.Unverified), string(run.GateUndecided),
		string(run.Incomplete), string(run.Waiting), string(run.Paused), string(statusOpen),
	},
	styled.Green: {
		string(run.Confirmed), string(run.Confirm), string(run.GatePassed), string(run.RuleSatisfied), provenWord,
	},
	styled.Blue: {string(run.Low)},
}

// colourOf goes by the first word, as in "failed with exit code 2".
func colourOf(words string) styled.Colour {
	first, _, _ := strings.Cut(words, " ")
	for colour, known := range colours {
		if slices.Contains(known, strings.TrimSuffix(first, ",")) {
			return colour
		}
	}
	return 0
}

func tinted(words string) styled.Span {
	return styled.Style{Colour: colourOf(words), Bold: words == string(run.Critical)}.Of(words)
}
