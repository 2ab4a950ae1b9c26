package answer

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

func TestAnAnswerThatStaysTooLargeKeepsItsMostSevereFindings(t *testing.T) {
	form := For(&frozen.Spec{}, run.KindInitial)
	form.maxFindings = 1
	const said = `{"summary": "s", "findings": [{"title": "small", "severity": "low"}, {"title": "large", "severity": "high"}]}`
	_, err := form.Parse(said)
	require.ErrorContains(t, err, "keep the 1 that matter most")

	answer, err := form.AfterRepair().Parse(said)
	require.NoError(t, err)
	require.Len(t, answer.Findings, 1)
	require.Equal(t, "large", answer.Findings[0].Title)
	require.Equal(t, agent.Cut{Findings: 1}, answer.Excess.Cut())
}
