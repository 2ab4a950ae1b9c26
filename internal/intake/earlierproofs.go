package intake

import (
	"cmp"
	"context"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

// takeEarlierProofs copies into the run the proofs that earlier reviews have made of the same code. Of the other open
// findings it notes only which run has a proof, for `synod fix`.
func (d *draft) takeEarlierProofs(ctx context.Context, branch lineage.Branch) error {
	proofs, err := branch.Proofs(d.spec.Previous)
	if err != nil {
		return err
	}
	var taken []analysis.EarlierProof
	isTaken := func(id string) bool {
		return slices.ContainsFunc(taken, func(p analysis.EarlierProof) bool { return p.Finding == id })
	}
	for _, proven := range proofs {
		if isTaken(proven.ID) || !d.stillHolds(ctx, proven) || !proven.Restore(d.spec.Previous) {
			continue
		}
		result, err := d.copyProof(ctx, proven)
		if err != nil {
			return err
		}
		confirms := proven.Status == run.Confirmed && blamesChange(proven.Proof)
		taken = append(taken, analysis.EarlierProof{Finding: proven.ID, Run: proven.Run, Result: result, Confirms: confirms})
	}
	for _, finding := range d.spec.Previous.Findings {
		proven, found := lineage.LatestProof(proofs, finding.Statement)
		if found && finding.Open() && !isTaken(finding.ID) {
			taken = append(taken, analysis.EarlierProof{Finding: finding.ID, Run: proven.Run})
		}
	}
	d.spec.Proofs.Earlier = taken
	return nil
}

// stillHolds asks for the same tree, since a change to any file could make the test pass.
// A proof that has not found the fault new needs the same base too, or it could excuse a fault of this change.
func (d *draft) stillHolds(ctx context.Context, proven lineage.Proven) bool {
	if !d.recoverProof(ctx, proven) || !d.Source.SameTree(ctx, proven.Record.Snapshot.Commit, d.spec.Snapshot.Commit) {
		return false
	}
	change := proven.Record.Change
	return blamesChange(proven.Proof) || change != nil && change.Base == d.spec.Base()
}

func blamesChange(proof *analysis.Proof) bool {
	return proof.Origin == analysis.OriginChange || proof.Origin == analysis.OriginNewCode
}

// recoverProof reports whether the repository has a proof's commits, or has got them back from their run's folder.
func (d *draft) recoverProof(ctx context.Context, proven lineage.Proven) bool {
	if proven.Record == nil {
		return false
	}
	commits := []string{proven.Proof.Commit}
	if d.Source.HasWhole(ctx, commits) {
		return true
	}
	err := d.Source.Recover(ctx, d.Home.Run(proven.Run))
	return err == nil && d.Source.HasWhole(ctx, commits)
}

// copyProof makes the proof's commits again on this run's snapshot, and keeps them in its folder.
// So they merge with the run's own proofs, and outlast the folder of the run that made them.
func (d *draft) copyProof(ctx context.Context, proven lineage.Proven) (result analysis.ProofResult, err error) {
	proof := *proven.Proof
	proof.Run = cmp.Or(proof.Run, proven.Run)
	proof.TestsCommit, err = d.draftOn(ctx, d.spec.Snapshot.Commit, proof.TestsCommit)
	if err != nil {
		return result, err
	}
	proof.Commit, err = d.draftOn(ctx, proof.TestsCommit, proof.Commit)
	if err != nil {
		return result, err
	}
	if err := d.Source.Keep(ctx, d.folder, "earlier."+proven.ID, proof.Commit, d.spec.Snapshot.Commit); err != nil {
		return result, err
	}
	if err := secret.Within(d.secrets.Known, &proof); err != nil {
		return result, err
	}
	result = analysis.ProofResult{
		Status: proof.Status, Origin: proof.Origin,
		Call: run.CallKey{Worker: proof.Worker}, Judge: run.CallKey{Worker: proof.JudgedBy},
	}
	result.File, err = store.PutByContent(d.folder, store.ProofsDir, proof)
	return result, err
}

// draftOn makes a child of parent that has the tree of commit.
func (d *draft) draftOn(ctx context.Context, parent, commit string) (string, error) {
	tree, err := d.Source.Tree(ctx, commit)
	if err != nil {
		return "", err
	}
	return d.Source.Draft(ctx, tree, parent)
}

// proofsOfBranch lists those of the branch whose review is being fixed.
func (d *draft) proofsOfBranch() ([]lineage.Proven, error) {
	judged, err := d.Home.Run(d.FixOf.ID).Spec()
	if err != nil || judged.Builds() || judged.Change == nil {
		return nil, err
	}
	return lineage.BranchOf(d.Home, judged).Proofs(nil)
}

// withLatestProof is a finding as the fixed run has it. If that has no proof of it, it gets another review's.
func (d *draft) withLatestProof(ctx context.Context, wanted run.Statement, proofs []lineage.Proven) analysis.Finding {
	finding := analysis.Finding{Statement: wanted}
	if i := slices.IndexFunc(d.FixOf.Findings, func(f analysis.Finding) bool { return f.ID == wanted.ID }); i >= 0 {
		finding = d.FixOf.Findings[i]
	}
	proven, found := lineage.LatestProof(proofs, wanted)
	switch {
	case finding.Proven(), !found:
	case d.recoverProof(ctx, proven):
		d.note("Finding %s is held to the test of its proof in run %s.", finding.ID, proven.Run)
		finding.Proof = proven.Proof
	default:
		d.note("Run %s had a proof of finding %s, but its folder or its commits have been removed, "+
			"so synod cannot run that test again.", proven.Run, finding.ID)
	}
	return finding
}
