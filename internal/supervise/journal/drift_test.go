package journal

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

func TestDriftNeedsAVerdictAndAQuoteOfTheCode(t *testing.T) {
	inCode := []run.Evidence{{Checked: true, Source: run.InSnapshot}}
	inInput := []run.Evidence{{Checked: true, Source: run.InInput}}
	invented := []run.Evidence{{}}
	says := func(status run.RuleStatus, ofVerdict, ofFinding []run.Evidence) agent.Answer {
		verdict := run.Assessment{ID: supervise.DriftCriterion.ID, Status: status, Reason: "Its reason", Evidence: ofVerdict}
		return agent.Answer{Criteria: []run.Assessment{verdict}, Findings: []run.Statement{{Title: "Its finding", Evidence: ofFinding}}}
	}
	heard := supervise.AuditEntry{Outcome: supervise.AuditHeard}
	blind := supervise.AuditEntry{Outcome: supervise.AuditHeard, Blind: true}
	ofContract := agent.Answer{
		Criteria: []run.Assessment{{ID: "c1", Status: run.RuleFailed, Evidence: inCode}},
		Findings: []run.Statement{{Title: "It is a stub", Evidence: inCode}},
	}
	for name, test := range map[string]struct {
		entry  supervise.AuditEntry
		answer agent.Answer
		course supervise.Course
		title  string
	}{
		"a quoted finding":           {heard, says(run.RuleFailed, nil, inCode), supervise.Drifted, "Its finding"},
		"a quoted verdict":           {heard, says(run.RuleFailed, inCode, invented), supervise.Drifted, "Its reason"},
		"a blind objection":          {blind, says(run.RuleFailed, nil, inCode), supervise.Drifted, "Its finding"},
		"an ordinary bug":            {heard, says(run.RuleSatisfied, nil, inCode), supervise.OnCourse, ""},
		"a bare failure":             {heard, says(run.RuleFailed, nil, nil), supervise.Unsettled, ""},
		"no quote of the code":       {heard, says(run.RuleFailed, invented, inInput), supervise.Unsettled, ""},
		"the contract is unmet":      {heard, ofContract, supervise.Unsettled, ""},
		"it cannot tell":             {heard, says(run.RuleUnverified, nil, nil), supervise.Unsettled, ""},
		"a pass with invented quote": {heard, says(run.RuleSatisfied, invented, nil), supervise.Unsettled, ""},
		"a blind pass":               {blind, says(run.RuleSatisfied, nil, nil), supervise.Unsettled, ""},
		"a failed call": {
			supervise.AuditEntry{Outcome: supervise.AuditFailed}, says(run.RuleSatisfied, nil, nil), supervise.Unsettled, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := Writer{Journal: &supervise.Journal{}}
			w.EnterDriftAudit(test.entry, test.answer)
			audit := w.Drift[0]
			require.Equal(t, test.course, audit.Course)
			require.Equal(t, test.course == supervise.Unsettled, audit.Reason != "")
			require.Equal(t, test.title, append(audit.Titles(), "")[0])
			require.Empty(t, w.Findings)
			require.Empty(t, w.Audits)
		})
	}
}

func TestDriftStandsUntilTheWorkIsOnCourseOrTheContractIsAmended(t *testing.T) {
	var entries supervise.Journal
	for turn, course := range []supervise.Course{supervise.Drifted, supervise.OnCourse, supervise.Drifted, supervise.Unsettled} {
		entries.Drift = append(entries.Drift, supervise.DriftAudit{Turn: turn, Course: course, Contract: "first"})
	}
	require.Equal(t, entries.Drift[2:3], entries.StandingDrift("first"))
	require.Empty(t, entries.StandingDrift("second"))
}
