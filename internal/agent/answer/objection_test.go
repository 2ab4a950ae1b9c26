package answer

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

func formOf(kind run.Kind) Form {
	return For(&frozen.Spec{Seats: run.Seats{{Name: "a", Role: run.Worker}}}, kind)
}

func TestARepairMayNotDropAnObjection(t *testing.T) {
	const serious = `[{"title": "It crashes", "severity": "critical"}]`
	objecting := agent.Answer{Findings: []run.Statement{{Severity: run.High}}, Criteria: []run.Assessment{{Status: run.RuleFailed}}}
	for name, test := range map[string]struct {
		before  string
		objects bool
	}{
		"under another key":      {`{"summary": "s", "issues": ` + serious + `}`, true},
		"cut off":                {`{"summary": "s", "findings": ` + serious, true},
		"an unknown severity":    {`{"summary": "s", "findings": [{"title": "t", "severity": "blocker"}]}`, true},
		"a failed criterion":     {`{"criteria": [{"id": "a", "status": "failed"}]`, true},
		"a lesser finding":       {`{"findings": [{"title": "t", "severity": "low"}]`, false},
		"a draft, then its word": {`{"findings": ` + serious + `} No. {"summary": "s", "findings": []}`, false},
		"no JSON":                {"I have looked.", false},
	} {
		form := formOf(run.KindVerify).AfterRepair()
		require.Equal(t, test.objects, form.Objects(test.before), name)
		require.Equal(t, test.objects, form.CheckRepair(test.before, agent.Answer{}) != nil, name)
		require.NoError(t, form.CheckRepair(test.before, objecting), name)
	}
}

func TestASeverityIsReadWhereverItHasOneMeaning(t *testing.T) {
	for finding, want := range map[string]run.Severity{
		`"title": "t", "priority": "Critical"`:              run.Critical,
		`"title": "[HIGH] t", "severity": null`:             run.High,
		`"title": "High: t", "severity": "low"`:             run.Low,
		`"title": "t", "risk": "low"`:                       run.Medium,
		`"title": "t", "impact": "low", "priority": "high"`: run.High,
		`"title": "High load drops it", "priority": 1`:      run.Medium,
	} {
		answer, err := formOf(run.KindInitial).Parse(`{"summary": "s", "findings": [{` + finding + `}]}`)
		require.NoError(t, err, finding)
		require.Equal(t, want, answer.Findings[0].Severity, finding)
	}
}

func TestATaskTypesOwnFieldIsNoSeverity(t *testing.T) {
	finding := members{"risk": []byte(`"high"`)}
	require.Equal(t, run.Medium, impliedSeverity(finding, []run.FieldSpec{{Name: "risk"}}))
}

func TestALesserFindingDoesNotStandInForADroppedOne(t *testing.T) {
	form, lesser := formOf(run.KindInitial), agent.Answer{Findings: []run.Statement{{Severity: run.Medium}}}
	require.Error(t, form.CheckRepair(`{"findings": [{"title": "t", "severity": "critical"`, lesser))
	require.NoError(t, form.CheckRepair(`{"findings": [{"title": "t", "severity": "major"`, lesser))
}
