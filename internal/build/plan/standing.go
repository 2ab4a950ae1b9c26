package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// Standing is what the receipts and reviews of one commit come to, waivers taken into account.
type Standing struct {
	// Proved means that at least one real check has passed.
	Proved  bool
	Failing []string // checks
	Failed  []string // criteria
	// Unverified are the criteria that nobody called satisfied or failed.
	Unverified []string
	// Uncheckable are those of them of which a verifier said that it cannot check them.
	Uncheckable []string
	Serious     int
	// Rejected are the criteria and findings for which an earlier run has rejected the same files.
	Rejected []string
	// Unproven says why the work must go back for a test, if it must.
	Unproven string
	// Reservations fail nothing: waivers that were needed, flaky checks, lesser findings.
	Reservations []string
}

// CriterionStatus lets one verifier's "failed" outweigh any number of "satisfied".
// "not_applicable" satisfies nothing that a person has asked for or approved.
func CriterionStatus(reviews []build.Review, id string) run.RuleStatus {
	switch {
	case slices.ContainsFunc(reviews, func(r build.Review) bool { return slices.Contains(r.Failed, id) }):
		return run.RuleFailed
	case slices.ContainsFunc(reviews, func(r build.Review) bool { return slices.Contains(r.Satisfied, id) }):
		return run.RuleSatisfied
	default:
		return run.RuleUnverified
	}
}

// Assess sums up a commit.
func Assess(b build.State, waivers []run.Waiver) Standing {
	var s Standing
	unmet := func(list *[]string, id string) {
		if _, waived := run.Waived(waivers, b.Stage, id); waived {
			s.Reservations = text.Union(s.Reservations, []string{id + " is waived"})
		} else {
			*list = append(*list, id)
		}
	}
	for _, receipt := range b.Receipts {
		s.Proved = s.Proved || receipt.Passed && !receipt.Hook
		if !receipt.Passed {
			unmet(&s.Failing, receipt.Check)
		} else if receipt.Flaky {
			s.Reservations = append(s.Reservations, "the check "+receipt.Check+" is flaky")
		}
	}
	for _, id := range b.Criteria {
		if status := CriterionStatus(b.Reviews, id); status == run.RuleFailed {
			unmet(&s.Failed, id)
		} else if status != run.RuleSatisfied {
			unmet(&s.Unverified, id)
		}
	}
	for _, id := range s.Unverified {
		cannotCheck := func(r build.Review) bool { return !r.Blind && slices.Contains(r.Uncheckable, id) }
		if slices.ContainsFunc(b.Reviews, cannotCheck) {
			s.Uncheckable = append(s.Uncheckable, id)
		}
	}
	for _, id := range b.Objections {
		unmet(&s.Rejected, id)
	}
	s.Unproven = unproven(b, waivers)
	lesser := 0
	for _, review := range b.Reviews {
		s.Serious += review.Serious
		lesser += review.Lesser
	}
	if lesser > 0 {
		s.Reservations = append(s.Reservations, "the verifiers have "+text.Count(lesser, "lesser finding"))
	}
	return s
}

func unproven(b build.State, waivers []run.Waiver) string {
	_, waived := run.Waived(waivers, b.Stage, build.ProofID)
	switch {
	case waived || !b.Proof.Lacking():
		return ""
	case b.Proof.Status == build.NoTests:
		return "no test was added or changed"
	case b.Proof.NotRun:
		return "a test that fails on the starting commit does not run with the change"
	default:
		return "the changed tests pass on the starting commit too"
	}
}

// Verified reports whether the commit is proved, with nothing against it.
func (s Standing) Verified() bool { return s.Proved && s.Unopposed() }

// Unopposed reports whether nothing fails or is left open, be the commit proved or not.
func (s Standing) Unopposed() bool { return !s.Blocked() && len(s.Unverified) == 0 }

// Blocked reports whether something speaks against the commit.
func (s Standing) Blocked() bool { return s.BlockedBeforeReview() || len(s.Failed)+s.Serious > 0 }

// BlockedBeforeReview reports whether something speaks against the commit that no verifier's word could change.
func (s Standing) BlockedBeforeReview() bool {
	return len(s.Failing)+len(s.Rejected) > 0 || s.Unproven != ""
}

// Shortfall says why the commit is not verified.
func (s Standing) Shortfall() string {
	var reasons []string
	add := func(what string, ids []string) {
		if len(ids) > 0 {
			reasons = append(reasons, what+": "+text.Capped(ids, 10))
		}
	}
	add("failing checks", s.Failing)
	add("failed criteria", s.Failed)
	add("an earlier run has rejected the same files for", s.Rejected)
	if s.Serious > 0 {
		reasons = append(reasons, text.Count(s.Serious, "serious finding"))
	}
	if s.Unproven != "" {
		reasons = append(reasons, s.Unproven)
	}
	if !s.BlockedBeforeReview() {
		add("unverified criteria", s.Unverified)
		if !s.Proved {
			reasons = append(reasons, "no check has passed")
		}
	}
	return strings.Join(reasons, "; ")
}

// Verdict is the outcome of a final verification with this gate, and its reason.
func (s Standing) Verdict(gate run.Gate) (build.FinalVerdict, string) {
	switch {
	case s.Blocked():
		return build.Blocked, s.Shortfall()
	case gate != run.GatePassed:
		return build.Conditional, cmp.Or(s.Shortfall(), "no verifier answered")
	case len(s.Reservations) > 0:
		return build.Conditional, strings.Join(s.Reservations, "; ")
	default:
		return build.Accepted, ""
	}
}
