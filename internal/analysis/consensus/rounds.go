package consensus

import (
	"errors"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// Votable reports whether a case can be put to a vote.
func Votable(c analysis.Case) bool {
	return !c.Members[0].Ungrounded && c.Dismissal == 0
}

// Unseen lists the cases on which the worker holds no position: its share of round 1.
func Unseen(cases []analysis.Case, worker string) []string {
	return votableIDs(cases, func(c analysis.Case) bool { return !holdsPosition(c, worker) })
}

// Disputed lists the cases that have both support and refutation: the subject of later rounds.
// One that both sides hold to be true is worth a round only if a gate with that threshold depends on it.
func Disputed(cases []analysis.Case, threshold run.Severity) []string {
	return votableIDs(cases, func(c analysis.Case) bool {
		return IsDisputed(c) && (Aside(c) == "" || Gated(c, threshold))
	})
}

// Gated reports whether a case is severe enough for a gate with that threshold. An empty one means that there is none.
func Gated(c analysis.Case, threshold run.Severity) bool {
	return run.Reaches(Severity(c), threshold)
}

// IsDisputed reports whether a case has both support and refutation.
func IsDisputed(c analysis.Case) bool {
	return len(Side(c, run.Confirm)) > 0 && len(Side(c, run.Refute)) > 0
}

// Requested lists the cases that a reverify request means: those it names,
// or else the unsettled ones, or else all.
func Requested(cases []analysis.Case, named []string) []string {
	if len(named) > 0 {
		return votableIDs(cases, func(c analysis.Case) bool { return slices.Contains(named, c.ID) })
	}
	unsettled := votableIDs(cases, func(c analysis.Case) bool {
		return Status(c) == run.Contested || Status(c) == run.Unverified
	})
	if len(unsettled) > 0 {
		return unsettled
	}
	return votableIDs(cases, Votable)
}

// CheckRequest says why another round on the named cases is impossible, if it is.
func CheckRequest(cases []analysis.Case, named []string) error {
	for _, id := range named {
		i := slices.IndexFunc(cases, func(c analysis.Case) bool { return c.ID == id })
		if i < 0 {
			return fmt.Errorf("the run has no finding %q", id)
		}
		if !Votable(cases[i]) {
			return fmt.Errorf("finding %s is %s, so it is not voted on", id, Status(cases[i]))
		}
	}
	if !slices.ContainsFunc(cases, Votable) {
		return errors.New("the run has no finding to vote on")
	}
	return nil
}

func votableIDs(cases []analysis.Case, keep func(analysis.Case) bool) []string {
	var ids []string
	for _, c := range cases {
		if Votable(c) && keep(c) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// Cast records the ballots of one call and reports whether a position changed.
// Ballots on cases that were not asked about are ignored; of two on one case the last counts.
func Cast(cases []analysis.Case, call run.CallKey, asked []string, ballots []analysis.Ballot) (changed bool) {
	last := lastBallots(ballots)
	for i := range cases {
		c := &cases[i]
		b, voted := last[c.ID]
		if !voted || !slices.Contains(asked, c.ID) {
			continue
		}
		held := slices.ContainsFunc(Side(*c, b.Verdict), func(p Position) bool { return p.Worker == call.Worker })
		changed = changed || b.Counts() && !held
		b.Case, b.Call = "", call
		c.Ballots = append(c.Ballots, b)
	}
	return changed
}

func lastBallots(ballots []analysis.Ballot) map[string]analysis.Ballot {
	last := make(map[string]analysis.Ballot, len(ballots))
	for _, b := range ballots {
		last[b.Case] = b
	}
	return last
}

// Reproducible returns the claim whose command speaks for a case: that of a raiser, not of any merged finding.
func Reproducible(c analysis.Case) (analysis.Claim, bool) {
	for _, claim := range raisingClaims(c) {
		if claim.HasRepro && Votable(c) {
			return claim, true
		}
	}
	return analysis.Claim{}, false
}
