package journal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

// These bound the drift audits in a journal, and what it repeats of each. The calls' folders have them whole.
const maxDriftAudits, maxDriftFindings, maxDriftTitle = 20, 10, 200

// EnterDriftAudit takes in a drift audit. It changes no finding of a final audit.
func (w Writer) EnterDriftAudit(entry supervise.AuditEntry, answer agent.Answer) {
	audit := supervise.DriftAudit{Call: entry.Call, Turn: entry.Turn, Commit: entry.Commit, Contract: entry.Contract}
	audit.Course, audit.Reason = course(entry, answer)
	if audit.Course == supervise.Drifted {
		audit.Findings = quotedDrift(answer)
	}
	w.Drift = latest(append(w.Drift, audit), maxDriftAudits)
}

// course needs a verdict for either answer, and for drift also a quote. The reason is for an unsettled one.
func course(entry supervise.AuditEntry, answer agent.Answer) (_ supervise.Course, reason string) {
	verdict := driftVerdict(answer)
	failed := verdict.Status == run.RuleFailed
	switch {
	case entry.Outcome != supervise.AuditHeard:
		return supervise.Unsettled, fmt.Sprintf("it failed at the step %q", entry.Step)
	case failed && len(quotedDrift(answer)) > 0:
		return supervise.Drifted, ""
	case failed:
		return supervise.Unsettled, "the auditor objected, but with no quote of the code that could be found"
	case entry.Blind:
		return supervise.Unsettled, "none of the auditor's tools worked"
	case verdict.Status != run.RuleSatisfied:
		return supervise.Unsettled, "the auditor gave no verdict"
	case run.Invented(verdict.Evidence):
		return supervise.Unsettled, "none of the auditor's quotes could be found"
	default:
		return supervise.OnCourse, ""
	}
}

func driftVerdict(answer agent.Answer) run.Assessment {
	for _, assessment := range answer.Criteria {
		if assessment.ID == supervise.DriftCriterion.ID {
			return assessment
		}
	}
	return run.Assessment{}
}

// quotedDrift lists the findings that quote the code or, if there are none, the verdict's own reason if that does.
func quotedDrift(answer agent.Answer) []run.Statement {
	unquoted := func(s run.Statement) bool { return len(run.Anchors(s.Evidence)) == 0 }
	drift := slices.DeleteFunc(slices.Clone(answer.Findings), unquoted)
	if len(drift) == 0 {
		verdict := driftVerdict(answer)
		title := text.Clip(cmp.Or(text.Line(verdict.Reason), "The work has left its objective"), maxDriftTitle)
		own := run.Statement{Title: title, Severity: run.Medium, Evidence: verdict.Evidence}
		if title != verdict.Reason {
			own.Detail = verdict.Reason
		}
		drift = slices.DeleteFunc([]run.Statement{own}, unquoted)
	}
	for i := range drift {
		drift[i].Evidence = run.WithoutExcerpts(drift[i].Evidence)
	}
	return drift[:min(len(drift), maxDriftFindings)]
}
