// Package record joins the workflow's decisions with the texts in the run's folder.
package record

import (
	"slices"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// Texts is a run's state together with everything that its agents said.
type Texts struct {
	Folder   store.Folder
	Spec     *run.Spec
	Progress *run.Progress

	answers    map[run.CallKey]run.Answer
	statements map[string]run.Statement
	opinions   map[opinionKey]run.Opinion
	receipts   map[string]*run.Receipt
}

type opinionKey struct {
	call run.CallKey
	id   string
}

// Load reads the texts that progress refers to.
func Load(folder store.Folder, progress *run.Progress) (*Texts, error) {
	spec, err := folder.Spec()
	if err != nil {
		return nil, err
	}
	t := &Texts{
		Folder: folder, Spec: spec, Progress: progress,
		answers: map[run.CallKey]run.Answer{}, statements: map[string]run.Statement{},
		opinions: map[opinionKey]run.Opinion{}, receipts: map[string]*run.Receipt{},
	}
	for _, attempt := range progress.Attempts {
		answer, err := store.GetJSON[run.Answer](folder, attempt.Answer)
		if err != nil {
			return nil, err
		}
		t.answers[attempt.Key] = answer
		for _, statement := range answer.Findings {
			t.statements[statement.ID] = statement
		}
		for _, opinion := range answer.Votes {
			t.opinions[opinionKey{attempt.Key, opinion.ID}] = opinion
		}
	}
	for _, c := range progress.Cases {
		if t.receipts[c.ID], err = store.GetJSON[*run.Receipt](folder, c.Receipt); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Statement is a claim in its author's words.
func (t *Texts) Statement(claim run.Claim) run.Statement { return t.statements[claim.ID] }

// Analyses lists the accepted answers of the analysers.
func (t *Texts) Analyses() []run.Answer {
	answers := make([]run.Answer, len(t.Progress.Analyses))
	for i, analysis := range t.Progress.Analyses {
		answers[i] = t.answers[analysis.Call]
	}
	return answers
}

// Answers lists what the user has answered, in earlier runs of the task and in this one.
func (t *Texts) Answers() []run.Exchange { return slices.Concat(t.Spec.Answers, t.Progress.Answers()) }
