package report

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/workspace"
)

// PullCode is the code that a posted review is about.
type PullCode struct {
	// Patches are the pull request's, by path.
	Patches map[string]string
	// Fixes are those of the proven findings that edit one file, by the finding's id.
	Fixes map[string]workspace.Edit
}

// PullReview holds the confirmed findings, and the others that stand and reach failOn. Those set aside get a line.
// A finding on a line that the diff adds is a comment there; the forge refuses other lines, so those go in the body.
func PullReview(r *record.Record, failOn run.Severity, code PullCode) forge.Review {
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
		if !postedInFull(f, failOn) {
			update := fmt.Sprintf("**Now %s:** %s", standing(f), inline(f.Title))
			review.Comments = append(review.Comments, forge.Comment{Finding: f.ID, Body: update})
			continue
		}
		d := document{medium: onForge}
		f.Receipt, f.Repro = nil, ""
		d.finding(r, f, false)
		comment := forge.Comment{Finding: f.ID, Body: d.String(), Suggestion: suggestionFor(r, f, code)}
		comment.Brief = briefLine(f)
		for _, e := range slices.Backward(f.Evidence) {
			if line := addedLine(code.Patches[e.Path], e.Line, e.EndLine); e.Source == run.InSnapshot && line > 0 {
				comment.Path, comment.Line = e.Path, line
			}
		}
		review.Comments = append(review.Comments, comment)
		if comment.Line == 0 {
			body.add(d.String())
		}
	}
	for _, c := range chapters(r) {
		if c.Aside {
			body.list("**"+inline(c.Title)+"**", bullets(c.Findings, asideLine))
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

func briefLine(f analysis.Finding) string {
	quotes := run.Checked(f.Evidence)
	return fmt.Sprintf("%s **%s** %s", code(f.ID), f.Severity, inline(f.Title+places(quotes[:min(len(quotes), 1)])))
}

func postedInFull(f analysis.Finding, failOn run.Severity) bool {
	gated := run.Reaches(f.Severity, failOn)
	if f.Aside != "" {
		return gated && f.Status == run.Confirmed // it fails the gate all the same
	}
	return f.Status == run.Confirmed || gated && f.Status.Stands()
}

// suggestionFor is the finding's comment with its fix as a suggestion, or nil if that does not fit.
func suggestionFor(r *record.Record, f analysis.Finding, code PullCode) *forge.Suggestion {
	edit, exists := code.Fixes[f.ID]
	if !exists {
		return nil
	}
	fix, fits := suggest(edit, code.Patches[edit.Path])
	if !fits {
		return nil
	}
	d := document{medium: besideSuggestion}
	d.finding(r, f, false)
	// A suggestion that was cut would still be applied, so only the text before it may be.
	block := fix.block()
	body := clip(d.String(), forge.MaxBody-len(block)-1)
	return &forge.Suggestion{Body: body + "\n" + block, Path: edit.Path, First: fix.First, Last: fix.Last}
}
