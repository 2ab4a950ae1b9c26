// Package consensus holds the rules by which findings are grouped, voted on and settled.
//
// Workflows call it, so it does no I/O, and a change of behaviour belongs behind GetVersion.
package consensus

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// Groupable returns the claims that take part in grouping and voting.
func Groupable(claims []analysis.Claim) []analysis.Claim {
	return slices.DeleteFunc(slices.Clone(claims), func(c analysis.Claim) bool { return c.Ungrounded })
}

// Group turns claims into cases. Whatever the groups say, each claim ends up in exactly one case:
// unknown and ungrounded ids are ignored, and an id stays in the first group that names it.
// A case is provisionally named after the claim that represents it.
func Group(claims []analysis.Claim, groups [][]string) []analysis.Case {
	free := make(map[string]analysis.Claim, len(claims))
	for _, c := range Groupable(claims) {
		free[c.ID] = c
	}
	var cases []analysis.Case
	for _, group := range groups {
		var members []analysis.Claim
		for _, id := range group {
			if c, ok := free[id]; ok {
				members = append(members, c)
				delete(free, id)
			}
		}
		if len(members) > 0 {
			cases = append(cases, newCase(members))
		}
	}
	for _, c := range claims {
		if _, alone := free[c.ID]; alone || c.Ungrounded {
			cases = append(cases, newCase([]analysis.Claim{c}))
		}
	}
	slices.SortFunc(cases, func(a, b analysis.Case) int { return cmp.Compare(a.ID, b.ID) })
	return cases
}

// newCase puts the best-supported member first, so that an unrelated claim
// cannot borrow the agreement of the others.
func newCase(members []analysis.Claim) analysis.Case {
	support := make(map[string]int, len(members))
	for _, m := range members {
		if support[m.ID] > 0 {
			continue
		}
		cluster := overlapping(m, members)
		count := len(authors(cluster))
		for _, c := range cluster {
			support[c.ID] = count
		}
	}
	slices.SortFunc(members, func(a, b analysis.Claim) int {
		return cmp.Or(
			cmp.Compare(support[b.ID], support[a.ID]),
			cmp.Compare(min(len(b.Spans), 1), min(len(a.Spans), 1)),
			cmp.Compare(b.Severity.Rank(), a.Severity.Rank()),
			cmp.Compare(b.Length, a.Length),
			cmp.Compare(a.ID, b.ID),
		)
	})
	return analysis.Case{Identity: analysis.Identity{ID: members[0].ID}, Members: members}
}

// Raisers lists the seats that have found the case's issue, its representative's author first.
func Raisers(c analysis.Case) []string {
	if c.Members[0].Carried {
		return nil
	}
	return authors(overlapping(c.Members[0], c.Members))
}

// raisingClaims are those that count as a confirming vote.
func raisingClaims(c analysis.Case) []analysis.Claim {
	if c.Members[0].Carried {
		return nil
	}
	equals := slices.DeleteFunc(slices.Clone(c.Members), func(member analysis.Claim) bool { return member.Apart })
	return overlapping(c.Members[0], equals)
}

// overlapping returns first and every claim that is linked to it by overlapping quotes.
func overlapping(first analysis.Claim, claims []analysis.Claim) []analysis.Claim {
	linked := []analysis.Claim{first}
	seen := map[string]bool{first.ID: true}
	for i := 0; i < len(linked); i++ {
		for _, c := range claims {
			if !seen[c.ID] && Overlap(linked[i].Spans, c.Spans) {
				seen[c.ID] = true
				linked = append(linked, c)
			}
		}
	}
	return linked
}

// Overlap reports whether two sets of quotes share a line.
func Overlap(a, b []run.Span) bool {
	return slices.ContainsFunc(a, func(span run.Span) bool { return slices.ContainsFunc(b, span.Overlaps) })
}

func authors(claims []analysis.Claim) []string {
	var names []string
	for _, c := range claims {
		if !slices.Contains(names, c.Worker) {
			names = append(names, c.Worker)
		}
	}
	return names
}
