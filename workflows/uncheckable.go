package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/text"
)

// maxNamedIDs bounds a list of ids in a sentence.
const maxNamedIDs = 10

// needsUser reports whether nothing speaks against a commit, and a verifier has said that it cannot check a criterion.
// No work of the executor's changes that.
func needsUser(standing plan.Standing) bool {
	return !standing.Blocked() && len(standing.Uncheckable) > 0
}

// referToUser asks the user about such criteria. A waiver settles them, and an answer goes to the verifiers.
// The build ends undecided if nobody is there, or if the verifiers have had the answer already.
func (b builder) referToUser(ctx workflow.Context, criteria []string) {
	ids := text.Capped(criteria, maxNamedIDs)
	b.Build.Reason = "no verifier could check " + ids
	words := fmt.Sprintf("No verifier could check %s on commit %.10s. What shows that the work meets it? "+
		"If it need not be checked, use `synod waive %s %s --reason TEXT`.", ids, b.Build.Head(), b.in.Run, criteria[0])
	asked := b.Asked(words)
	if b.in.Policy.Unattended || b.in.Policy.CI || asked != nil && asked.Answer != nil {
		b.next = run.PhaseClosed
		return
	}
	question := run.Question{Text: words, Blocking: true, Criteria: criteria}
	for _, review := range b.Build.Reviews {
		question.AskedBy = append(question.AskedBy, review.Call.Worker)
	}
	b.changeControls(ctx, control.Change{Asks: []run.Question{question}})
	if b.halted != nil {
		return
	}
	id := b.Asked(words).ID
	b.waitFor(ctx, control.Wait{For: run.ForAnswer, Question: id})

	b.Build.Reason = ""
	b.next = run.PhaseVerdict
	answered := b.Question(id).Answer != nil
	if answered && len(b.standing().Uncheckable) > 0 {
		b.Build.Reviews = nil
		b.next = run.PhaseVerification
	}
}
