package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/supervise"
)

func (d *document) supervision(r *record.Record) {
	s := r.Supervision
	d.add("## Contract", prose(s.Contract.Objective), "Its SHA-256 is "+code(s.ContractSHA256)+".")
	d.judgement(latestReceipts(r), r.Criteria, nil, s.Suspects)
	d.testProof(r.Proof)
	d.acceptance(s.Acceptance, r.Proof)
	d.executorsWords(s.Summaries, s.Carry)
	d.section("The auditor's findings", bullets(s.Findings, func(f supervise.TrackedFinding) string {
		line := fmt.Sprintf("%s **%s** since turn %d, %s: %s",
			code(f.ID), f.Status, f.Turn, f.Severity, inline(f.Title+". "+f.Detail+places(f.Evidence)))
		if f.Reason != "" {
			line += " " + inline("("+f.Reason+places(f.CounterEvidence)+")")
		}
		return line
	}))
	d.section("Audits", bullets(s.Audits, func(a supervise.AuditEntry) string {
		outcome := string(a.Outcome)
		if a.Outcome == supervise.AuditHeard {
			outcome = "answered"
		}
		line := fmt.Sprintf("Turn %d, commit %s, contract %s: %s",
			a.Turn, commitCode(a.Commit), code(short(a.Contract)), outcome)
		if a.Blind {
			line += ", but none of the auditor's tools worked"
		}
		if a.Step != "" {
			line += " at the step " + string(a.Step)
		}
		return line
	}))
	d.section("Drift audits", bullets(s.Drift, driftLine))
	d.section("Dead ends", bullets(s.RuledOut, func(end supervise.DeadEnd) string { return inline(DeadEnd(end)) }))
	d.section("Your messages", bullets(s.Messages, func(m supervise.Delivered) string {
		return fmt.Sprintf("Turn %d: %s", m.Turn, inline(m.Text))
	}))
}

func driftLine(audit supervise.DriftAudit) string {
	line := fmt.Sprintf("Turn %d, commit %s: **%s**", audit.Turn, commitCode(audit.Commit), audit.Course)
	if audit.Reason != "" {
		line += ", since " + inline(audit.Reason)
	}
	for _, f := range audit.Findings {
		line += "\n  - " + inline(strings.TrimSpace(f.Title+". "+f.Detail)+places(f.Evidence))
	}
	return line
}

// latestReceipts has each check's last receipt on the result.
func latestReceipts(r *record.Record) (latest []run.Receipt) {
	for _, receipt := range r.Receipts {
		if receipt.Commit == cmp.Or(r.Commit, r.Snapshot.Commit) {
			latest = slices.DeleteFunc(latest, func(old run.Receipt) bool { return old.Check == receipt.Check })
			latest = append(latest, receipt)
		}
	}
	return latest
}

// DeadEnd says in a line what was ruled out, and why.
func DeadEnd(end supervise.DeadEnd) string {
	label := "Ruled out"
	if end.Stale {
		label += ", but stale"
	}
	return fmt.Sprintf("%s: %s: %s%s", label, end.Approach, end.Reason, places(end.Evidence))
}
