package task

import (
	"cmp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/supervise"
)

// Rejections lists the verdicts against the task's commits, as they bear on a run with this brief.
func (h History) Rejections(brief string) []build.Rejection {
	var all []build.Rejection
	for _, rec := range h {
		for _, rejection := range rejectionsIn(rec) {
			rejection.Criteria = slices.DeleteFunc(slices.Clone(rejection.Criteria), func(c build.Criterion) bool {
				return c.ID == build.BriefCriterion && !strings.Contains(brief, rec.Brief)
			})
			for i, criterion := range rejection.Criteria {
				rejection.Criteria[i].Waiver = h.waiverOf(criterion.Rule)
			}
			all = append(all, rejection)
		}
	}
	return all
}

// rejectionsIn lists a run's own. Its record names those of its earlier attempts, and shows the last verdicts whole.
func rejectionsIn(r *record.Record) []build.Rejection {
	if r.Supervision != nil {
		return rejectionsByAuditor(r)
	}
	own := slices.DeleteFunc(slices.Clone(r.Rejections), func(j build.Rejection) bool { return j.Run != r.ID })
	for _, stage := range r.Stages {
		if stage.Run != r.ID || stage.Commit == "" || stage.State == build.StageVerified || stage.Undecided {
			continue
		}
		rejection := build.Rejection{Run: r.ID, Stage: stage.ID, Commit: stage.Commit, Reason: stage.Reason}
		rejection.Oppose(stage.Criteria, stage.Findings, verifiedIn(r, stage.ID))
		// In a run that was cut short, the reason may be that of the attempt before.
		opposed := len(rejection.Criteria)+len(rejection.Findings) > 0
		if opposed || rejection.Reason != "" && r.State.Settled() {
			rejection.Reason = cmp.Or(rejection.Reason, "a verifier objected")
			own = append(own, rejection)
		}
	}
	if v := r.Verification; v != nil && (v.Verdict == build.Blocked || failedItself(r)) {
		rejection := build.Rejection{Run: r.ID, Commit: v.Commit, Reason: v.Reason}
		rejection.Oppose(r.Criteria, v.Findings, verifiedIn(r, ""))
		own = append(own, rejection)
	}
	return own
}

// failedItself reports whether a run's gate has failed for its work, and not only for what the base has become.
func failedItself(r *record.Record) bool {
	return r.Gate == run.GateFailed && (r.Handoff == nil || !r.Handoff.Held)
}

// rejectionsByAuditor is the verdict of a supervised run's last audit, if that has failed the run's result.
func rejectionsByAuditor(r *record.Record) []build.Rejection {
	audits := r.Supervision.Audits
	if !failedItself(r) || r.Commit == "" || len(audits) == 0 {
		return nil
	}
	last := audits[len(audits)-1]
	if last.Outcome != supervise.AuditHeard || last.Contract != r.Supervision.ContractSHA256 {
		return nil
	}
	var findings []run.Member
	for _, tracked := range r.Supervision.Findings {
		if tracked.Stands() {
			findings = append(findings, run.Member{Statement: tracked.Statement, Worker: last.Call.Worker})
		}
	}
	rejection := build.Rejection{Run: r.ID, Commit: last.Commit, Reason: r.Supervision.Reason}
	rejection.Oppose(r.Criteria, findings, func(string) bool { return !last.Blind })
	if len(rejection.Criteria)+len(rejection.Findings) == 0 {
		return nil
	}
	return []build.Rejection{rejection}
}

// verifiedIn returns a test for whether a seat gave a verdict, with tools that worked, on a stage or else the result.
func verifiedIn(r *record.Record, stage string) func(worker string) bool {
	return func(worker string) bool {
		sighted := false
		for _, d := range r.Dispatches {
			if d.Kind == run.KindVerify && d.Stage == stage && d.Worker == worker && d.Status == run.CallCompleted {
				sighted = !d.Blind
			}
		}
		return sighted
	}
}

// waiverOf is the user's reason why a criterion need not hold, in whichever run they gave it.
func (h History) waiverOf(rule run.Rule) string {
	for _, rec := range h {
		for _, criterion := range rec.Criteria {
			if criterion.Rule == rule && criterion.Waiver != "" {
				return criterion.Waiver
			}
		}
	}
	return ""
}

// HasWaived reports whether the user has waived a stage's criterion with this text.
func (h History) HasWaived(criterion string) bool {
	waived := func(c build.Criterion) bool { return c.Text == criterion && c.Waiver != "" }
	for _, rec := range h {
		for _, stage := range rec.Stages {
			if slices.ContainsFunc(stage.Criteria, waived) {
				return true
			}
		}
	}
	return false
}

// Demands are what a final verification has to have covered to spare a handoff its own.
type Demands struct {
	Base     string
	Checks   []build.Check
	Criteria []run.Rule
	// Authors may not be the only ones who verified. It is empty if there is nobody else.
	Authors run.Seats
}

// Passed lists the commits that have passed such a final verification, and failed none since.
func (h History) Passed(demands Demands) []Verified {
	var passed []Verified
	for _, r := range h {
		v := r.Verification
		if v == nil {
			continue
		}
		earlier := func(p Verified) bool { return p.Commit == v.Commit }
		switch {
		case v.Verdict == build.Blocked || failedItself(r):
			passed = slices.DeleteFunc(passed, earlier)
		case (v.Verdict == build.Accepted || r.Gate == run.GatePassed) && demands.metBy(r):
			passed = append(slices.DeleteFunc(passed, earlier), Verified{Run: r.ID, Commit: v.Commit})
		}
	}
	return passed
}

func (d Demands) metBy(r *record.Record) bool {
	for _, check := range d.Checks {
		ran := func(c run.Receipt) bool {
			return c.Check == check.ID() && c.Stage == "" && c.Commit == r.Verification.Commit
		}
		if !slices.ContainsFunc(r.Receipts, ran) {
			return false
		}
	}
	for _, rule := range d.Criteria {
		if !slices.ContainsFunc(r.Criteria, func(c build.Criterion) bool { return c.Rule == rule }) {
			return false
		}
	}
	outsiders := Outsiders(r.Seats.In(run.Worker), d.Authors).Names()
	return r.Base == d.Base && slices.ContainsFunc(outsiders, verifiedIn(r, ""))
}
