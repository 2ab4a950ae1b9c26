package lineage

import (
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
)

// A finding that a gated review has merged into another is remembered, in case the merge was wrong. It stays merged for
// as long as that other one is a case, and so is not counted twice. consensus.Separate gives it a vote if that falls.

// groupAmong returns the finding into which an earlier one was merged, if that is now among a case's merged claims.
// The two have then only changed places, and the case keeps the group's id.
func (t Tracer) groupAmong(
	claims []profile, merged analysis.Earlier, vocabulary grouping.Vocabulary,
) (analysis.Earlier, bool) {
	if merged.MergedInto == "" {
		return analysis.Earlier{}, false
	}
	i := indexOf(t.Spec.Previous, merged.MergedInto)
	if i < 0 || t.proven(t.earlier()[i]) {
		return analysis.Earlier{}, false
	}
	group := t.profileNow(t.earlier()[i], vocabulary)
	return t.earlier()[i], likeness(claims, &group) > 0
}

// StayMerged amends what Unraised has returned. A merged finding joins the case of its group, if that is raised again
// or comes back with its code unchanged. It is left out if a claim of that case says the same, and takes its place.
func (t Tracer) StayMerged(
	cases []Case, identities []analysis.Identity, unraised []analysis.Earlier, again []analysis.Case,
) ([]analysis.Earlier, []analysis.Case) {
	groups := groupsNow(cases, identities, unraised, again)
	var remembered []analysis.Earlier
	var joining []analysis.Case
	staysMerged := map[string]bool{}
	for _, e := range unraised {
		claims, stands := groups[e.MergedInto]
		switch {
		case !stands || !t.applies(e) || t.saidFixed(e):
		case t.Spec.Policy.FailOn == "": // the next review would not remember what this one has merged
			e.Reason = "it was merged into " + e.MergedInto
		case slices.ContainsFunc(claims, func(claim run.Statement) bool { return t.takesPlaceOf(claim, e) }):
			staysMerged[e.ID] = true
			continue
		default:
			staysMerged[e.ID] = true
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

// takesPlaceOf reports whether a claim says what an earlier finding said, of the same lines, and is as severe.
func (t Tracer) takesPlaceOf(claim run.Statement, e analysis.Earlier) bool {
	sameLines := consensus.Overlap(run.Spans(claim.Evidence), run.Spans(t.updated(e.Evidence)))
	return sameLines && claim.Severity.Rank() >= e.Severity.Rank() && Repeats(claim, e.Statement)
}
