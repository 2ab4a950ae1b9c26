package consensus

import (
	"cmp"
	"errors"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// ConfirmedByProof reports whether a proof outranks the case's votes. A test that cannot run on the base says nothing
// about code which was only moved or renamed, so there it gives way to a voter who has shown that the fault is older.
func ConfirmedByProof(c analysis.Case) bool {
	if c.StillProven {
		return true
	}
	if c.Proof.Status != analysis.Proven {
		return false
	}
	switch c.Proof.Origin {
	case "", analysis.OriginChange:
		return true
	case analysis.OriginNewCode:
		return !slices.ContainsFunc(Side(c, run.Refute), func(p Position) bool { return p.Basis == run.BasisPreExisting })
	default:
		return false
	}
}

// KeepProvenSeverities keeps the votes that follow from lowering the severity of what a proof has confirmed.
func KeepProvenSeverities(cases []analysis.Case) {
	for i, c := range cases {
		if c.ProvenAs == "" && ConfirmedByProof(c) {
			cases[i].ProvenAs = Severity(c)
		}
	}
}

// Inherit gives the cases the proofs that earlier reviews have made of the same code.
func Inherit(cases []analysis.Case, proofs []analysis.EarlierProof) {
	for _, proof := range proofs {
		i := slices.IndexFunc(cases, func(c analysis.Case) bool { return c.ID == proof.Finding })
		if i >= 0 && proof.Holds() {
			cases[i].Proof = proof.Result
			cases[i].StillProven = proof.Confirms
		}
	}
}

// NeedsNoVote reports whether a case keeps its status or is still proven, and no seat has said anything new of it.
func NeedsNoVote(c analysis.Case) bool { return IsKept(c) || c.StillProven && c.Members[0].Carried }

// ToProve lists the cases that a request for proofs means, in the order in which they are tried: those that it names,
// or else the most severe standing ones that are not proven. Those that have had no attempt come first, and of
// those the ones that are not set aside.
func ToProve(cases []analysis.Case, named []string, most int) []string {
	wanted := slices.DeleteFunc(slices.Clone(cases), func(c analysis.Case) bool {
		if len(named) > 0 {
			return !Votable(c) || !slices.Contains(named, c.ID)
		}
		return !Provable(c)
	})
	slices.SortStableFunc(wanted, func(a, b analysis.Case) int {
		return cmp.Or(
			cmp.Compare(a.Proof.Call.Round, b.Proof.Call.Round),
			cmp.Compare(asideRank(a), asideRank(b)),
			cmp.Compare(Severity(b).Rank(), Severity(a).Rank()),
			cmp.Compare(slices.Index(run.FindingStatuses, Status(a)), slices.Index(run.FindingStatuses, Status(b))),
		)
	})
	if len(named) == 0 {
		wanted = wanted[:min(len(wanted), most)]
	}
	return votableIDs(wanted, Votable)
}

func asideRank(c analysis.Case) int {
	if Aside(c) == "" {
		return 0
	}
	return 1
}

// CheckProofRequest says why a request for proofs of the named cases is impossible, if it is.
func CheckProofRequest(cases []analysis.Case, named []string) error {
	if len(named) > 0 {
		return CheckRequest(cases, named)
	}
	if !slices.ContainsFunc(cases, Provable) {
		return errors.New("the run has no finding left that is worth a proof; name one to try it all the same")
	}
	return nil
}

// Provable reports whether a case stands, and is worth a proof that nobody has asked for by name. One that is set aside
// gets one attempt, and none if it is called intended: any change of behaviour can be proven, and no test shows intent.
func Provable(c analysis.Case) bool {
	intended := slices.ContainsFunc(Side(c, run.Refute), func(p Position) bool { return p.Basis == run.BasisIntended })
	if Aside(c) != "" && (intended || c.Proof.Status != "") {
		return false
	}
	return Status(c).Stands() && c.Proof.Status != analysis.Proven
}
