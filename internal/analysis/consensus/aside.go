package consensus

import (
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// Granted reports whether a case has refuters, and each of them agrees that it is true.
func Granted(c analysis.Case) bool {
	refuters := Side(c, run.Refute)
	denies := func(p Position) bool { return !p.Basis.GrantsFact() }
	return len(refuters) > 0 && !slices.ContainsFunc(refuters, denies)
}

// Aside says whether a case is true and still no reason to hold the change back. One that is confirmed is a
// reason, also if its test fails on the base: the change may have given an old fault a new way to be reached.
// Refuters who are outnumbered set nothing aside: whether the fault matters is then in dispute.
func Aside(c analysis.Case) run.Aside {
	refuters := Side(c, run.Refute)
	proven := c.Proof.Status == analysis.Proven
	switch {
	case !Votable(c), Status(c) == run.Confirmed:
		return ""
	case proven && c.Proof.Origin == analysis.OriginBase:
		return run.AsidePreExisting
	case !proven && IsKept(c):
		return c.Kept.Aside
	case proven, !Granted(c), len(refuters) < len(Side(c, run.Confirm)):
		return ""
	case slices.ContainsFunc(refuters, func(p Position) bool { return p.Basis == run.BasisPreExisting }):
		return run.AsidePreExisting
	default:
		return run.AsideMinor
	}
}

// ExcusedByOne reports whether every seat holds a case to be true, and only one seat's word says that it does not
// count against the change. A quote can show that a claim is false, but not that a fault is old, harmless or meant.
func ExcusedByOne(c analysis.Case) bool {
	shownOld := c.Proof.Status == analysis.Proven && c.Proof.Origin == analysis.OriginBase
	return Votable(c) && Granted(c) && len(Side(c, run.Refute)) == 1 && Status(c) != run.Confirmed && !shownOld
}

// ProvenOfUnknownAge reports whether a test shows a case to be true, and nothing settles whether it is the change's.
func ProvenOfUnknownAge(c analysis.Case) bool {
	proven := c.Proof.Status == analysis.Proven
	return Votable(c) && proven && c.Proof.Origin == analysis.OriginUnknown && Status(c) != run.Confirmed
}
