package report

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

var hunkHeader = regexp.MustCompile(`^@@ -\S+ \+(\d+)`)

// PullReview holds the confirmed findings, and the others that stand and reach failOn.
// A finding on a line that the diff adds is a comment there; the forge refuses other lines, so those go in the body.
func PullReview(r *record.Record, failOn run.Severity, patches map[string]string) forge.Review {
	review := forge.Review{Commit: r.Snapshot.Commit}
	var body document
	body.add("**synod: "+inline(Headline(r))+"**", inline(trends(r)), prose(r.Summary))
	if r.HasBlindAnswer() {
		body.add("Not every agent could read the code; the run's own report says why.")
	} else if r.State == run.Incomplete {
		body.add("Not every agent answered; the run's own report says why.")
	}
	body.add(bullets(r.GateReasons(), inline))
	for _, f := range r.Findings {
		if f.Status != run.Confirmed && (!f.Status.Stands() || failOn == "" || f.Severity.Rank() < failOn.Rank()) {
			update := fmt.Sprintf("**Now %s:** %s", f.Status, inline(f.Title))
			review.Comments = append(review.Comments, forge.Comment{Finding: f.ID, Body: update})
			continue
		}
		var d document
		f.Receipt, f.Repro = nil, ""
		d.finding(r, f, false)
		comment := forge.Comment{Finding: f.ID, Body: d.String()}
		for _, e := range slices.Backward(f.Evidence) {
			if line := addedLine(patches[e.Path], e.Line, e.EndLine); e.Source == run.InSnapshot && line > 0 {
				comment.Path, comment.Line = e.Path, line
			}
		}
		review.Comments = append(review.Comments, comment)
		if comment.Line == 0 {
			body.add(d.String())
		}
	}
	for _, e := range carried(r) {
		line := fmt.Sprintf("**%s:** %s (%s)", capital(trendWord(e.Trend)), inline(e.Title), inline(e.Reason))
		body.add(line)
		if e.Trend == analysis.TrendFixed || e.Trend == analysis.TrendChanged {
			review.Comments = append(review.Comments, forge.Comment{Finding: e.ID, Body: line})
		}
	}
	review.Body = clip(body.String(), forge.MaxBody)
	for i, comment := range review.Comments {
		review.Comments[i].Body = clip(comment.Body, forge.MaxBody)
	}
	return review
}

// addedLine is the first line from one to another that a patch adds, or 0.
func addedLine(patch string, from, to int) int {
	number := 0
	for line := range strings.Lines(patch) {
		header := hunkHeader.FindStringSubmatch(line)
		switch {
		case header != nil:
			number, _ = strconv.Atoi(header[1])
		case number == 0, line[0] == '-', line[0] == '\\':
		case line[0] == '+' && from <= number && number <= to:
			return number
		default:
			number++
		}
	}
	return 0
}
