package activities

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

func TestVotersAndVerifiersAreNotToldEarlierVerdicts(t *testing.T) {
	earlier := func() []analysis.Result {
		confirmed := []run.Item{{ID: "a", Status: run.Confirmed}}
		return []analysis.Result{
			{Type: run.TypeReview, Summary: "It is broken.", Findings: confirmed},
			{Type: run.TypeErrorAnalysis, Summary: "It is the cache.", Findings: confirmed},
		}
	}
	spec := &frozen.Spec{Type: run.TaskType{Name: run.TypeReview}, Results: earlier()}
	shownTo := func(kind run.Kind) []analysis.Result {
		return (&call{Call: agent.Call{Key: run.CallKey{Kind: kind}}, spec: spec}).results()
	}
	withoutVerdicts := []analysis.Result{{Type: run.TypeErrorAnalysis, Findings: []run.Item{{ID: "a"}}}}
	require.Equal(t, withoutVerdicts, shownTo(run.KindReverify))
	require.Empty(t, shownTo(run.KindVerify))
	require.Equal(t, earlier(), shownTo(run.KindInitial))
}
