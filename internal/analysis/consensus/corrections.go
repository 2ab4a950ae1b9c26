package consensus

import (
	"slices"

	"github.com/synod/synod/internal/analysis"
)

// A correction is a claim that a voter has raised, in place of one that had the right place and the wrong reason.

// MayRepeat lists the claims that the corrections could be repeating: the representatives of the standing cases that
// they do not correct, and earlier corrections. A voter is not shown every finding, so it may well raise one of those.
func MayRepeat(cases []analysis.Case, corrections []analysis.Claim) []analysis.Claim {
	var claims []analysis.Claim
	for _, c := range cases {
		corrected := slices.ContainsFunc(corrections, func(claim analysis.Claim) bool { return claim.Corrects == c.ID })
		open := Status(c).Stands() && Aside(c) == "" && !c.Members[0].Carried
		earlierCorrection := Votable(c) && c.Members[0].Round > 0
		if !corrected && (open || earlierCorrection) {
			claims = append(claims, c.Members[0])
		}
	}
	return claims
}

// MergeRepeated merges each correction into a case with which it was grouped, unless it is the more severe one.
// It confirms nothing there. The other corrections are returned.
func MergeRepeated(cases []analysis.Case, corrections []analysis.Claim, groups [][]string) (rest []analysis.Claim) {
	for _, claim := range corrections {
		i := slices.IndexFunc(cases, func(c analysis.Case) bool {
			together := func(group []string) bool {
				return slices.Contains(group, claim.ID) && slices.Contains(group, c.Members[0].ID)
			}
			return claim.Severity.Rank() <= Severity(c).Rank() && slices.ContainsFunc(groups, together)
		})
		if i < 0 {
			rest = append(rest, claim)
			continue
		}
		claim.Apart = true
		cases[i].Members = append(cases[i].Members, claim)
	}
	return rest
}

// RaisedIn lists the cases that voters raised in that round, and that can be put to a vote.
func RaisedIn(cases []analysis.Case, round int) []analysis.Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c analysis.Case) bool {
		return c.Members[0].Round != round || !Votable(c) || len(c.Ballots) > 0
	})
}
