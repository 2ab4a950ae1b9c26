package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// proofDue reports whether an executor's commit has passed its checks, and its tests have not been tried yet.
func (b builder) proofDue() bool {
	built := b.Build.Purpose == build.OfStage || b.Build.Purpose == build.OfContract
	return built && b.Build.Proof.Status == "" && len(b.standing().Failing) == 0
}

// backForProof repeats the phase of the checks if a waiver has come since, and reports whether it does.
func (b builder) backForProof() bool {
	due := b.in.Policy.RequireProof && b.proofDue()
	if due {
		b.next = run.PhaseChecks
	}
	return due
}

// proveTests runs the checks on the starting commit with the commit's changed tests, and reports false if the run was
// halted first. It waits for no repair: whatever goes wrong makes the proof inconclusive.
func (b builder) proveTests(ctx workflow.Context, commands run.Ref) bool {
	if !b.proofDue() || !hasOlderChange(ctx, "prove-tests") {
		b.Build.SetProof(b.Build.Proof) // the criteria have just been listed anew
		return true
	}
	progress, err := retryIfLost(func() (activities.TestsProgress, error) {
		return execute(ctx, activities.SeparateTests, b.summary(), activities.TestsRequest{
			Step: b.step("tests", ""), Approval: b.Approval, Commands: commands, Results: b.Build.Receipts,
		})
	})
	exemption := progress.Exemption
	if err == nil && progress.Next != "" && progress.Key == b.Build.LastProof.Key {
		progress = activities.TestsProgress{ProofResult: b.Build.LastProof}
	}
	for err == nil && progress.Next != "" {
		progress, err = b.tryTests(ctx, progress)
	}
	if b.halted != nil {
		return false
	}
	proof := progress.ProofResult
	if err != nil {
		proof = inconclusive("The tests could not be run on the starting commit.")
		b.Remarks = text.Union(b.Remarks, []string{"The tests could not be run on the starting commit: " + cause(err) + "."})
	}
	if proof.Key != "" {
		b.Build.LastProof = proof
	}
	proof.Exemption = exemption
	proof.Required = b.in.Policy.RequireProof && exemption == ""
	b.Build.SetProof(proof)
	b.changed()
	return true
}

// tryTests makes the run that is due. It uses the checkout of the checks, so the executor's stays as it is.
func (b builder) tryTests(ctx workflow.Context, due activities.TestsProgress) (activities.TestsProgress, error) {
	step := func(what string) activities.Step {
		named := b.step(what, "")
		named.Commit = due.Next
		return named
	}
	summary := "the tests of " + b.summary()
	return retryIfLost(func() (activities.TestsProgress, error) {
		if !b.mayStart(ctx) {
			return activities.TestsProgress{}, nil
		}
		obstacle, err := execute(ctx, activities.Setup, summary, step("setup"))
		if err != nil {
			return activities.TestsProgress{}, err
		}
		if obstacle.Detail != "" {
			reason := "The set-up failed on the starting commit. Its output is in " + obstacle.Log + " in the run's folder."
			return activities.TestsProgress{ProofResult: inconclusive(reason)}, nil
		}
		return execute(ctx, activities.TryTests, summary, activities.TestsTrial{Step: step("tests"), Attempt: due.File})
	})
}

func inconclusive(reason string) build.ProofResult {
	return build.ProofResult{Status: build.Inconclusive, Reason: reason}
}
