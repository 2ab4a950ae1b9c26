package lineage

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
)

const (
	// sameFault is how alike two findings on the same lines must be, in the words that are not the code's own.
	sameFault = 0.3
	// sameWords is how alike two findings must be for one to repeat the other.
	sameWords = 0.8
	// nearby is how many lines from a dismissed finding's quote a repetition of it may point.
	nearby = 3
)

// apply lets a dismissal cover the cases that it describes, as long as its quotes stand.
func (t Tracer) apply(number int, d analysis.Dismissal, cases []Case, identities []analysis.Identity) {
	old := t.dismissed(d)
	for i, c := range cases {
		// Only the representative counts: a wrong grouping must not get a finding dismissed.
		switch {
		case old.whole && old.covers(c[0]):
			identities[i].Dismissal = number
		case !old.whole && (Likeness(c[:1], old.Statement, old.spans) > 0 || identities[i].ID == d.ID):
			identities[i].Lapsed = number
		}
	}
}

// covering returns a dismissal that covers a finding, if there is one.
func (t Tracer) covering(s run.Statement) (analysis.Dismissal, bool) {
	for _, d := range t.Spec.Dismissals {
		if old := t.dismissed(d); old.whole && old.covers(s) {
			return d, true
		}
	}
	return analysis.Dismissal{}, false
}

// dismissedFinding is a dismissal as it applies to the code of now.
type dismissedFinding struct {
	run.Statement
	spans []run.Span
	// whole means that all its quotes stand.
	whole bool
	// code is the text around its quotes.
	code string
}

func (t Tracer) dismissed(d analysis.Dismissal) dismissedFinding {
	old := dismissedFinding{Statement: run.Statement{Title: d.Title, Detail: d.Detail, Severity: d.Severity}}
	old.spans, old.whole = t.Relocate(d.Evidence)
	for _, quote := range d.Evidence {
		old.Evidence = append(old.Evidence, run.Evidence{Citation: quote.Citation, Checked: true, Source: run.InSnapshot})
		old.code += quote.Quote + "\n"
		if excerpt := t.Locate(quote.Citation).Excerpt; excerpt != nil {
			old.code += strings.Join(excerpt.Lines, "\n") + "\n"
		}
	}
	return old
}

// covers reports whether a finding is the dismissed fault. In doubt it is not, and is voted on.
// The words that a finding takes from the code say where it is, and the others say what is wrong.
func (old dismissedFinding) covers(s run.Statement) bool {
	place, fault := grouping.Divide(old.Words(), old.code)
	newPlace, newFault := grouping.Divide(s.Words(), old.code)
	alike := grouping.Overlap(fault, newFault)
	repeats := old.Words() == s.Words() || alike >= sameWords
	spans := run.Spans(s.Evidence)
	switch {
	case differInOneTerm(old.Statement, s):
		return false
	case len(old.Evidence) == 0:
		return repeats
	case consensus.Overlap(spans, old.spans):
		worse := old.Severity != "" && s.Severity.Rank() > old.Severity.Rank()
		return repeats || alike >= sameFault && !worse
	default:
		// The same words about other lines must name the same code, or else point right beside it.
		namesIt := !slices.ContainsFunc(place, func(term string) bool { return !slices.Contains(newPlace, term) })
		return repeats && namesIt && (len(place) > 0 || consensus.Overlap(spans, widened(old.spans)))
	}
}

// differInOneTerm reports whether two titles are the same but for one term, which the other finding never uses.
// That term may be the whole difference between two faults, as in "accepts an empty list" and "accepts a nil list".
func differInOneTerm(a, b run.Statement) bool {
	shared, onlyA := grouping.Divide(a.Title, b.Title)
	_, onlyB := grouping.Divide(b.Title, a.Title)
	_, strangeToB := grouping.Divide(a.Title, b.Words())
	_, strangeToA := grouping.Divide(b.Title, a.Words())
	return len(shared) > 1 && len(onlyA) == 1 && len(onlyB) == 1 && len(strangeToA) == 1 && len(strangeToB) == 1
}

func widened(spans []run.Span) []run.Span {
	wide := slices.Clone(spans)
	for i := range wide {
		wide[i].From, wide[i].To = wide[i].From-nearby, wide[i].To+nearby
	}
	return wide
}
