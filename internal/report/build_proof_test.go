package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

func TestAStageHasTheProofOfTheTestsWithItsOutput(t *testing.T) {
	proof := &build.Proof{
		Status: build.Proven, Reason: "It failed: <b>TestPrice</b>.", Commit: "draft",
		Runs: []run.Receipt{{Commit: "draft", ExitCode: 1, Command: "go test", Output: "it costs 1"}},
	}
	stage := build.StageRecord{Node: build.Node{ID: "s"}, Commit: "c", Proof: proof}
	var d document
	d.stage(stage)
	require.Contains(t, d.String(), "Proof of the tests: **proven**. It failed: `<b>TestPrice</b>`.")
	require.Contains(t, d.String(), "$ go test\nit costs 1")
}

func TestTheFailureOfAcceptanceTestsIsShownOnce(t *testing.T) {
	failure := run.Receipt{Commit: "draft", ExitCode: 1, Command: "go test", Output: "it costs 1"}
	for _, proof := range []*build.Proof{nil, {Commit: "draft", Runs: []run.Receipt{failure}}} {
		var d document
		d.stage(build.StageRecord{Commit: "c", Proof: proof, Acceptance: &build.Acceptance{Command: "go test", Before: &failure}})
		require.Equal(t, 1, strings.Count(d.String(), "it costs 1"))
	}
}
