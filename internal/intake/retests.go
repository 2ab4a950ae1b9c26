package intake

import (
	"context"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// takeRetests holds a fix to the commands that have shown its findings.
func (d *draft) takeRetests(ctx context.Context) error {
	retests, err := d.retestsOfFixedFix()
	if err != nil {
		return err
	}
	proofs, err := d.proofsOfBranch()
	if err != nil {
		return err
	}
	for i, wanted := range d.Findings {
		if slices.ContainsFunc(d.Findings[:i], func(s run.Statement) bool { return s.ID == wanted.ID }) {
			continue // it was named twice
		}
		finding := d.withLatestProof(ctx, wanted, proofs)
		if !finding.Proven() && !finding.Reproduced() {
			continue
		}
		retest, err := d.retestOf(ctx, finding)
		if err != nil {
			return err
		}
		retests = append(retests, retest)
	}
	if len(retests) > 0 && d.spec.Sandbox.Mechanism == run.Unconfined {
		d.note("There is no sandbox, so synod cannot run the proof or repro command of %s again.",
			text.Count(len(retests), "finding"))
		return nil
	}
	d.spec.Build.Retests = retests
	return nil
}

func (d *draft) retestOf(ctx context.Context, finding analysis.Finding) (build.Retest, error) {
	if !finding.Proven() {
		return build.Retest{Finding: finding.ID, Command: finding.Receipt.Command}, nil
	}
	proof := finding.Proof
	retest := build.Retest{
		Finding: finding.ID, Command: proof.Command, Passed: proof.WithFix.Tests.Passed,
		TestPatch: proof.TestPatch, FixPatch: proof.FixPatch,
	}
	contents, err := d.Source.Contents(ctx, proof.TestsCommit, proof.Tests)
	if err != nil {
		return retest, err
	}
	for _, path := range proof.Tests {
		content, found := contents[path]
		if !found {
			return retest, fmt.Errorf("run %s has lost %s, a test of finding %s", d.FixOf.ID, path, finding.ID)
		}
		file, err := d.keepTest([]byte(content))
		if err != nil {
			return retest, err
		}
		retest.Tests = append(retest.Tests, run.Document{Name: path, File: file})
	}
	return retest, nil
}

func (d *draft) keepTest(content []byte) (run.Ref, error) {
	return d.folder.Put(store.ProofsDir+"/"+run.Digest(content), content)
}

// retestsOfFixedFix keeps the fix of a fix from bringing the first findings back.
func (d *draft) retestsOfFixedFix() ([]build.Retest, error) {
	if !d.fixesBuild() {
		return nil, nil
	}
	earlier := d.Home.Run(d.FixOf.ID)
	spec, err := earlier.Spec()
	if err != nil {
		return nil, err
	}
	var retests []build.Retest
	for _, retest := range spec.Build.Retests {
		if _, waived := run.Waived(d.FixOf.Waivers, run.TypeFix, retest.Check().ID()); waived {
			continue
		}
		for _, test := range retest.Tests {
			content, err := earlier.Get(test.File)
			if err != nil {
				return nil, err
			}
			if _, err := d.keepTest(content); err != nil {
				return nil, err
			}
		}
		retests = append(retests, retest)
	}
	return retests, nil
}
