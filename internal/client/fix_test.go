package client

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func TestFindingsToFix(t *testing.T) {
	confirmed := analysis.Finding{Statement: run.Statement{ID: "aa1"}, Status: run.Confirmed}
	refuted := analysis.Finding{Statement: run.Statement{ID: "aa2"}, Status: run.Refuted}
	review := record.Record{ID: "r", State: run.Done, Findings: []analysis.Finding{confirmed, refuted}}
	soundBuild := review
	soundBuild.Commit = "c0ffee"
	faultyBuild := soundBuild
	faultyBuild.Verification = &build.Verification{Findings: []run.Member{{Statement: run.Statement{ID: "bb1"}}}}

	for name, c := range map[string]struct {
		record        record.Record
		ids           []string
		want, refusal string
	}{
		"the confirmed ones":     {record: review, want: "aa1"},
		"any that is named":      {record: review, ids: []string{"aa2"}, want: "aa2"},
		"a build's verifiers'":   {record: faultyBuild, want: "bb1"},
		"not a build's planning": {record: soundBuild, refusal: "the verifiers of run r have no open finding"},
		"an ambiguous id":        {record: review, ids: []string{"aa"}, refusal: `"aa" names 2 of the findings of run r`},
		"an open run":            {record: record.Record{ID: "r", State: run.Running}, refusal: "run r has not ended"},
		"none":                   {record: record.Record{ID: "r", State: run.Done}, refusal: "run r has no confirmed finding"},
	} {
		findings, err := findingsToFix(&c.record, c.ids)
		if c.refusal != "" {
			require.EqualError(t, err, c.refusal, name)
			continue
		}
		require.NoError(t, err, name)
		require.Equal(t, []run.Statement{{ID: c.want}}, findings, name)
	}
}
