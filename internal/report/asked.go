package report

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/yuin/goldmark"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/styled"
	"github.com/synod/synod/internal/text"
)

// This file shows the questions of `synod ask`, and their answers.

// Reply is the answer to one question as plain text, with its quotes.
func Reply(a analysis.Asked) string {
	blocks := []string{strings.TrimSpace(a.Answer)}
	for _, e := range a.Evidence {
		quote := strings.Trim(text.Clip(e.Quote, maxQuoteLength), "\n")
		blocks = append(blocks, text.Line(quoteLabel(e))+"\n    "+strings.ReplaceAll(quote, "\n", "\n    "))
	}
	return text.Safe(strings.Join(blocks, "\n\n"))
}

// ReplyScreen is Reply for a terminal.
func ReplyScreen(r *record.Record, a analysis.Asked, terminal styled.Terminal) string {
	s := newScreen(selectAll(r), terminal)
	blocks := append([][]styled.Row{s.foreign(a.Answer)}, s.quotes(a.Evidence, quotedLines)...)
	return terminal.Render(styled.Stack(blocks...))
}

// ReplyFacts says who has answered, in which conversation, and how far synod could check the answer.
func ReplyFacts(a analysis.Asked) string {
	switch a.Status {
	case analysis.AskPending:
		return a.Worker + " has not answered yet."
	case analysis.AskCancelled:
		return "The question was cancelled before " + a.Worker + " had answered."
	case analysis.AskFailed:
		return fmt.Sprintf("%s gave no answer (%s).", a.Worker, a.Failure)
	}
	facts := a.Worker + " answered in a new conversation, which was given the whole context."
	if a.Resumed {
		facts = a.Worker + " answered in its own conversation, which was resumed."
	}
	if a.Blind {
		facts += " None of its tool calls worked."
	}
	if len(a.Evidence) == 0 {
		return facts + " It quotes nothing, so synod has checked none of it."
	}
	return fmt.Sprintf("%s Quotes found: %d of %d.", facts, len(run.Checked(a.Evidence)), len(a.Evidence))
}

func quoteLabel(e run.Evidence) string {
	if e.Checked {
		return place(e) + " (found)"
	}
	return place(e)
}

func (d *document) asked(questions []analysis.Asked) {
	for _, a := range questions {
		d.add("**"+inline("Question to "+a.Worker+":")+"** "+inline(a.Question), inline(ReplyFacts(a)), prose(a.Answer))
		for _, e := range a.Evidence {
			d.add(code(quoteLabel(e)) + "\n" + codeBlock(text.Clip(e.Quote, maxQuoteLength)))
		}
	}
}

// askedElsewhere has the questions about the findings that the report only lists, or has from a verifier.
// shown reports whether the report has a finding in full, with its questions under it.
func (d *document) askedElsewhere(r *record.Record, shown func(analysis.Finding) bool) {
	var listed []string
	for _, a := range r.Asked {
		inFull := slices.ContainsFunc(r.Findings, func(f analysis.Finding) bool { return f.ID == a.Finding && shown(f) })
		if inFull || slices.Contains(listed, a.Finding) {
			continue
		}
		listed = append(listed, a.Finding)
		d.add("## Asked about " + code(a.Finding))
		if matching := r.FindingsLike(a.Finding); len(matching) > 0 {
			d.add(inline(matching[0].Title))
		}
		d.asked(r.AskedAbout(a.Finding))
	}
}

func notAside(f analysis.Finding) bool { return f.Aside == "" }

func askedHTML(questions []analysis.Asked) (template.HTML, error) {
	var d document
	d.asked(questions)
	return askedBlocksHTML(d)
}

func askedElsewhereHTML(r *record.Record) (template.HTML, error) {
	var d document
	d.askedElsewhere(r, func(analysis.Finding) bool { return true })
	return askedBlocksHTML(d)
}

// askedBlocksHTML renders Markdown in which foreign text is escaped already. The renderer passes no raw HTML.
func askedBlocksHTML(d document) (template.HTML, error) {
	var out strings.Builder
	err := goldmark.Convert([]byte(d.String()), &out)
	return template.HTML(out.String()), err
}

// ownCalls are the run's calls without those for questions, which may come days after the rest.
func ownCalls(r *record.Record) []record.Dispatch {
	return slices.DeleteFunc(slices.Clone(r.Dispatches), func(d record.Dispatch) bool { return d.Kind == run.KindAsk })
}
