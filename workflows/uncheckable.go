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
func (s stage) referToUser(ctx workflow.Context, criteria []string) {
	ids := text.Capped(criteria, maxNamedIDs)
	s.Build.Reason = "no verifier could check " + ids
	words := fmt.Sprintf("No verifier could check %s on commit %.10s. What shows that the work meets it? "+
		"If it need not be checked, use `synod waive %s %s --reason TEXT`.", ids, s.Build.Head(), s.in.Run, criteria[0])
	asked := s.Asked(words)
	if s.in.Policy.Unattended || s.in.Policy.CI || asked != nil && asked.Answer != nil {
		s.next = run.PhaseClosed
		return
	}
	question := run.Question{Text: words, Blocking: true, Criteria: criteria}
	for _, review := range s.Build.Reviews {
		question.AskedBy = append(question.AskedBy, review.Call.Worker)
	}
	s.post(ctx, control.Change{Asks: []run.Question{question}})
	if s.halted != nil {
		return
	}
	id := s.Asked(words).ID
	s.waitFor(ctx, control.Wait{For: run.ForAnswer, Question: id})

	s.Build.Reason, s.next = "", run.PhaseVerdict
	answered := s.Question(id).Answer != nil
	if answered && len(s.standing().Uncheckable) > 0 {
		s.Build.Reviews, s.next = nil, run.PhaseVerification
	}
}
