package answer

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/text"
)

const (
	correctsKey = "corrects"
	// noChoice is how a choice is left open under the strict schema, which requires every key.
	noChoice = "none"
)

// voteFields gives the fields of a voter's answer.
func voteFields(spec *frozen.Spec) []shape {
	bases := slices.Clone(run.Bases)
	if spec.Change == nil { // every fault is older than such a run
		bases = slices.DeleteFunc(bases, func(basis run.Basis) bool { return basis == run.BasisPreExisting })
	}
	votes := list("votes", "One vote for each finding.", object(
		must(str("id", "The finding's id.")),
		str("reason", "What you checked and what you saw."),
		evidence("evidence", "Quotes that decide the matter. A vote without one does not count."),
		must(choice("verdict", "", string(run.Confirm), string(run.Refute), string(run.Unsure))),
		choice("basis", "Why you refute it; otherwise none.", append(text.Strings(bases), noChoice)...),
		choice("severity", "If you confirm it; otherwise none.", append(text.Strings(run.Severities), noChoice)...),
	))
	corrections := findings(correctionFields(spec), must(str(correctsKey, "The id of the finding that this replaces.")))
	corrections.about = "Only for a finding that has the right place and the wrong reason. Usually empty."
	return []shape{must(votes), corrections}
}

// correctionFields are those that the task type adds to a finding, as far as a correction has room for them.
func correctionFields(spec *frozen.Spec) []run.FieldSpec {
	taken := func(field run.FieldSpec) bool { return field.Name == correctsKey }
	return slices.DeleteFunc(slices.Clone(spec.Type.FindingFields), taken)
}

// onlyCorrections drops from a voter's findings all that do not say what they correct. A program that was written
// before voters could raise any may have anything under that key, such as its analysis or its input.
func onlyCorrections(raw json.RawMessage) (json.RawMessage, error) {
	var top members
	if err := json.Unmarshal(raw, &top); err != nil {
		return nil, err
	}
	var listed []json.RawMessage
	_ = json.Unmarshal(top[findingsKey], &listed) // what is no list has no corrections
	listed = slices.DeleteFunc(listed, func(item json.RawMessage) bool {
		var finding members
		return json.Unmarshal(item, &finding) != nil || finding[correctsKey] == nil
	})
	kept, err := json.Marshal(listed)
	if err != nil {
		return nil, err
	}
	top[findingsKey] = kept
	return json.Marshal(top)
}

func (f Form) readVotes(r *reader, top members) agent.Answer {
	corrections := each(r, top, findingsKey, func(m members) run.Statement {
		correction := f.statement(r, m)
		correction.Corrects = pick[string](r, m, correctsKey)
		correction.Repro = "" // the commands have been run before the votes
		return correction
	})
	return agent.Answer{Votes: each(r, top, "votes", r.vote), Findings: corrections}
}

func (r *reader) vote(m members) run.Opinion {
	vote := r.opinion(m)
	if vote.Severity == noChoice {
		vote.Severity = ""
	}
	basis := cmp.Or(pick[run.Basis](r, m, "basis"), noChoice)
	if vote.Verdict == run.Refute && basis != noChoice {
		vote.Basis = basis
	}
	return vote
}
