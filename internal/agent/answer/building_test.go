package answer

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

func TestOnlyAReasonExemptsAStageFromTheProof(t *testing.T) {
	require.NotContains(t, string(For(&frozen.Spec{}, run.KindPlan).StrictSchema()), "proofExemption")
	form := For(&frozen.Spec{Policy: run.Policy{RequireProof: true}}, run.KindPlan)
	require.Contains(t, string(form.StrictSchema()), "proofExemption")

	answer, err := form.Parse(`{"summary": "s", "options": [{"stages": [
		{"id": "a", "proofExemption": "N/A."}, {"id": "b"}, {"id": "c", "proofExemption": "Only docs."}]}]}`)
	require.NoError(t, err)
	stages := answer.Plan.Options[0].Stages
	require.Empty(t, stages[0].ProofExemption+stages[1].ProofExemption)
	require.Equal(t, "Only docs.", stages[2].ProofExemption)
}
