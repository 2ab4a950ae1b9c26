package workflows

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

func requireRefused(t *testing.T, b *bench, reason string) {
	t.Helper()
	err := b.GetWorkflowError()
	require.True(t, failedWith(err, ErrorInvalidInput), "%v", err)
	require.ErrorContains(t, err, reason)
	require.Nil(t, b.final, "it went on after the refusal")
}

func TestEveryEntryPointRefusesAnEmptyInput(t *testing.T) {
	for name := range entryPoints {
		b := newBench()
		b.ExecuteWorkflow(name, Input{})
		requireRefused(t, b, "it names no run")
	}
}

func TestAnInputThatLacksWhatItsWorkflowNeedsIsRefused(t *testing.T) {
	noSeats := func(in *Input) { in.Seats = nil }
	asItIs := func(*Input) {}
	for _, test := range []struct {
		workflow string
		spoil    func(*Input)
		reason   string
	}{
		{run.WorkflowDeliberate, noSeats, "no seat in the role worker"},
		{run.WorkflowSupervise, noSeats, "no seat in the role executor"},
		{run.WorkflowPlan, func(in *Input) { in.Seats = in.Seats.In(run.Worker) }, "no seat in the role lead"},
		{run.WorkflowDeliberate, func(in *Input) {
			in.Seats = in.Seats.In(run.Worker)
			in.Policy.Grouping = run.GroupByLead
		}, "it has no lead"},
		{run.WorkflowDeliberate, func(in *Input) { in.Progress.Cases = []analysis.Case{{}} }, "raised by nobody"},
		{run.WorkflowImplement, asItIs, "no approved plan"},
		{run.WorkflowImplement, func(in *Input) {
			in.Progress.Stages = []build.Node{{ID: "s", DependsOn: []string{"gone"}}}
		}, `depends on "gone"`},
		{run.WorkflowShip, func(in *Input) { in.Progress.Phase = run.PhaseVerification }, "no approved plan"},
		{run.WorkflowStage, func(in *Input) { in.Progress.Phase = run.PhaseMerge }, "no commit from which"},
		{run.WorkflowHandoff, asItIs, "neither a commit nor stages"},
		{run.WorkflowHandoff, func(in *Input) { in.Policy.Group = []string{"s"} }, `no commit for the stage "s"`},
	} {
		b := newBuildBench("")
		test.spoil(&b.in)
		b.ExecuteWorkflow(test.workflow, b.in)
		requireRefused(t, b.bench, test.reason)
	}
}
