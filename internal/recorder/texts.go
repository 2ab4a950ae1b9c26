// Package recorder joins a workflow's state with the texts in the run's folder. From the two it makes the published
// record, and the input of each agent call.
package recorder

import (
	"maps"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// Texts is a run's state together with everything that its agents said.
type Texts struct {
	Folder store.Folder
	Spec   *frozen.Spec
	// Progress is the state of one of the run's workflows, or of all as one.
	Progress *state.Progress

	// builds holds every workflow's build, in no order.
	builds     []*build.State
	answers    map[run.CallKey]agent.Answer
	statements map[string]run.Statement
	opinions   map[opinionKey]run.Opinion
	receipts   map[string]*run.Receipt
	// earlier holds the last review's findings that no seat of this run has raised.
	earlier     []analysis.Earlier
	earlierByID map[string]int
	// approved is the plan's option, once it has been read.
	approved *build.Option
	// err is the first failure to read a file, after which what was built must not be used.
	err error
}

type opinionKey struct {
	call run.CallKey
	id   string
}

// answerReader reads a stored answer.
type answerReader func(store.Folder, run.Ref) (agent.Answer, error)

// sharedAnswers spares every record and every call's input the decoding of all the answers before it.
var sharedAnswers store.Cache[agent.Answer]

// Load reads the texts of a run as one of its workflows sees it.
func Load(folder store.Folder, part string, progress *state.Progress) (*Texts, error) {
	t, _, err := load(folder, part, progress, store.GetJSON[agent.Answer])
	return t, err
}

// View is Load for a caller that changes nothing of what it is given.
func View(folder store.Folder, part string, progress *state.Progress) (*Texts, error) {
	t, _, err := load(folder, part, progress, sharedAnswers.Get)
	return t, err
}

// load also returns the state of all the run's workflows as one.
func load(
	folder store.Folder, part string, progress *state.Progress, readAnswer answerReader,
) (*Texts, *state.Progress, error) {
	spec, err := folder.Spec()
	if err != nil {
		return nil, nil, err
	}
	whole, builds, err := joinParts(folder, part, progress)
	if err != nil {
		return nil, nil, err
	}
	t := &Texts{
		Folder: folder, Spec: spec, Progress: progress, builds: builds,
		answers: map[run.CallKey]agent.Answer{}, statements: map[string]run.Statement{},
		opinions: map[opinionKey]run.Opinion{}, receipts: map[string]*run.Receipt{},
	}
	for _, comment := range spec.Comments {
		t.statements[comment.ID] = comment
	}
	for _, attempt := range whole.Attempts {
		answer, err := readAnswer(folder, attempt.Answer)
		t.keepError(err)
		t.answers[attempt.Key] = answer
		for _, statement := range answer.Findings {
			t.statements[statement.ID] = statement
		}
		for _, opinion := range answer.Votes {
			t.opinions[opinionKey{attempt.Key, opinion.ID}] = opinion
		}
	}
	for _, c := range whole.Cases {
		t.receipts[c.ID] = read[*run.Receipt](t, c.Receipt)
	}
	t.followRegrouping(whole.Cases)
	t.earlier = read[[]analysis.Earlier](t, whole.Earlier)
	t.earlierByID = map[string]int{}
	for i, e := range slices.Backward(t.earlier) {
		t.earlierByID[e.ID] = i
	}
	return t, whole, t.err
}

// followRegrouping gives votes and corrections the ids of now, where they were made before the grouping.
func (t *Texts) followRegrouping(cases []analysis.Case) {
	moved := map[opinionKey]run.Opinion{}
	for _, c := range cases {
		for _, ballot := range c.Ballots {
			if ballot.Case != "" {
				moved[opinionKey{ballot.Call, c.ID}] = t.opinions[opinionKey{ballot.Call, ballot.Case}]
			}
		}
		for _, claim := range c.Members {
			if statement := t.statements[claim.ID]; claim.Round > 0 && statement.Corrects != claim.Corrects {
				statement.Corrects = claim.Corrects
				t.statements[claim.ID] = statement
			}
		}
	}
	maps.Copy(t.opinions, moved)
}

func read[T any](t *Texts, ref run.Ref) T {
	value, err := store.GetJSON[T](t.Folder, ref)
	t.keepError(err)
	return value
}

// keepError remembers the first failure to read a file.
func (t *Texts) keepError(err error) {
	if t.err == nil {
		t.err = err
	}
}

// Err reports whether a file could not be read since Load.
func (t *Texts) Err() error { return t.err }

// Statement is a claim in its author's words.
func (t *Texts) Statement(claim analysis.Claim) run.Statement {
	if earlier, carried := t.carried(claim); carried {
		return earlier.Statement
	}
	return t.statements[claim.ID]
}

// Answer is empty for a call that gave none.
func (t *Texts) Answer(call run.CallKey) agent.Answer { return t.answers[call] }

// Analyses lists the accepted answers of the analysers that were not blind. Those on a further part of the diff are
// left out, so that each seat has one.
func (t *Texts) Analyses() []agent.Answer {
	var answers []agent.Answer
	for _, submission := range t.Progress.Analyses {
		if submission.Call.Batch == 0 && !t.Progress.AnsweredBlind(submission.Call) {
			answers = append(answers, t.answers[submission.Call])
		}
	}
	return answers
}

// Answers lists what the user has answered, in earlier runs of the task and in this one.
func (t *Texts) Answers() []run.Exchange { return slices.Concat(t.Spec.Answers, t.Progress.Answers()) }

// writeReport is what the write check found. It is empty for a call that was cut short.
func (t *Texts) writeReport(call run.CallKey) workspace.WriteReport {
	writes, _ := store.ReadOptional[workspace.WriteReport](t.Folder.Call(call, store.WriteReportFile))
	return writes
}
