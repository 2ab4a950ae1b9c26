package lineage

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
)

// Trend says how a settled finding relates to the past, and why if it is dismissed or reopened.
func Trend(spec *run.Spec, id run.Identity, status run.FindingStatus) (run.Trend, string) {
	switch {
	case status == run.Dismissed:
		return "", spec.Dismissals[id.Dismissal-1].Reason
	case !status.Stands():
		return "", ""
	}
	earlier := Tracer{Spec: spec}.earlier()
	i := slices.IndexFunc(earlier, func(e run.Earlier) bool { return e.ID == id.ID })
	switch {
	case id.Lapsed != 0 && (i < 0 || earlier[i].Trend == run.TrendNew || !earlier[i].Open()):
		return run.TrendReopened, fmt.Sprintf("it was dismissed (%s), and the quoted code has changed since", spec.Dismissals[id.Lapsed-1].Reason)
	case spec.Change == nil:
		return "", ""
	case i < 0 || earlier[i].Status == run.Ungrounded:
		return run.TrendNew, ""
	case earlier[i].Open():
		return run.TrendOpen, ""
	case earlier[i].Trend == run.TrendFixed:
		return run.TrendReopened, fmt.Sprintf("run %s found it fixed, and it is raised again", earlier[i].Since)
	case earlier[i].Status == run.Refuted:
		return run.TrendReopened, fmt.Sprintf("run %s refuted it, and this one does not", earlier[i].Run)
	default:
		return run.TrendReopened, "its dismissal no longer applies"
	}
}

// Memory is what a settled review hands on to the next. threshold is that of its gate, if it had one.
func Memory(record *run.Record, threshold run.Severity) *run.Previous {
	previous := &run.Previous{Run: record.ID, Commit: record.Snapshot.Commit}
	for _, f := range record.Findings {
		earlier := run.Earlier{
			Statement: remembered(f.Statement), Status: f.Status, Run: record.ID, Trend: f.Trend, Since: record.ID,
			WasConfirmed: f.WasConfirmed,
		}
		// One that kept the gate from passing gets its vote next time, and is not just forgotten.
		if f.Status == run.Ungrounded && threshold != "" && f.Severity.Rank() >= threshold.Rank() {
			earlier.Status, earlier.Trend = run.Unverified, run.TrendNew
		}
		previous.Findings = append(previous.Findings, earlier)
	}
	previous.Findings = slices.Concat(previous.Findings, unheard(record), record.Earlier)
	return previous
}

// unheard lists the findings of a gated review that were merged into a different one, which stands.
// They had no vote of their own, and must not be forgotten when that one is fixed.
func unheard(record *run.Record) []run.Earlier {
	var findings []run.Earlier
	for _, f := range record.Findings {
		if record.Gate == "" || !f.Status.Stands() {
			continue
		}
		known := []run.Statement{f.Statement}
		for _, member := range f.Members[min(1, len(f.Members)):] {
			if slices.ContainsFunc(known, func(s run.Statement) bool { return grouping.Similarity(member.Words(), s.Words()) >= inOneGroup }) {
				continue
			}
			known = append(known, member.Statement)
			findings = append(findings, run.Earlier{
				Statement: remembered(member.Statement), Status: run.Unverified, Run: record.ID, Trend: run.TrendNew, Since: record.ID,
			})
		}
	}
	return findings
}

func remembered(s run.Statement) run.Statement {
	return run.Statement{ID: s.ID, Title: s.Title, Detail: s.Detail, Severity: s.Severity, Evidence: run.WithoutExcerpts(s.Evidence)}
}
