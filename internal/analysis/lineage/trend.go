package lineage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
)

// Trends relates a run's findings to those of the last review.
type Trends struct {
	spec    *frozen.Spec
	earlier map[string]*analysis.Earlier
}

// TrendsOf prepares that for a run.
func TrendsOf(spec *frozen.Spec) Trends {
	t := Trends{spec, map[string]*analysis.Earlier{}}
	earlier := Tracer{Spec: spec}.earlier()
	for i := range slices.Backward(earlier) {
		t.earlier[earlier[i].ID] = &earlier[i]
	}
	return t
}

// Of says how a settled finding relates to the past, and why if it is dismissed or reopened.
func (t Trends) Of(id analysis.Identity, status run.FindingStatus) (analysis.Trend, string) {
	spec := t.spec
	switch {
	case status == run.Dismissed:
		return "", spec.Dismissals[id.Dismissal-1].Reason
	case !status.Stands():
		return "", ""
	}
	earlier := t.earlier[id.ID]
	switch {
	case id.Lapsed != 0 && (earlier == nil || earlier.Trend == analysis.TrendNew || !earlier.Open()):
		reason := spec.Dismissals[id.Lapsed-1].Reason
		return analysis.TrendReopened, fmt.Sprintf("it was dismissed (%s), and the quoted code has changed since", reason)
	case spec.Change == nil:
		return "", ""
	case earlier == nil || earlier.Status == run.Ungrounded:
		return analysis.TrendNew, ""
	case earlier.Trend == analysis.TrendReopened && earlier.Since == spec.ID:
		return analysis.TrendReopened, earlier.Reason
	case earlier.Open():
		return analysis.TrendOpen, ""
	case earlier.Trend == analysis.TrendFixed:
		return analysis.TrendReopened, fmt.Sprintf("run %s found it fixed, and it is raised again", earlier.Since)
	case earlier.Status == run.Refuted:
		return analysis.TrendReopened, fmt.Sprintf("run %s refuted it, and this one does not", earlier.Run)
	default:
		return analysis.TrendReopened, "its dismissal no longer applies"
	}
}

// Memory is what a review hands on to the next. threshold is that of its gate, if it had one.
func Memory(rec *record.Record, threshold run.Severity) *analysis.Previous {
	previous := &analysis.Previous{Run: rec.ID, Commit: rec.Snapshot.Commit}
	for _, f := range rec.Findings {
		earlier := asEarlier(f, rec.ID)
		// One that kept the gate from passing gets its vote next time, and is not just forgotten.
		if f.Status == run.Ungrounded && run.Reaches(f.Severity, threshold) {
			earlier.Status, earlier.Trend = run.Unverified, analysis.TrendNew
		}
		previous.Findings = append(previous.Findings, earlier)
	}
	if threshold != "" {
		previous.Findings = append(previous.Findings, unheard(rec)...)
	}
	previous.Findings = append(previous.Findings, rec.Earlier...)
	return previous
}

func asEarlier(f analysis.Finding, runID string) analysis.Earlier {
	earlier := analysis.Earlier{
		Statement: remembered(f.Statement), Status: f.Status, Run: cmp.Or(f.KeptFrom, runID), Trend: f.Trend, Since: runID,
		WasConfirmed: f.WasConfirmed, Aside: f.Aside, Fix: fixByVotes(f),
	}
	// Votes do not close a proven fault that may be the change's.
	if f.Status == run.Refuted && f.Proven() && f.Proof.Origin == analysis.OriginUnknown {
		earlier.Trend = analysis.TrendOpen
	}
	return earlier
}

// unheard lists the findings of a gated review that were merged into a different one, which stands.
// They had no vote of their own, and must not be forgotten when that one is fixed.
func unheard(rec *record.Record) []analysis.Earlier {
	var findings []analysis.Earlier
	for _, f := range rec.Findings {
		if !f.Status.Stands() || len(f.Members) == 0 {
			continue
		}
		known := []run.Statement{f.Members[0].Statement} // as it was raised, since votes may have lowered its severity
		for _, member := range f.Members[1:] {
			alike := func(s run.Statement) bool {
				return coversPlaceAndSeverity(s, member.Statement) && grouping.Similarity(member.Words(), s.Words()) >= inOneGroup
			}
			if slices.ContainsFunc(known, alike) {
				continue
			}
			known = append(known, member.Statement)
			findings = append(findings, analysis.Earlier{
				Statement: remembered(member.Statement), Status: run.Unverified,
				Run: rec.ID, Trend: analysis.TrendNew, Since: rec.ID, MergedInto: f.ID,
			})
		}
	}
	return findings
}

func remembered(s run.Statement) run.Statement {
	return run.Statement{
		ID: s.ID, Title: s.Title, Detail: s.Detail, Severity: s.Severity, Evidence: run.WithoutExcerpts(s.Evidence),
	}
}
