package consensus

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// These rules keep grouping from lowering a severity, and from letting a finding skip its vote.

// LedBySeverity lets the most severe member of each case represent it.
// The authors of the lesser members have not raised that, so they vote on it like any other seat.
func LedBySeverity(cases []analysis.Case) []analysis.Case {
	led := make([]analysis.Case, len(cases))
	for i, c := range cases {
		highest := slices.MaxFunc(c.Members, bySeverity).Severity
		var severe, lesser []analysis.Claim
		for _, member := range c.Members {
			member.Apart = member.Severity != highest
			if member.Apart {
				lesser = append(lesser, member)
			} else {
				severe = append(severe, member)
			}
		}
		led[i] = newCase(severe)
		led[i].Members = append(led[i].Members, lesser...)
	}
	slices.SortFunc(led, func(a, b analysis.Case) int { return cmp.Compare(a.ID, b.ID) })
	return led
}

// MarkRepeats notes which merged claims say what their representative says.
// Where a gate depends on a case, only those count as raising it: two different faults do not confirm each other.
func MarkRepeats(cases []analysis.Case, repeats []string, threshold run.Severity) {
	for _, c := range cases {
		gated := run.Reaches(c.Members[0].Severity, threshold)
		merged := c.Members[1:]
		for i := range merged {
			merged[i].Repeats = slices.Contains(repeats, merged[i].ID)
			merged[i].Apart = merged[i].Apart || gated && !merged[i].Repeats
		}
	}
}

func bySeverity(a, b analysis.Claim) int { return cmp.Compare(a.Severity.Rank(), b.Severity.Rank()) }

// Separate takes each member at the threshold out of a case that was not confirmed at that level,
// since the votes were on other words than the member's. It returns the cases without those, and a new case for each.
func Separate(cases []analysis.Case, threshold run.Severity) (kept, separated []analysis.Case) {
	kept = slices.Clone(cases)
	for i, c := range cases {
		if Status(c) == run.Confirmed && Severity(c).Rank() >= threshold.Rank() {
			continue
		}
		kept[i].Members = nil
		for j, member := range c.Members {
			// A dismissal speaks only for the representative, and votes also for those who said the same.
			heard := j == 0 || c.Dismissal == 0 && member.Repeats
			if heard || member.Severity.Rank() < threshold.Rank() {
				kept[i].Members = append(kept[i].Members, member)
				continue
			}
			member.Apart, member.Repeats = false, false
			separated = append(separated, newCase([]analysis.Claim{member}))
		}
	}
	return kept, separated
}

// ConfirmedAgain reports whether a case is an earlier finding that this run's votes have confirmed at the threshold.
func ConfirmedAgain(c analysis.Case, threshold run.Severity) bool {
	return c.Members[0].Carried && Status(c) == run.Confirmed && Gated(c, threshold)
}

// Joined adds more cases. The members of one whose id is taken are merged into the case that has it.
func Joined(cases, more []analysis.Case) []analysis.Case {
	cases = slices.Clone(cases)
	for _, added := range more {
		i := slices.IndexFunc(cases, func(c analysis.Case) bool { return c.ID == added.ID })
		if i < 0 {
			cases = append(cases, added)
		} else {
			cases[i].Members = slices.Concat(cases[i].Members, added.Members)
		}
	}
	return cases
}
