package memory

import (
	"fmt"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/text"
)

// maxNamed bounds the ids in a note; the JSON has them all.
const maxNamed = 10

// Notes say what the agents get, and what is left out. They name entries by id alone, since a report may be posted,
// and other branches may be private.
func Notes(m *analysis.Memory) []string {
	var own, others, past []string
	for _, d := range m.Dismissals {
		own = append(own, text.Line(d.ID))
	}
	for _, d := range m.OtherDismissals {
		others = append(others, text.Line(d.ID))
	}
	for _, p := range m.PastFindings {
		past = append(past, text.Line(p.Finding.ID))
	}
	var given, leftOut listing
	given.name(own, "dismissal", "")
	given.name(others, "dismissal", " from other branches")
	given.name(past, "finding", " that earlier reviews confirmed")
	leftOut.count(m.LeftOut.Dismissals, "dismissal", " beyond the size limit")
	leftOut.count(m.LeftOut.PastFindings, "confirmed finding", " beyond the size limit")
	leftOut.count(m.LeftOut.Unrelated, "dismissal", " about other paths")
	var notes []string
	if len(given) > 0 {
		notes = append(notes, "For these paths, the agents are given "+given.String()+".")
	}
	if len(leftOut) > 0 {
		notes = append(notes, "The agents are not given "+leftOut.String()+".")
	}
	return notes
}

// listing is the parts of a sentence.
type listing []string

func (l *listing) name(ids []string, noun, rest string) {
	l.count(len(ids), noun, fmt.Sprintf("%s (%s)", rest, text.Capped(ids, maxNamed)))
}

func (l *listing) count(n int, noun, rest string) {
	if n > 0 {
		*l = append(*l, text.Count(n, noun)+rest)
	}
}

func (l listing) String() string {
	last := len(l) - 1
	if last == 0 {
		return l[0]
	}
	return strings.Join(l[:last], ", ") + " and " + l[last]
}
