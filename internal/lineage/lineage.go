// Package lineage recognises a finding from one review to the next, though lines move and words change.
package lineage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/cluster"
	"github.com/synod/synod/internal/consensus"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// How alike the words of two findings must be for them to be the same.
const (
	onSameLines = 0.2
	inSameFile  = 0.6
)

// Locator looks a quote up in the code as it is now.
type Locator func(run.Citation) run.Evidence

// Case is the findings that were grouped as one issue; the first represents them.
type Case []run.Statement

// Tracer relates a run's findings to its past.
type Tracer struct {
	Spec   *run.Spec
	Locate Locator
	// Blind means that no analyser could read the code, so it means nothing that nobody raised a finding again.
	Blind bool
}

// Identify names each case, and says which dismissal applies to it.
func (t Tracer) Identify(cases []Case) []run.Identity {
	identities := make([]run.Identity, len(cases))
	taken := map[string]bool{}
	for _, m := range t.matches(cases) {
		if identities[m.index].ID == "" && !taken[m.id] {
			identities[m.index].ID, taken[m.id] = m.id, true
		}
	}
	// Of two new findings on one quote, the same one must get the plain id in every run.
	order := make([]int, len(cases))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(cases[a][0].Words(), cases[b][0].Words()) })
	for _, i := range order {
		for id := t.anchor(cases[i][0]); identities[i].ID == ""; id = run.ShortDigest(id, cases[i][0].Title) {
			if !taken[id] {
				identities[i].ID, taken[id] = id, true
			}
		}
	}
	for n, dismissal := range t.Spec.Dismissals {
		t.apply(n+1, dismissal, cases, identities)
	}
	return identities
}

// anchor derives an id from what is quoted, and so needs no memory to stay the same.
func (t Tracer) anchor(s run.Statement) string {
	if quotes := run.Checked(s.Evidence); len(quotes) > 0 {
		return run.ShortDigest(t.Spec.Type.Name, quotes[0].Path, text.Squeeze(quotes[0].Quote))
	}
	return run.ShortDigest(t.Spec.Type.Name, strings.ToLower(s.Title))
}

type match struct {
	index int
	id    string
	score float64
}

// matches pairs cases with earlier findings, the likeliest pair first.
func (t Tracer) matches(cases []Case) []match {
	var matches []match
	for _, earlier := range t.earlier() {
		now, _ := t.relocate(run.Anchors(earlier.Evidence))
		for i, c := range cases {
			if score := likeness(c, earlier.Statement, now); score > 0 {
				matches = append(matches, match{i, earlier.ID, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return matches
}

func (t Tracer) earlier() []run.Earlier {
	if t.Spec.Previous == nil {
		return nil
	}
	return t.Spec.Previous.Findings
}

// relocate finds quotes in the code as it is now, and reports whether all are still there.
// A line that was kept and is now deleted, or the reverse, has changed.
func (t Tracer) relocate(quotes []run.Anchor) (spans []run.Span, whole bool) {
	for _, quote := range quotes {
		if e := t.Locate(quote.Citation); e.InCode() && (e.Source == run.InBase) == quote.Deleted {
			spans = append(spans, e.Span())
		}
	}
	return spans, len(spans) == len(quotes)
}

// apply lets a dismissal cover the cases that it describes, as long as its quotes stand.
func (t Tracer) apply(number int, d run.Dismissal, cases []Case, identities []run.Identity) {
	old := run.Statement{Title: d.Title, Detail: d.Detail}
	for _, quote := range d.Evidence {
		old.Evidence = append(old.Evidence, run.Evidence{Citation: quote.Citation, Checked: true, Source: run.InSnapshot})
	}
	spans, whole := t.relocate(d.Evidence)
	for i, c := range cases {
		// Only the representative counts: a wrong grouping must not get a finding dismissed.
		score := likeness(c[:1], old, spans)
		switch {
		case whole && (score > 1 || score > 0 && len(spans) == 0):
			identities[i].Dismissal = number
		case !whole && (score > 0 || identities[i].ID == d.ID):
			identities[i].Lapsed = number
		}
	}
}

// Unraised says what became of the earlier findings that have no case now. Silence fixes nothing:
// the quoted code must have changed, or a worker must show with a quote that it is mended.
func (t Tracer) Unraised(identities []run.Identity, resolved []run.Opinion, inScope func(path string) bool) []run.Earlier {
	var unraised []run.Earlier
	for _, e := range t.earlier() {
		if slices.ContainsFunc(identities, func(id run.Identity) bool { return id.ID == e.ID }) {
			continue
		}
		if e.Open() {
			e.Trend, e.Reason = t.fate(e, resolved, inScope)
			e.Since = t.Spec.ID
		}
		unraised = append(unraised, e)
	}
	return unraised
}

func (t Tracer) fate(e run.Earlier, resolved []run.Opinion, inScope func(string) bool) (run.Trend, string) {
	anchors := run.Anchors(e.Evidence)
	spans, whole := t.relocate(anchors)
	for _, d := range t.Spec.Dismissals {
		if _, holds := t.relocate(d.Evidence); holds && d.ID == e.ID {
			return "", "dismissed: " + d.Reason
		}
	}
	for _, opinion := range resolved {
		if quotes := run.Anchors(opinion.Evidence); opinion.ID == e.ID && len(quotes) > 0 {
			return run.TrendFixed, fmt.Sprintf("%s (%s:%d)", text.Line(opinion.Reason), quotes[0].Path, quotes[0].Line)
		}
	}
	switch {
	case len(anchors) > 0 && !inScope(anchors[0].Path):
		return run.TrendOpen, "outside the paths of this review"
	case t.Blind:
		return run.TrendOpen, "no agent could read the code"
	case !whole:
		return run.TrendFixed, "its quoted code has changed, and nobody raised it again"
	case len(spans) == 0:
		return run.TrendOpen, "nobody raised it again, or showed that it is mended"
	default:
		return run.TrendOpen, "nobody raised it again, but its quoted code is unchanged"
	}
}

// likeness is 0 unless the case is the finding old, whose quotes are now at spans; above 1 if it quotes those lines.
func likeness(c Case, old run.Statement, spans []run.Span) float64 {
	var best float64
	for _, member := range c {
		switch {
		case consensus.Overlap(run.Spans(member.Evidence), spans):
			if words := cluster.Similarity(member.Words(), old.Words()); words >= onSameLines {
				best = max(best, 1+words)
			}
		case shareFile(member, old):
			if words := cluster.Similarity(member.Words(), old.Words()); words >= inSameFile {
				best = max(best, words)
			}
		}
	}
	return best
}

// shareFile also holds for two findings that quote no code.
func shareFile(a, b run.Statement) bool {
	first, second := run.Anchors(a.Evidence), run.Anchors(b.Evidence)
	return len(first)+len(second) == 0 || slices.ContainsFunc(first, func(x run.Anchor) bool {
		return slices.ContainsFunc(second, func(y run.Anchor) bool { return x.Path == y.Path })
	})
}
