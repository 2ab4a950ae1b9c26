package recorder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
)

// planFeedback starts with the user's rejections.
func (t *Texts) planFeedback() []string {
	planning := t.Progress.Planning
	var feedback []string
	for _, reason := range planning.Rejections {
		feedback = append(feedback, "The user rejected a draft, and this outweighs all other feedback: "+reason)
	}
	if planning.Invalid.Path != "" {
		for _, problem := range plan.Problems(read[build.Plan](t, planning.Invalid)) {
			feedback = append(feedback, "The last draft is not valid: "+problem)
		}
	}
	for _, objection := range t.raisedIn(planning.Attacks) {
		if objection.Serious() || !run.Invented(objection.Evidence) {
			feedback = append(feedback, "A reviewer objects: "+objection.Describe())
		}
	}
	return feedback
}

// workFeedback tells the executor all that stands between the stage's commit and being verified.
func (t *Texts) workFeedback(b *build.State) []string {
	feedback := t.repeatFeedback(b)
	if b.Violation != nil {
		feedback = append(feedback, fmt.Sprintf("Your last attempt was thrown away, and the files are as they were "+
			"before it. It changed %s: protected, or outside the stage's paths and not declared under outOfPlan "+
			"with a reason.", paths(t.writeReport(*b.Violation).Violations)))
	}
	feedback = slices.Concat(feedback, t.restoredFeedback(b), t.uncommittedFeedback(b), hookNotes(b), t.proofFeedback(b))
	for _, receipt := range t.receiptsOf(b) {
		if receipt.ExitCode != 0 && receipt.Waiver == "" {
			feedback = append(feedback, fmt.Sprintf("A check failed on a fresh copy of your work, with exit code %d:\n$ %s\n%s",
				receipt.ExitCode, receipt.Command, receipt.Output))
		} else if !receipt.Passed() && receipt.Waiver == "" {
			feedback = append(feedback, fmt.Sprintf("A check did not pass on a fresh copy of your work, because %s:\n$ %s\n%s",
				receipt.Tests.Reason, receipt.Command, receipt.Output))
		}
	}
	uncheckable := plan.Assess(*b, t.Progress.Waivers).Uncheckable
	for _, criterion := range t.criteria(b) {
		unjudged := len(b.Reviews) == 0 && criterion.Status == run.RuleUnverified
		forTheUser := slices.Contains(uncheckable, criterion.ID)
		if unjudged || forTheUser || criterion.Status == run.RuleSatisfied || criterion.Waiver != "" {
			continue
		}
		lines := []string{fmt.Sprintf("Criterion %s is %s: %s", criterion.ID, criterion.Status, criterion.Text)}
		for _, a := range criterion.Assessments {
			if a.Status != run.RuleSatisfied {
				lines = append(lines, a.Reason)
			}
		}
		feedback = append(feedback, strings.Join(lines, "\n"))
	}
	for _, finding := range t.raisedIn(reviewCalls(b)) {
		if finding.Serious() && (b.Purpose != build.OfContract || b.Repeated) { // otherwise the journal has them
			feedback = append(feedback, "A verifier found: "+finding.Describe())
		}
	}
	return feedback
}
