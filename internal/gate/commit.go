package gate

import (
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

// OfCheck lists the obligations of a run that only tries the set-up and the checks.
func OfCheck(_ state.Input, p *state.Progress) []run.Obligation {
	o := obligation(run.ChecksPassed, "The set-up worked, and no check failed.")
	if p.Build.Reason != "" {
		o.fails("No check could run: %s.", p.Build.Reason)
	}
	o.weighReceipts(p)
	return []run.Obligation{o.Obligation}
}

// OfVerification lists what makes a commit verified.
func OfVerification(_ state.Input, p *state.Progress) []run.Obligation {
	standing := plan.Assess(p.Build, p.Waivers)
	return []run.Obligation{
		checksPassed(p, standing),
		verifierAnswered(p, standing),
		criteriaMet(p, standing),
		noneSerious(p, standing),
		notRejected(p),
	}
}

// OfStage lists the obligations of one stage: a verified commit, within the attempts allowed.
func OfStage(in state.Input, p *state.Progress) []run.Obligation {
	return slices.Concat(OfVerification(in, p), testsProven(in, p), []run.Obligation{workFinished(p).Obligation})
}

// OfSupervision lists the obligations of supervised work. Without an auditor, the checks alone decide.
func OfSupervision(in state.Input, p *state.Progress) []run.Obligation {
	standing := plan.Assess(p.Build, p.Waivers)
	finished := workFinished(p)
	if !p.Supervision.Claimed && !p.Build.GaveUp {
		finished.lacks("The executor has not said that it is done.")
	}
	if len(in.Seats.In(run.Auditor)) > 0 {
		return slices.Concat(OfVerification(in, p), testsProven(in, p), []run.Obligation{finished.Obligation})
	}
	if p.AnsweredBlind(p.Supervision.Last) {
		finished.lacks("The executor had no tool that worked, and no auditor has checked its claim.")
	} else {
		finished.remarks("The run has no auditor, so nobody has held the work to its criteria.")
	}
	ofChecks := []run.Obligation{checksPassed(p, standing), notRejected(p)}
	return slices.Concat(ofChecks, testsProven(in, p), []run.Obligation{finished.Obligation})
}

func workFinished(p *state.Progress) draft {
	o := obligation(run.WorkFinished, "The executor finished within its attempts.")
	if p.Build.GaveUp {
		o.fails("The work ended after %s: %s.", text.Count(p.Build.Attempts, "attempt"), p.Build.Reason)
	}
	return o
}

func checksPassed(p *state.Progress, standing plan.Standing) run.Obligation {
	o := obligation(run.ChecksPassed, "A check passed on exactly this commit, and none failed.")
	o.weighReceipts(p)
	switch {
	case standing.Proved, len(standing.Failing) > 0:
	case p.Supervision.Grounds == supervise.ByApproval:
		o.remarks("No check has passed, and you approved the work instead.")
	default:
		o.lacks("No check has passed.")
	}
	return o.Obligation
}

func (d *draft) weighReceipts(p *state.Progress) {
	var failed, waived, flaky []string
	for _, receipt := range p.Build.Receipts {
		switch {
		case receipt.Flaky:
			flaky = append(flaky, receipt.Check)
		case receipt.Passed:
		case isWaived(p, receipt.Check):
			waived = append(waived, receipt.Check)
		default:
			failed = append(failed, receipt.Check)
		}
	}
	if len(failed) > 0 {
		d.fails("The %s failed.", checks(failed))
	}
	if len(waived) > 0 {
		d.remarks("You waived the failing %s.", checks(waived))
	}
	if len(flaky) > 0 {
		d.remarks("The %s failed before passing on the same files.", checks(flaky))
	}
}

func verifierAnswered(p *state.Progress, standing plan.Standing) run.Obligation {
	o := obligation(run.VerifierAnswered, "A seat other than the executor judged exactly this commit.")
	switch {
	case p.Build.ReviewedBlind():
		o.lacks("No verifier had a tool that worked.")
	case len(p.Build.Reviews) > 0:
	case p.Build.GaveUp, len(standing.Rejected) > 0:
		o.lacks("No verifier has judged it.")
	default:
		o.lacks("No verifier gave a usable answer.")
	}
	for _, seat := range p.UnreadObjectors() {
		o.lacks("%s objected to the work in an answer that could not be read.", seat)
	}
	return o.Obligation
}

func criteriaMet(p *state.Progress, standing plan.Standing) run.Obligation {
	o := obligation(run.CriteriaMet, "Each criterion was satisfied for a verifier, and failed for none.")
	if len(standing.Failed) > 0 {
		o.fails("A verifier failed the %s.", criteria(standing.Failed))
	}
	// A final verification has no later attempt in which a criterion could still be settled.
	open := run.GateUndecided
	if p.Build.Purpose == build.OfResult && len(p.Build.Reviews) > 0 && !p.Build.ReviewedBlind() {
		open = run.GateFailed
	}
	if len(standing.Uncheckable) > 0 {
		o.note(open, "No verifier could check the %s.", criteria(standing.Uncheckable))
	}
	unjudged := slices.DeleteFunc(slices.Clone(standing.Unverified), func(id string) bool {
		return slices.Contains(standing.Uncheckable, id)
	})
	if len(unjudged) > 0 {
		o.note(open, "No verifier has shown that the work meets the %s.", criteria(unjudged))
	}
	var waived, unquoted []string
	for _, id := range p.Build.Criteria {
		satisfied := plan.CriterionStatus(p.Build.Reviews, id) == run.RuleSatisfied
		if !satisfied && isWaived(p, id) {
			waived = append(waived, id)
		}
		if satisfied && !quotedFor(p.Build.Reviews, id) {
			unquoted = append(unquoted, id)
		}
	}
	if len(waived) > 0 {
		o.remarks("You waived the %s.", criteria(waived))
	}
	if len(unquoted) > 0 {
		o.remarks("No quote backs the verdict on the %s.", criteria(unquoted))
	}
	return o.Obligation
}

func quotedFor(reviews []build.Review, id string) bool {
	return slices.ContainsFunc(reviews, func(r build.Review) bool {
		return slices.Contains(r.Satisfied, id) && !slices.Contains(r.Unquoted, id)
	})
}

func noneSerious(p *state.Progress, standing plan.Standing) run.Obligation {
	o := obligation(run.NoneSerious, "No verifier has a finding of high severity or above.")
	if standing.Serious > 0 {
		o.fails("The verifiers have %s.", text.Count(standing.Serious, "serious finding"))
	}
	if len(p.Build.Reviews) == 0 {
		o.remarks("None has looked.")
	}
	return o.Obligation
}

func notRejected(p *state.Progress) run.Obligation {
	o := obligation(run.NotRejected, "No earlier run of the task has rejected the same files.")
	rejected := plan.Assess(p.Build, p.Waivers).Rejected
	if len(rejected) > 0 {
		o.fails("An earlier run has rejected them for the %s.", named("objection", "objections", rejected))
	}
	return o.Obligation
}

func isWaived(p *state.Progress, id string) bool {
	_, waived := run.Waived(p.Waivers, p.Build.Stage, id)
	return waived
}

func checks(ids []string) string   { return named("check", "checks", ids) }
func criteria(ids []string) string { return named("criterion", "criteria", ids) }
