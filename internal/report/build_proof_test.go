package report

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func TestAPullRequestHasTheProofOfTheTestsWithoutItsOutput(t *testing.T) {
	proof := &build.Proof{
		Status: build.Proven, Reason: "It failed: <b>TestPrice</b>.", Commit: "draft",
		Runs: []run.Receipt{{Commit: "draft", ExitCode: 1, Command: "go test", Output: "it costs 1"}},
	}
	stage := build.StageRecord{Node: build.Node{ID: "s"}, Commit: "c", Proof: proof}
	r := &record.Record{Plan: &build.PlanRecord{}, Stages: []build.StageRecord{stage}, Handoff: &handoff.Record{Stages: []string{"s"}}}
	proposal := Proposal(r, "")
	require.Contains(t, proposal, "Proof of the tests: **proven**. It failed: `<b>TestPrice</b>`.")
	require.NotContains(t, proposal, "it costs 1")

	var d document
	d.stage(stage)
	require.Contains(t, d.String(), "$ go test\nit costs 1")
}
