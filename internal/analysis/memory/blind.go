package memory

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// These are far below what it takes to be known as the same finding in the next review: in doubt, a voter is not told.
const (
	alikeInOneFile = 0.15
	alikeAnywhere  = 0.3
	nearbyLines    = 3
)

// ForVoter leaves out each past finding that may be one of the claims, whose earlier verdict a voter must not learn.
func ForVoter(past []analysis.PastFinding, claims []run.Item) []analysis.PastFinding {
	return slices.DeleteFunc(slices.Clone(past), func(p analysis.PastFinding) bool {
		return slices.ContainsFunc(claims, func(claim run.Item) bool { return mayBeSame(p.Finding, claim) })
	})
}

func mayBeSame(past, claim run.Item) bool {
	if past.ID == claim.ID {
		return true
	}
	enough := alikeAnywhere
	for _, a := range past.Evidence {
		for _, b := range claim.Evidence {
			if shareCode(a, b) {
				return true
			}
			if a.Path == b.Path {
				enough = alikeInOneFile
			}
		}
	}
	titles := grouping.Similarity(past.Title, claim.Title)
	return max(titles, grouping.Similarity(past.Title+"\n"+past.Detail, claim.Title+"\n"+claim.Detail)) >= enough
}

// shareCode also holds for code that has moved to another file.
func shareCode(a, b run.Citation) bool {
	first, second := text.Squeeze(a.Quote), text.Squeeze(b.Quote)
	if strings.Contains(first, second) || strings.Contains(second, first) {
		return true
	}
	return a.Path == b.Path && a.Line <= lastLine(b)+nearbyLines && b.Line <= lastLine(a)+nearbyLines
}

func lastLine(quote run.Citation) int { return quote.Line + strings.Count(quote.Quote, "\n") }
