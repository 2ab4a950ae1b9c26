package consensus

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// Position is where one seat stands on one case.
type Position struct {
	Worker   string
	Verdict  run.Verdict
	Severity run.Severity
	// Basis is that of a refutation, if the voter gave one.
	Basis run.Basis
	// Vote is the call in which it was cast; zero for a raiser that has not voted since.
	Vote run.CallKey
}

// Positions returns each seat's latest counted vote. Raising a case is a confirm.
func Positions(c analysis.Case) []Position {
	var positions []Position
	indexOf := func(worker string) int {
		return slices.IndexFunc(positions, func(p Position) bool { return p.Worker == worker })
	}
	for _, claim := range raisingClaims(c) {
		if i := indexOf(claim.Worker); i < 0 {
			positions = append(positions, Position{Worker: claim.Worker, Verdict: run.Confirm, Severity: claim.Severity})
		} else if claim.Severity.Rank() > positions[i].Severity.Rank() {
			positions[i].Severity = claim.Severity
		}
	}
	for _, b := range c.Ballots {
		if !b.Counts() {
			continue
		}
		position := Position{b.Call.Worker, b.Verdict, cmp.Or(b.Severity, c.Members[0].Severity), b.Basis, b.Call}
		if i := indexOf(position.Worker); i < 0 {
			positions = append(positions, position)
		} else {
			positions[i] = position
		}
	}
	return positions
}

// Side returns the positions that have the verdict.
func Side(c analysis.Case, verdict run.Verdict) []Position {
	return slices.DeleteFunc(Positions(c), func(p Position) bool { return p.Verdict != verdict })
}

// Status settles a case.
func Status(c analysis.Case) run.FindingStatus {
	support, refutation := len(Side(c, run.Confirm)), len(Side(c, run.Refute))
	switch {
	case c.Members[0].Ungrounded:
		return run.Ungrounded
	case c.Dismissal != 0:
		return run.Dismissed
	case ConfirmedByProof(c), support >= 2 && refutation == 0:
		return run.Confirmed
	case IsKept(c):
		return c.Kept.Status
	// What two seats have confirmed takes two to refute, and none that still confirms it.
	case c.WasConfirmed && refutation >= 1 && support >= 1:
		return run.Contested
	case c.WasConfirmed && refutation == 1:
		return run.Unverified
	case refutation >= 1 && support == 0, refutation >= 2 && support <= 1:
		return run.Refuted
	case refutation >= 1:
		return run.Contested
	default:
		return run.Unverified
	}
}

// IsKept reports whether a case has its status from an earlier review, since no vote of this run has counted.
func IsKept(c analysis.Case) bool {
	return c.Kept.Status != "" && !slices.ContainsFunc(c.Ballots, analysis.Ballot.Counts)
}

// Severity is the highest that two supporters reach, or else the raiser's:
// no seat can trip a gate on its own estimate once another has weighed in.
// It is never below the one at which an earlier review or a proof confirmed the finding.
func Severity(c analysis.Case) run.Severity {
	severity := agreedSeverity(c)
	for _, least := range []run.Severity{c.ConfirmedAs, c.ProvenAs} {
		if least != "" && least.Rank() > severity.Rank() {
			severity = least
		}
	}
	return severity
}

func agreedSeverity(c analysis.Case) run.Severity {
	supporters := Side(c, run.Confirm)
	if len(supporters) < 2 {
		return c.Members[0].Severity
	}
	slices.SortFunc(supporters, func(a, b Position) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	return supporters[1].Severity
}
