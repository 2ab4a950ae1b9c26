// Package memory finds what a repository's dismissals and earlier reviews say of the paths at hand, and proposes rules
// from the dismissals.
package memory

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/text"
)

// What a prompt holds of the memory, in bytes of JSON: about 5,000 tokens.
const (
	maxDismissalBytes = 12 << 10
	maxFindingBytes   = 8 << 10
)

// What it holds of one entry, in characters, so that a long one cannot push out the others.
const (
	maxTitle  = 200
	maxDetail = 600
	maxReason = 1000
	maxQuote  = 300
	maxQuotes = 3
)

// maxCandidates bounds how many findings, the latest, have their quotes looked up.
const maxCandidates = 200

// Subject is the code that a run is about.
type Subject struct {
	// AtHand reports whether the run looks at a path.
	AtHand func(path string) bool
	// Locate looks a quote up in the code as it is now.
	Locate func(run.Citation) run.Evidence
	// Open are the findings that the last review left open. Reviewers get those anyway.
	Open    []analysis.Earlier
	Secrets secret.Mask
}

// Known is all that there is to choose from. Dismissals come in the order in which they were made, and the rest
// starts with the latest.
type Known struct {
	Dismissals      []analysis.Dismissal
	OtherDismissals []analysis.BranchDismissal
	PastFindings    []analysis.PastFinding
}

// Choose picks what is about the subject, as far as it fits.
func Choose(known Known, s Subject) *analysis.Memory {
	m := &analysis.Memory{}
	s.addDismissals(m, known)
	s.addPastFindings(m, known)
	return m
}

// relevance orders entries. Among equals, the later one comes first.
type relevance struct {
	// stands means that all the entry's quotes are still in the code.
	stands   bool
	severity run.Severity
}

func (r relevance) compare(other relevance) int {
	switch {
	case r.stands == other.stands:
		return cmp.Compare(other.severity.Rank(), r.severity.Rank())
	case r.stands:
		return -1
	default:
		return 1
	}
}

type candidate[Entry any] struct {
	entry Entry
	relevance
}

// fit takes the most relevant entries until one has no room, and returns the room that is left.
func fit[Entry any](candidates []candidate[Entry], room int) (entries []Entry, left int) {
	slices.SortStableFunc(candidates, func(a, b candidate[Entry]) int { return a.compare(b.relevance) })
	for _, c := range candidates {
		encoded, _ := json.MarshalIndent(c.entry, "", "  ") // it is only strings and numbers
		if len(encoded) > room {
			return entries, 0
		}
		room -= len(encoded)
		entries = append(entries, c.entry)
	}
	return entries, room
}

func (s Subject) addDismissals(m *analysis.Memory, known Known) {
	var own []candidate[analysis.Dismissal]
	for _, d := range slices.Backward(known.Dismissals) {
		if s.concerns(d) {
			own = append(own, candidate[analysis.Dismissal]{s.shortDismissal(d), s.relevanceOf(d.Finding())})
		}
	}
	var others []candidate[analysis.BranchDismissal]
	for _, d := range known.OtherDismissals {
		if s.concerns(d.Dismissal) {
			short := analysis.BranchDismissal{Dismissal: s.shortDismissal(d.Dismissal), Branch: s.clip(d.Branch, maxTitle)}
			others = append(others, candidate[analysis.BranchDismissal]{short, s.relevanceOf(d.Finding())})
		}
	}
	room := maxDismissalBytes
	m.Dismissals, room = fit(own, room)
	m.OtherDismissals, _ = fit(others, room)
	m.LeftOut.Unrelated = len(known.Dismissals) - len(own)
	m.LeftOut.Dismissals = len(own) + len(others) - len(m.Dismissals) - len(m.OtherDismissals)
}

// concerns is also true of a dismissal that quotes no code, since that holds everywhere.
func (s Subject) concerns(d analysis.Dismissal) bool {
	return len(d.Evidence) == 0 || s.quotesAtHand(d.Finding()) || s.isOpen(d.ID)
}

func (s Subject) quotesAtHand(item run.Item) bool {
	return slices.ContainsFunc(item.Evidence, func(quote run.Citation) bool { return s.AtHand(quote.Path) })
}

func (s Subject) isOpen(id string) bool {
	return slices.ContainsFunc(s.Open, func(e analysis.Earlier) bool { return e.ID == id })
}

func (s Subject) addPastFindings(m *analysis.Memory, known Known) {
	dismissed := map[string]bool{}
	for _, d := range known.Dismissals {
		dismissed[d.ID] = true
	}
	for _, d := range known.OtherDismissals {
		dismissed[d.ID] = true
	}
	var candidates []candidate[analysis.PastFinding]
	total := 0
	for _, past := range known.PastFindings {
		if !s.quotesAtHand(past.Finding) || dismissed[past.Finding.ID] || s.isOpen(past.Finding.ID) {
			continue
		}
		total++
		if total > maxCandidates {
			continue
		}
		rank := s.relevanceOf(past.Finding)
		past.Finding = s.shortFinding(past.Finding)
		past.Finding.Outdated = !rank.stands
		past.Branch = s.clip(past.Branch, maxTitle)
		candidates = append(candidates, candidate[analysis.PastFinding]{past, rank})
	}
	m.PastFindings, _ = fit(candidates, maxFindingBytes)
	m.LeftOut.PastFindings = total - len(m.PastFindings)
}

func (s Subject) relevanceOf(item run.Item) relevance {
	gone := func(quote run.Citation) bool { return s.Locate(quote).Source != run.InSnapshot }
	return relevance{stands: !slices.ContainsFunc(item.Evidence, gone), severity: item.Severity}
}

func (s Subject) shortDismissal(d analysis.Dismissal) analysis.Dismissal {
	d.ID, d.Title, d.Detail = s.clip(d.ID, maxTitle), s.clip(d.Title, maxTitle), s.clip(d.Detail, maxDetail)
	d.Reason = s.clip(d.Reason, maxReason)
	d.Evidence = slices.Clone(d.Evidence[:min(len(d.Evidence), maxQuotes)])
	for i, quote := range d.Evidence {
		d.Evidence[i].Citation = s.shortQuote(quote.Citation)
	}
	return d
}

func (s Subject) shortFinding(item run.Item) run.Item {
	item.Title, item.Detail = s.clip(item.Title, maxTitle), s.clip(item.Detail, maxDetail)
	item.Evidence = slices.Clone(item.Evidence[:min(len(item.Evidence), maxQuotes)])
	for i, quote := range item.Evidence {
		item.Evidence[i] = s.shortQuote(quote)
	}
	return item
}

// shortQuote also gives a quote that still stands its place of now.
func (s Subject) shortQuote(quote run.Citation) run.Citation {
	if now := s.Locate(quote); now.Source == run.InSnapshot {
		quote.Path, quote.Line = now.Path, now.Line
	}
	quote.Quote = s.clip(quote.Quote, maxQuote)
	return quote
}

// clip masks secrets first, since the start of a secret would no longer be recognised.
func (s Subject) clip(words string, limit int) string { return text.Clip(s.Secrets.Text(words), limit) }
