package lineage

import (
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

// A finding that a gated review has merged into another is remembered, in case the merge was wrong. It stays merged for
// as long as that other one is a case, and so is not counted twice. consensus.Separate gives it a vote if that falls.

// StayMerged amends what Unraised has returned. A merged finding joins the case of its group, if that is raised again
// or comes back with its code unchanged. One on which the gate depends is left out if a claim of that case says the
// same, since that claim would get the vote in its place.
func (t Tracer) StayMerged(
	cases []Case, identities []analysis.Identity, unraised []analysis.Earlier, again []analysis.Case,
) ([]analysis.Earlier, []analysis.Case) {
	groups := groupsNow(cases, identities, unraised, again)
	var remembered []analysis.Earlier
	var joining []analysis.Case
	staysMerged := map[string]bool{}
	for _, e := range unraised {
		claims, stands := groups[e.MergedInto]
		if !stands || !t.applies(e) || t.saidFixed(e) {
			remembered = append(remembered, e)
			continue
		}
		staysMerged[e.ID] = true
		e.Evidence = t.updated(e.Evidence)
		repeats := func(claim run.Statement) bool { return StandsFor(claim, e.Statement) }
		switch {
		case t.Spec.Policy.FailOn == "": // the next review would not remember what this one has merged
			e.Reason = "it was merged into " + e.MergedInto
		case t.gates(e) && slices.ContainsFunc(claims, repeats):
			continue
		default:
			claim := analysis.Claim{ID: e.ID, Severity: e.Severity, Carried: true, Apart: true}
			group := analysis.Identity{ID: e.MergedInto}
			joining = append(joining, analysis.Case{Identity: group, Members: []analysis.Claim{claim}})
		}
		remembered = append(remembered, e)
	}
	alone := slices.DeleteFunc(slices.Clone(again), func(c analysis.Case) bool { return staysMerged[c.ID] })
	return remembered, append(alone, joining...)
}

// groupsNow has the claims of each case that a merged finding can join, by the case's id.
func groupsNow(
	cases []Case, identities []analysis.Identity, unraised []analysis.Earlier, again []analysis.Case,
) map[string]Case {
	unchanged := map[string]bool{}
	for _, e := range unraised {
		unchanged[e.ID] = e.Trend == analysis.TrendOpen && e.MergedInto == ""
	}
	groups := map[string]Case{}
	for _, c := range again {
		if unchanged[c.ID] {
			groups[c.ID] = nil
		}
	}
	for i, c := range cases {
		if !run.Invented(c[0].Evidence) {
			groups[identities[i].ID] = c
		}
	}
	return groups
}

// StandsFor reports whether a claim says what another says, of the same lines, and is as severe.
func StandsFor(claim, other run.Statement) bool {
	return coversPlaceAndSeverity(claim, other) && Repeats(claim, other)
}

// coversPlaceAndSeverity is false for another place, since the same words about other lines are another fault.
func coversPlaceAndSeverity(claim, other run.Statement) bool {
	spans := run.Spans(other.Evidence)
	sameLines := len(spans) == 0 || consensus.Overlap(run.Spans(claim.Evidence), spans)
	return sameLines && claim.Severity.Rank() >= other.Severity.Rank()
}
