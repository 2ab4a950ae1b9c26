package journal

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

func TestAFindingKeepsItsIDThroughEveryFate(t *testing.T) {
	quoting := func(quote string) []run.Evidence {
		return []run.Evidence{{Citation: run.Citation{Path: "a.go", Quote: quote}, Checked: true, Source: run.InSnapshot}}
	}
	locate := func(c run.Citation) run.Evidence {
		if strings.Contains(c.Quote, "invented") {
			return run.Evidence{Citation: c}
		}
		return quoting(c.Quote)[0]
	}
	s := Writer{Journal: &supervise.Journal{}, Tree: "first", Locate: locate, Check: locate}
	heard := supervise.AuditEntry{Outcome: supervise.AuditHeard}
	raise := func(id string) []run.Statement {
		return []run.Statement{{ID: id, Title: "It leaks", Detail: "Nothing closes it.", Evidence: quoting("open()")}}
	}
	dispute := func(quote string) {
		s.EnterTurn(agent.Answer{Disputes: []run.Opinion{{ID: "f", Reason: "It is closed.", Evidence: quoting(quote)}}}, nil)
	}
	for _, step := range []struct {
		name string
		do   func()
		want supervise.FindingState
	}{
		{"raised", func() { s.EnterAudit(heard, raise("f")) }, supervise.FindingOpen},
		{"silence about the same code", func() { s.EnterAudit(heard, nil) }, supervise.FindingOpen},
		{"a dispute with a false quote", func() { dispute("invented") }, supervise.FindingOpen},
		{"a dispute", func() { dispute("close()") }, supervise.FindingDisputed},
		{"upheld under another id", func() { s.EnterAudit(heard, raise("g")) }, supervise.FindingReopened},
		{"a discarded audit of new code", func() { s.Tree = "second"; s.EnterAudit(supervise.AuditEntry{Outcome: supervise.AuditDiscarded}, nil) }, supervise.FindingReopened},
		{"silence about new code", func() { s.EnterAudit(heard, nil) }, supervise.FindingFixed},
		{"back again", func() { s.EnterAudit(heard, raise("h")) }, supervise.FindingReopened},
	} {
		step.do()
		require.Len(t, s.Findings, 1, step.name)
		require.Equal(t, "f", s.Findings[0].ID, step.name)
		require.Equal(t, step.want, s.Findings[0].Status, step.name)
	}
	require.Equal(t, "it was fixed, and the audit found: Nothing closes it.", s.Findings[0].Reason)
}
