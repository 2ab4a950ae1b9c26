package recorder

import (
	"fmt"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

// maxNamedDrift bounds the titles in a sentence.
const maxNamedDrift = 3

// addDriftInput turns the input of an audit into that of a drift audit. It has nothing of how far the work has come,
// and none of the executor's words.
func (t *Texts) addDriftInput(input *agent.CallInput, journal supervise.Journal) {
	_, criteria := t.contract().Demands()
	drift := &supervise.DriftInput{Criteria: criteria}
	original := read[supervise.Contract](t, t.Spec.Build.Start.Contract).Objective
	if original != input.Objective {
		drift.Original = original
	}
	if last, found := t.lastDrift(journal); found {
		for _, finding := range last.Findings {
			drift.Earlier = append(drift.Earlier, finding.Item())
		}
	}
	input.Drift = drift
	input.Criteria = []run.Rule{supervise.DriftCriterion}
	input.Findings, input.Receipts, input.TestProof = nil, nil, nil
}

func (t *Texts) lastDrift(journal supervise.Journal) (supervise.DriftAudit, bool) {
	standing := journal.StandingDrift(t.Progress.Supervision.Contract.Digest)
	if len(standing) == 0 {
		return supervise.DriftAudit{}, false
	}
	return standing[len(standing)-1], true
}

// driftFeedback is for the turn that follows a drift audit, and for a new conversation.
func (t *Texts) driftFeedback(journal supervise.Journal) (feedback []string) {
	last, found := t.lastDrift(journal)
	if !found || last.Turn != t.Progress.Build.Attempts-1 && !t.Progress.Supervision.Reopened {
		return nil
	}
	for _, finding := range last.Findings {
		feedback = append(feedback, fmt.Sprintf("After turn %d the auditor found that the work drifts from the objective. "+
			"Bring it back, unless the user has accepted this: %s", last.Turn, finding.Describe()))
	}
	return feedback
}

// driftNotes tell of drift that no later drift audit has cleared, and of a last audit that settled nothing.
func driftNotes(s *supervise.Record) (notes []string) {
	if standing := s.StandingDrift(s.ContractSHA256); len(standing) > 0 {
		last := standing[len(standing)-1]
		often := ""
		if len(standing) >= supervise.RepeatedDrift {
			often = fmt.Sprintf(" in %d audits in a row, the last", len(standing))
		}
		notes = append(notes, fmt.Sprintf("The auditor found drift from the objective%s after turn %d: %s. "+
			"No drift audit has cleared that since.", often, last.Turn, text.Capped(last.Titles(), maxNamedDrift)))
	}
	if len(s.Drift) == 0 {
		return notes
	}
	if last := s.Drift[len(s.Drift)-1]; last.Course == supervise.Unsettled {
		notes = append(notes, fmt.Sprintf("Whether the work was on course after turn %d is not known: "+
			"the drift audit settled nothing, since %s.", last.Turn, last.Reason))
	}
	return notes
}
