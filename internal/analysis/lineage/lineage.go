// Package lineage recognises a finding from one review to the next, though lines move and words change.
package lineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/text"
)

// How alike the words of two findings must be for them to be the same.
const (
	onSameLines = 0.2
	inSameFile  = 0.6
	inOneGroup  = 0.5
)

// Locator looks a quote up in the code as it is now.
type Locator func(run.Citation) run.Evidence

// Case is the findings that were grouped as one issue; the first represents them.
type Case []run.Statement

// Tracer relates a run's findings to its past.
type Tracer struct {
	Spec   *frozen.Spec
	Locate Locator
	// Before looks in the code that the last review saw. It is nil if that is gone.
	Before Locator
	// InScope reports whether the run looks at a path. Nil means that it looks at all.
	InScope func(path string) bool
	// Blind means that no analyser could read the code, so it means nothing that nobody raised a finding again.
	Blind bool
}

// Identify names each case, and says which dismissal applies to it.
func (t Tracer) Identify(cases []Case) []analysis.Identity {
	identities := make([]analysis.Identity, len(cases))
	taken := map[string]bool{}
	for _, m := range t.matches(cases) {
		if identities[m.index].ID == "" && !taken[m.ID] {
			identities[m.index] = m.Identity
			taken[m.ID] = true
		}
	}
	// A new finding on the same quote must not pass for one that the gate depends on, or get its proof.
	for _, e := range t.earlier() {
		taken[e.ID] = taken[e.ID] || t.gates(e) || t.proven(e) || t.incremental() && e.Open()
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
				identities[i].ID = id
				taken[id] = true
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
	analysis.Identity
	index int
	score float64
}

// matches pairs cases with earlier findings, the likeliest pair first.
func (t Tracer) matches(cases []Case) []match {
	if len(t.earlier()) == 0 {
		return nil
	}
	vocabulary := grouping.Vocabulary{}
	members := make([][]profile, len(cases))
	substitutes := make([][]profile, len(cases))
	for i, c := range cases {
		members[i] = profilesOf(c, vocabulary)
		if t.canSubstitute(c[0]) {
			substitutes[i] = members[i][:1]
		}
	}
	var matches []match
	for _, earlier := range t.earlier() {
		old := profileOf(earlier.Statement, vocabulary)
		old.spans, _ = t.Relocate(run.Anchors(earlier.Evidence))
		proven := t.proven(earlier)
		candidates := members
		if t.comesBack(earlier) {
			candidates = substitutes
		}
		for i, c := range candidates {
			// A proof goes with the id, so sharing a line and a few words is not enough to get that.
			if proven && members[i][0].words.Similarity(old.words) < inOneGroup {
				continue
			}
			if score := likeness(c, &old); score > 0 {
				matches = append(matches, match{t.identityOf(earlier), i, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return matches
}

// canSubstitute reports whether a case's representative can take the place of a finding that the gate depends on.
// It can if it will be voted on, and counts for the gate too.
func (t Tracer) canSubstitute(s run.Statement) bool {
	_, dismissed := t.covering(s)
	return !dismissed && !run.Invented(s.Evidence) && s.Severity.Rank() >= t.Spec.Policy.FailOn.Rank()
}

func (t Tracer) earlier() []analysis.Earlier {
	if t.Spec.Previous == nil {
		return nil
	}
	return t.Spec.Previous.Findings
}

// Relocate finds quotes in the code as it is now, and reports whether all are still there.
// A line that was kept and is now deleted, or the reverse, has changed.
func (t Tracer) Relocate(quotes []run.Anchor) (spans []run.Span, whole bool) {
	for _, quote := range quotes {
		if e := t.Locate(quote.Citation); e.InCode() && (e.Source == run.InBase) == quote.Deleted {
			spans = append(spans, e.Span())
		}
	}
	return spans, len(spans) == len(quotes)
}
