package report

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/supervise"
)

// This file puts a run's own findings, its verifiers' and the open ones of earlier reviews into one form.

// Nobody votes on a verifier's finding, so it has one of these statuses. No record holds them.
const (
	statusOpen   run.FindingStatus = "open"
	statusWaived run.FindingStatus = "waived"
)

func trackedStatus(t supervise.TrackedFinding) run.FindingStatus {
	if t.Stands() {
		return statusOpen
	}
	return run.FindingStatus(t.Status)
}

func fromEarlier(e analysis.Earlier) analysis.Finding {
	return analysis.Finding{Statement: e.Statement, Status: e.Status, Aside: e.Aside, Trend: e.Trend, Reason: e.Reason}
}

func fromVerifier(r *record.Record, s run.Statement) analysis.Finding {
	f := analysis.Finding{Statement: s, Status: statusOpen}
	if waiver, waived := run.Waived(r.Waivers, "", s.ID); waived {
		f.Status, f.Reason = statusWaived, waiver.Reason
	}
	var members []run.Member
	if r.Verification != nil {
		members = append(members, r.Verification.Findings...)
	}
	for _, stage := range r.Stages {
		members = append(members, stage.Findings...)
	}
	for _, m := range members {
		if m.ID == s.ID && !slices.Contains(f.RaisedBy, m.Worker) {
			f.RaisedBy = append(f.RaisedBy, m.Worker)
		}
	}
	if len(f.RaisedBy) == 0 {
		f.RaisedBy = []string{"the auditor"}
	}
	return f
}

// FindingOf gives all that a run knows of a finding that its FindingsLike has listed.
func FindingOf(r *record.Record, s run.Statement) analysis.Finding {
	for _, f := range r.Findings {
		if f.ID == s.ID {
			return f
		}
	}
	for _, e := range r.Earlier {
		if e.ID == s.ID {
			return fromEarlier(e)
		}
	}
	return fromVerifier(r, s)
}

// sortFindings parts those that a reader still has to deal with, the most severe first, from the others.
// Once a run has built something, the findings of its planning are about code that is gone.
func sortFindings(r *record.Record) (stand, others []analysis.Finding) {
	for _, f := range r.Findings {
		if f.Status.Stands() && r.Commit == "" {
			stand = append(stand, f)
		} else {
			others = append(others, f)
		}
	}
	for _, s := range r.VerifierFindings() {
		stand = append(stand, fromVerifier(r, s))
	}
	for _, e := range r.Earlier {
		if e.Open() {
			stand = append(stand, fromEarlier(e))
		}
	}
	slices.SortStableFunc(stand, func(a, b analysis.Finding) int { return urgency(b) - urgency(a) })
	return stand, others
}

func urgency(f analysis.Finding) int {
	if f.Aside != "" {
		return f.Severity.Rank() - len(run.Severities)
	}
	return f.Severity.Rank()
}

// StandingLines has a plain line for each finding that stands and is not set aside, in the report's order.
func StandingLines(r *record.Record) []string {
	var lines []string
	for _, f := range r.Findings {
		if !f.Status.Stands() || f.Aside != "" {
			continue
		}
		place := ""
		if quote, found := mainQuote(f); found {
			place = fmt.Sprintf("%s:%d ", quote.Path, quote.Line)
		}
		lines = append(lines, fmt.Sprintf("%s %s %s %s%s", f.ID, f.Severity, f.Status, place, f.Title))
	}
	return lines
}
