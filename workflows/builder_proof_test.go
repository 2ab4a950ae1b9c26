package workflows

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// testsGive has each commit's tests come to the next status, or else the last. Commits with one status have the same
// tests. It returns the steps in which checks have run on the starting commit.
func (b *buildBench) testsGive(statuses ...build.ProofStatus) *[]activities.Step {
	current := func() build.ProofStatus { return statuses[min(b.commits, len(statuses))-1] }
	stub(b.bench, activities.SeparateTests, func(activities.TestsRequest) activities.TestsProgress {
		if current() == build.NoTests {
			return activities.TestsProgress{ProofResult: build.ProofResult{Status: build.NoTests, Reason: "No test."}}
		}
		return activities.TestsProgress{ProofResult: build.ProofResult{Key: string(current())}, Next: "base with tests"}
	})
	var trials []activities.Step
	stub(b.bench, activities.TryTests, func(r activities.TestsTrial) activities.TestsProgress {
		trials = append(trials, r.Step)
		result := build.ProofResult{Status: current(), Key: string(current()), Reason: "It is so."}
		return activities.TestsProgress{ProofResult: result}
	})
	return &trials
}

func judgesTests(review build.Review) func(agent.Call) build.Review {
	review.Satisfied = append(review.Satisfied, criterion)
	return func(agent.Call) build.Review { return review }
}

func TestWhatARequiredProofDoesToABuild(t *testing.T) {
	type statuses = []build.ProofStatus
	proofID := []string{build.ProofID}
	for name, test := range map[string]struct {
		statuses                          statuses
		review                            build.Review
		gate                              run.Gate
		executions, verifications, trials int
	}{
		"proven":                    {statuses{build.Proven}, build.Review{}, run.GatePassed, 1, 1, 1},
		"missing, vacuous, proven":  {statuses{build.NoTests, build.Vacuous, build.Proven}, build.Review{}, run.GatePassed, 3, 1, 2},
		"the same vacuous tests":    {statuses{build.Vacuous}, build.Review{}, run.GateFailed, 3, 0, 1},
		"inconclusive and approved": {statuses{build.Inconclusive}, build.Review{Satisfied: proofID}, run.GatePassed, 1, 1, 1},
		"inconclusive and rejected": {statuses{build.Inconclusive}, build.Review{Failed: proofID}, run.GateFailed, 3, 3, 1},
		"inconclusive and ignored":  {statuses{build.Inconclusive}, build.Review{}, run.GateFailed, 3, 3, 1},
		"rejected, and then proven": {statuses{build.Inconclusive, build.Proven}, build.Review{Failed: proofID}, run.GatePassed, 2, 2, 2},
	} {
		for workflow, b := range map[string]*buildBench{run.WorkflowStage: newStageBench(), run.WorkflowSupervise: newSupervisionBench()} {
			t.Run(workflow+"/"+name, func(t *testing.T) {
				b.in.Policy.RequireProof = true
				b.in.Policy.MaxTurns = b.in.Policy.Tries
				b.verdict = judgesTests(test.review)
				trials := b.testsGive(test.statuses...)
				require.Equal(t, test.gate, b.run(t, workflow).Gate)
				require.Equal(t, test.statuses[len(test.statuses)-1], b.final.Build.Proof.Status)
				require.Len(t, b.calls[run.KindExecute], test.executions)
				require.Len(t, b.calls[run.KindVerify], test.verifications)
				require.Len(t, *trials, test.trials)
				require.Equal(t, "base with tests", (*trials)[0].Commit)
				require.Empty(t, (*trials)[0].Seat, "it used the executor's checkout")
			})
		}
	}
}

func TestAVacuousTestPassesUnlessAProofIsRequired(t *testing.T) {
	b := newStageBench()
	b.testsGive(build.Vacuous)
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowStage).Gate)
	require.Equal(t, build.Vacuous, b.final.Build.Proof.Status)
	require.Len(t, b.final.Build.Receipts, 1)
}

func TestTestsAreNotTriedWhileACheckFails(t *testing.T) {
	b := newStageBench()
	b.passes = func(activities.CheckRequest) bool { return false }
	trials := b.testsGive(build.Proven)
	b.run(t, run.WorkflowStage)
	require.Empty(t, *trials)
}

func TestAnExemptStageNeedsNoTest(t *testing.T) {
	b := newStageBench()
	b.in.Policy.RequireProof = true
	stub(b.bench, activities.SeparateTests, func(activities.TestsRequest) activities.TestsProgress {
		return activities.TestsProgress{ProofResult: build.ProofResult{Status: build.NoTests, Exemption: "Only docs."}}
	})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowStage).Gate)
}

func TestTheUserCanWaiveTheProof(t *testing.T) {
	b := newSupervisionBench()
	b.in.Policy.RequireProof = true
	b.in.Policy.Stepwise = true
	b.signalAfter(time.Hour, run.SignalWaive, control.Waive{Waiver: run.Waiver{ID: build.ProofID, Reason: "A rename."}})
	b.signalAfter(2*time.Hour, run.SignalResume, control.Resume{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowSupervise).Gate)
	require.Len(t, b.calls[run.KindExecute], 2)
}

func TestAnInconclusiveProofWithNoAuditorIsUndecided(t *testing.T) {
	b := newSupervisionBench()
	b.in.Seats = b.in.Seats.In(run.Executor)
	b.in.Policy.RequireProof = true
	b.testsGive(build.Inconclusive)
	status := b.run(t, run.WorkflowSupervise)
	require.Equal(t, run.GateUndecided, status.Gate)
	require.Equal(t, "commit 1", b.final.Result)
	require.Empty(t, b.final.Supervision.Grounds)
}

func TestAProofThatBreaksDownLosesNoWork(t *testing.T) {
	for name, breakDown := range map[string]func(*buildBench){
		"its set-up fails": func(b *buildBench) {
			stub(b.bench, activities.Setup, func(step activities.Step) control.Obstacle {
				if step.Commit == "base with tests" {
					return control.Obstacle{Detail: "no compiler"}
				}
				return control.Obstacle{}
			})
		},
		"its step fails": func(b *buildBench) {
			b.RegisterActivityWithOptions(func(context.Context, activities.TestsTrial) (activities.TestsProgress, error) {
				return activities.TestsProgress{}, temporal.NewNonRetryableApplicationError("disk full", "", errors.ErrUnsupported)
			}, activity.RegisterOptions{Name: activities.TryTests.Name(), DisableAlreadyRegisteredCheck: true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newStageBench()
			b.testsGive(build.Proven)
			breakDown(b)
			status := b.run(t, run.WorkflowStage)
			require.Equal(t, run.GatePassed, status.Gate)
			require.Equal(t, "commit 1", status.Commit)
			require.Equal(t, build.Inconclusive, b.final.Build.Proof.Status)
			require.Empty(t, b.final.Build.LastProof, "the next commit would not try again")
		})
	}
}
