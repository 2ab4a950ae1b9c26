package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/markdown"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed proof.html
	proofSource string
	//go:embed page.css
	pageStyle string
)

var page = sync.OnceValues(func() (*template.Template, error) {
	return template.New("page").Funcs(template.FuncMap{
		"aside":    asideReason,
		"backing":  backing,
		"capital":  capital,
		"carried":  carried,
		"chapters": chapters,
		"cost":     Cost,
		"headline": Headline,
		"join":     strings.Join,
		"lines":    excerptLines,
		"markdown": foreignHTML,
		"place":    place,
		"places":   places,
		"raisers":  raisers,
		"reasons":  ruleReasons,
		"receipt":  receiptLine,
		"safe":     text.Safe,
		"seats":    seatRows,
		"spans":    spans,
		"stance":   stance,
		"standing": standing,
		"subject":  subject,
		"timeline": timeline,
		"tokens":   Tokens,
		"trend":    trendWord,
		"trends":   trends,
		"vote":     voteWord,
		"voters":   voters,
		"works":    buildHTML,
		"style":    func() template.CSS { return template.CSS(pageStyle) },
	}).Funcs(template.FuncMap{
		"counts":      testCounts,
		"notProven":   notProven,
		"patch":       shortPatch,
		"debugEnding": debugEnding,
		"proofFacts":  proofFacts,
		"proofMark":   proofMark,
		"proverWords": proverWords,
		"transcript":  transcript,
	}).Funcs(template.FuncMap{
		"asked":          askedHTML,
		"askedElsewhere": askedElsewhereHTML,
	}).Parse(proofSource + pageSource)
})

func (s selection) html() ([]byte, error) {
	t, err := page()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, s)
	return out.Bytes(), err
}

// buildHTML renders the Markdown of a plan and its stages, in which foreign text is escaped already.
// The renderer passes no raw HTML in any case.
func buildHTML(r *record.Record) (template.HTML, error) {
	var d document
	d.build(r)
	var out strings.Builder
	err := goldmark.New(goldmark.WithExtensions(extension.Table)).Convert([]byte(d.String()), &out)
	return template.HTML(out.String()), err
}

// foreignHTML renders what an agent wrote. Package markdown makes no HTML, link or image of it.
func foreignHTML(source string) (template.HTML, error) {
	rendered, err := markdown.HTML(source)
	return template.HTML(rendered), err
}

type excerptLine struct {
	Number int
	Text   string
	Quoted bool
}

func excerptLines(e run.Evidence) []excerptLine {
	lines := make([]excerptLine, len(e.Excerpt.Lines))
	for i, line := range e.Excerpt.Lines {
		number := e.Excerpt.FirstLine + i
		lines[i] = excerptLine{number, text.Safe(line), e.Line <= number && number <= e.EndLine}
	}
	return lines
}

func voters(r *record.Record) []string {
	return slices.Concat(r.Seats.In(run.Worker), r.Seats.In(run.Critic)).Names()
}

// mark is one step in a seat's stance on a finding.
type mark struct{ Class, Text string }

func stance(f analysis.Finding, seat string) []mark {
	var marks []mark
	if slices.Contains(f.RaisedBy, seat) {
		marks = append(marks, mark{"raised", "raised"})
	}
	for _, v := range f.Votes {
		if v.Worker == seat && v.Counted {
			marks = append(marks, mark{string(v.Verdict), voteWord(v)})
		} else if v.Worker == seat {
			marks = append(marks, mark{string(run.Unsure), voteWord(v)})
		}
	}
	return marks
}

// bar is one call on the timeline, in per cent of the whole.
type bar struct {
	Label, Time string
	Status      run.CallStatus
	Left, Width float64
}

func timeline(r *record.Record) []bar {
	calls := ownCalls(r)
	if len(calls) == 0 {
		return nil
	}
	start := calls[0].StartedAt
	end := slices.MaxFunc(calls, func(a, b record.Dispatch) int { return a.EndedAt.Compare(b.EndedAt) }).EndedAt
	percent := func(d time.Duration) float64 {
		return float64(1000*d.Milliseconds()/max(end.Sub(start).Milliseconds(), 1)) / 10
	}
	bars := make([]bar, len(calls))
	for i, d := range calls {
		took := d.EndedAt.Sub(d.StartedAt)
		bars[i] = bar{
			Label:  fmt.Sprintf("%s: %s", d.Worker, d.Label()),
			Time:   Elapsed(took),
			Status: d.Status,
			Left:   percent(d.StartedAt.Sub(start)),
			Width:  percent(took),
		}
		if d.Error != nil {
			bars[i].Time += ", " + string(d.Error.Code)
		}
	}
	return bars
}
