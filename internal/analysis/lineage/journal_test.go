package lineage

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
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
	s := Scribe{Journal: &run.Journal{}, Tree: "first", Locate: locate, Check: locate}
	heard := run.AuditEntry{Outcome: run.AuditHeard}
	raise := func(id string) []run.Statement {
		return []run.Statement{{ID: id, Title: "It leaks", Detail: "Nothing closes it.", Evidence: quoting("open()")}}
	}
	dispute := func(quote string) {
		s.EnterTurn(run.Answer{Disputes: []run.Opinion{{ID: "f", Reason: "It is closed.", Evidence: quoting(quote)}}}, nil)
	}
	for _, step := range []struct {
		name string
		do   func()
		want run.Fate
	}{
		{"raised", func() { s.EnterAudit(heard, raise("f")) }, run.FateOpen},
		{"silence about the same code", func() { s.EnterAudit(heard, nil) }, run.FateOpen},
		{"a dispute with a false quote", func() { dispute("invented") }, run.FateOpen},
		{"a dispute", func() { dispute("close()") }, run.FateDisputed},
		{"upheld under another id", func() { s.EnterAudit(heard, raise("g")) }, run.FateReopened},
		{"a discarded audit of new code", func() { s.Tree = "second"; s.EnterAudit(run.AuditEntry{Outcome: run.AuditDiscarded}, nil) }, run.FateReopened},
		{"silence about new code", func() { s.EnterAudit(heard, nil) }, run.FateFixed},
		{"back again", func() { s.EnterAudit(heard, raise("h")) }, run.FateReopened},
	} {
		step.do()
		require.Len(t, s.Findings, 1, step.name)
		require.Equal(t, "f", s.Findings[0].ID, step.name)
		require.Equal(t, step.want, s.Findings[0].Status, step.name)
	}
	require.Equal(t, "it was fixed, and the audit found: Nothing closes it.", s.Findings[0].Reason)
}
