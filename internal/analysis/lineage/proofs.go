package lineage

import (
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// Proven is a finding that has a proof in a review on this machine.
type Proven struct {
	analysis.Finding
	Run string
	// Record is that of the run. It is nil if the run's folder is gone, and then the finding has only its id.
	Record *record.Record
}

// Proofs lists the proven findings of the branch's reviews, the latest first. It reads only this machine's runs:
// previous, which may be nil, can come from a pull request, and only selects among those of other branches.
func (b Branch) Proofs(previous *analysis.Previous) ([]Proven, error) {
	reviews, err := b.recent()
	if err != nil {
		return nil, err
	}
	if previous != nil && !slices.ContainsFunc(reviews, func(r review) bool { return r.ID == previous.Run }) {
		unrelated := func(r review) bool { return r.ID != previous.Run }
		reviews = append(slices.DeleteFunc(b.lastOfOthers(), unrelated), reviews...)
	}
	var proofs []Proven
	var cited []analysis.EarlierProof
	for _, r := range reviews {
		proofs = append(proofs, provenIn(r.Record)...)
		cited = append(cited, r.spec.Proofs.Earlier...)
	}
	// These lead to proofs that are older, or that were made under another name of the branch.
	for _, earlier := range cited {
		if slices.ContainsFunc(proofs, func(p Proven) bool { return p.ID == earlier.Finding && p.Run == earlier.Run }) {
			continue
		}
		if r, found := b.read(earlier.Run); found {
			proofs = append(proofs, provenIn(r.Record)...)
		} else {
			lost := analysis.Finding{Statement: run.Statement{ID: earlier.Finding}}
			proofs = append(proofs, Proven{Finding: lost, Run: earlier.Run})
		}
	}
	return proofs, nil
}

func provenIn(rec *record.Record) []Proven {
	var proofs []Proven
	for _, f := range rec.Findings {
		if f.Proven() {
			proofs = append(proofs, Proven{f, rec.ID, rec})
		}
	}
	return proofs
}

// LatestProof returns the first of the proofs that is about a finding.
func LatestProof(proofs []Proven, finding run.Statement) (Proven, bool) {
	i := slices.IndexFunc(proofs, func(p Proven) bool { return p.isAbout(finding) })
	if i < 0 {
		return Proven{}, false
	}
	return proofs[i], true
}

// isAbout does not go by the id alone. That comes from a quote, so another fault on the same line may have it.
func (p Proven) isAbout(finding run.Statement) bool {
	alike := p.Record == nil || grouping.Similarity(p.Words(), finding.Words()) >= onSameLines
	return p.ID == finding.ID && alike
}

// Restore has previous remember a finding as it was proven, whatever has been said of it since. It is for a run that
// reviews the proven code. It reports false, and changes nothing, if another open finding has taken the id.
func (p Proven) Restore(previous *analysis.Previous) bool {
	earlier := asEarlier(p.Finding, p.Run)
	i := indexOf(previous, p.ID)
	switch {
	case i < 0:
		previous.Findings = append(previous.Findings, earlier)
	case previous.Findings[i].Open() && !p.isAbout(previous.Findings[i].Statement):
		return false
	case earlier.Open() || !previous.Findings[i].Open():
		previous.Findings[i] = earlier
	}
	return true
}
