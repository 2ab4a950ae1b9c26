package recorder

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// testProof is nil until the commit's checks have passed.
func (t *Texts) testProof(b *build.State) *build.Proof {
	if b.Proof.Status == "" {
		return nil
	}
	proof := read[build.Proof](t, b.Proof.File)
	proof.Status = b.Proof.Status
	proof.Reason = b.Proof.Reason
	proof.Required = b.Proof.Required
	proof.Exemption = b.Proof.Exemption
	if waiver, waived := run.Waived(t.Progress.Waivers, b.Stage, build.ProofID); waived && proof.Status != build.Proven {
		proof.Waiver = waiver.Reason
	}
	return &proof
}

// proofCriteria has the criterion that stands in for a proof, if it is to be judged or has been failed.
func proofCriteria(b *build.State) []run.Rule {
	failed := plan.CriterionStatus(b.Reviews, build.ProofID) == run.RuleFailed
	if b.Proof.NeedsVerdict() || failed || slices.Contains(b.Objections, build.ProofID) {
		return []run.Rule{build.ProofCriterion}
	}
	return nil
}

// requiresProof reports whether agents are to be told that the work needs a proof.
func (t *Texts) requiresProof(b *build.State) bool {
	stage, _ := t.option().Stage(b.Stage)
	_, waived := run.Waived(t.Progress.Waivers, b.Stage, build.ProofID)
	return t.Spec.Policy.RequireProof && stage.ProofExemption == "" && !waived
}

// proofFeedback asks the executor for a test that is missing, vacuous or not run.
func (t *Texts) proofFeedback(b *build.State) []string {
	if plan.Assess(*b, t.Progress.Waivers).Unproven == "" {
		return nil
	}
	proof := t.testProof(b)
	if proof.NotRun {
		return []string{proof.Reason + "\nMake that test run and pass. Do not skip it, leave it out of the check, or exit " +
			"before it. If the work has to remove tests, change nothing and say why: only the user can waive this."}
	}
	feedback := "Your work needs a test that fails without it. " + proof.Reason
	if len(proof.Tests) > 0 {
		feedback += " These files were taken for your tests: " + text.Capped(proof.Tests, maxNamedPaths) + "."
	}
	return []string{feedback + "\nAdd a test that asserts what you have changed, in a test file that the checks run. " +
		"If no test can show it, change nothing and say why: only the user can waive this."}
}

// proofNotes say how to get past a required proof that the executor has not given.
func (t *Texts) proofNotes(r *record.Record, b *build.State) []string {
	unproven := plan.Assess(*b, t.Progress.Waivers).Unproven
	if unproven == "" {
		return nil
	}
	work := "The work"
	if b.Stage != "" {
		work = "Stage " + b.Stage
	}
	return []string{fmt.Sprintf("%s is held to --require-proof, and %s. %s",
		work, unproven, waiveAdvice(r, b, build.ProofID))}
}
