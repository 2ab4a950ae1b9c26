package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/styled"
	"github.com/synod/synod/internal/text"
)

// In a result, a finding's claim and its quote are cut after this many rows.
const maxClaimRows, maxQuoteRows = 4, 3

// indented is the screen for what stands under a finding's title.
func (s screen) indented() (inner screen, margin styled.Row) {
	margin = styled.Row{styled.Spaces(2)}
	s.width -= margin.Width()
	return s, margin
}

func (s screen) title(f analysis.Finding, after ...styled.Span) []styled.Row {
	lead := styled.Row{styled.Style{Colour: colourOf(string(f.Severity))}.Of("● ")}
	words := slices.Concat(withCode(styled.Bold, f.Title), after)
	return styled.Hang(lead, styled.Wrap(s.width-lead.Width(), words...))
}

// briefFinding has the start of the claim, the quoted lines and the essence of a proof.
func (s screen) briefFinding(f analysis.Finding) []styled.Row {
	inner, margin := s.indented()
	claim := slices.DeleteFunc(inner.foreign(f.Detail), func(row styled.Row) bool { return len(row) == 0 })
	body := firstRows(claim, maxClaimRows)
	if quote, found := mainQuote(f); found {
		code := quotedLines(quote).Rows(inner.width)
		body = slices.Concat(body, inner.line(s.placeStyle(quote), place(quote)), firstRows(code, maxQuoteRows))
	}
	if f.Receipt != nil {
		body = append(body, inner.line(styled.Plain, receiptLine(f.Receipt))...)
	}
	proof := inner.own(func(d *document) { d.proof(s.Whole, f) })
	body = append(body, slices.DeleteFunc(proof, func(row styled.Row) bool { return len(row) == 0 })...)
	return slices.Concat(s.title(f, styled.Faint.Of(" "+text.Line(f.ID))), styled.Indent(margin, body))
}

func firstRows(rows []styled.Row, most int) []styled.Row {
	if len(rows) <= most+1 { // the mark takes a row too
		return rows
	}
	return append(rows[:most], styled.Row{styled.Faint.Of("… " + text.Count(len(rows)-most, "more line"))})
}

// inContext is a quote among the lines around it, if the record has those.
func inContext(e run.Evidence) styled.Listing {
	if e.Excerpt == nil {
		quote := strings.Trim(text.Clip(e.Quote, maxQuoteLength), "\n")
		return styled.Listing{Path: e.Path, Lines: strings.Split(quote, "\n")}
	}
	lines := make([]string, len(e.Excerpt.Lines))
	for i, line := range e.Excerpt.Lines {
		lines[i] = text.Clip(line, maxQuoteLength)
	}
	return styled.Listing{Path: e.Path, Lines: lines, First: e.Excerpt.FirstLine, From: e.Line, To: e.EndLine}
}

func quotedLines(e run.Evidence) styled.Listing {
	l := inContext(e)
	from, to := l.From-l.First, min(l.To-l.First+1, len(l.Lines))
	if l.First > 0 && 0 <= from && from < to {
		l.Lines, l.First = l.Lines[from:to], l.From
	}
	return l
}

func (s screen) quotes(evidence []run.Evidence, show func(run.Evidence) styled.Listing) [][]styled.Row {
	blocks := make([][]styled.Row, len(evidence))
	for i, e := range evidence {
		blocks[i] = slices.Concat(s.line(s.placeStyle(e), place(e)), show(e).Rows(s.width))
	}
	return blocks
}

func (s screen) field(label string, f run.Field) []styled.Row {
	inner, margin := s.indented()
	body := inner.foreign(f.Text)
	for _, item := range f.Items {
		body = append(body, styled.Hang(styled.Row{styled.Faint.Of("- ")}, styled.Markdown(inner.width-2, item, nil))...)
	}
	body = append(body, slices.Concat(inner.quotes(f.Evidence, quotedLines)...)...)
	return slices.Concat(s.line(styled.Bold, label+":"), styled.Indent(margin, body))
}

// statement is what one seat says, under a line that names the seat.
func (s screen) statement(head styled.Row, words string, evidence []run.Evidence) []styled.Row {
	inner, margin := s.indented()
	body := slices.Concat(inner.foreign(words), slices.Concat(inner.quotes(evidence, quotedLines)...))
	return slices.Concat(styled.Wrap(s.width, head...), styled.Indent(margin, body))
}

func (s screen) wholeFinding(f analysis.Finding) []styled.Row {
	inner, margin := s.indented()
	facts := inner.own(func(d *document) { d.add(findingFacts(s.Whole, f)) })
	blocks := [][]styled.Row{slices.Concat(s.title(f), styled.Indent(margin, facts)), s.foreign(f.Detail)}
	blocks = append(blocks, s.quotes(f.Evidence, inContext)...)
	for _, field := range f.Fields {
		blocks = append(blocks, s.field(field.Title, field))
	}
	blocks = append(blocks, s.own(func(d *document) {
		d.medium = alone
		d.reproduction(f, false)
		d.proof(s.Whole, f)
	}))
	asked := s.own(func(d *document) { d.asked(f.Asked) })
	return styled.Stack(append(blocks, s.votes(f), s.merged(f), asked)...)
}

func (s screen) headed(heading string, rows []styled.Row) []styled.Row {
	if len(rows) == 0 {
		return nil
	}
	return slices.Concat(s.line(styled.Bold, heading), rows)
}

func (s screen) votes(f analysis.Finding) []styled.Row {
	var rows []styled.Row
	for _, v := range f.Votes {
		verdict := styled.Faint.Of(voteWord(v))
		if v.Counted {
			verdict = tinted(voteWord(v))
		}
		head := styled.Row{styled.Plain.Of(fmt.Sprintf("%s, round %d: ", v.Worker, v.Round)), verdict}
		rows = append(rows, s.statement(head, v.Reason, v.Evidence)...)
	}
	return s.headed("Votes", rows)
}

func (s screen) merged(f analysis.Finding) []styled.Row {
	var rows []styled.Row
	for _, m := range mergedInto(f) {
		head := styled.Row{styled.Plain.Of(m.Author() + ", "), tinted(string(m.Severity)), styled.Plain.Of(": ")}
		rows = append(rows, s.statement(append(head, withCode(styled.Plain, m.Title)...), m.Detail, m.Evidence)...)
	}
	return s.headed("Merged into it", rows)
}
