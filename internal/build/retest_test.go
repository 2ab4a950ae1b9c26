package build

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestARetestPassesOnlyAsItsProofDid(t *testing.T) {
	proof := Retest{Passed: 2}
	both := run.TestResult{Outcome: run.TestsPassed, Passed: 2}
	require.Equal(t, both, proof.Judge(both, false))
	require.Equal(t, run.TestsInconclusive, proof.Judge(both, true).Outcome, "a pass after a failure is luck")
	require.Equal(t, run.TestsInconclusive, proof.Judge(run.TestResult{Outcome: run.TestsPassed, Passed: 1}, false).Outcome)
	require.Equal(t, run.TestsInconclusive, proof.Judge(run.TestResult{Outcome: run.TestsUnread}, false).Outcome)
	require.Equal(t, run.TestsUnread, Retest{}.Judge(run.TestResult{Outcome: run.TestsUnread}, false).Outcome)
}
