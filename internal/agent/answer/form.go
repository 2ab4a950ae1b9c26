package answer

import (
	"encoding/json"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

// The keys that a task type cannot use for its own fields.
var (
	ReservedInFinding = []string{"id", "title", "detail", "severity", "evidence", "repro"}
	ReservedInAnswer  = []string{"summary", "findings", "questions", "resolved", "rules", "covered", "usage"}
)

// Form is the answer that one kind of call in one run expects.
type Form struct {
	kind  run.Kind
	task  run.TaskType
	shape shape
	// repeats means that a finding may name an earlier one.
	repeats bool
	// repaired means that the agent has been told what was wrong with its last answer.
	repaired    bool
	maxFindings int
}

// AfterRepair is the form of an answer that was asked for again.
func (f Form) AfterRepair() Form {
	f.repaired = true
	return f
}

// For returns the form of a call.
func For(spec *frozen.Spec, kind run.Kind) Form {
	inTurns := spec.RunType().InTurns
	var fields []shape
	switch kind {
	case run.KindGroup:
		fields = []shape{must(list("groups", "Each group lists the ids of findings that are one issue.", texts("", "")))}
	case run.KindReverify:
		fields = voteFields(spec)
	case run.KindReport:
		fields = []shape{must(str("summary", "What the reader needs to know, in a few sentences."))}
	case run.KindPlan, run.KindAttack, run.KindExecute, run.KindVerify:
		fields = building(spec.Policy, kind)
		if inTurns {
			fields = supervised(spec.Policy, kind)
		}
		fields = append(wrongTests(spec, kind), fields...)
	case run.KindTests:
		fields = writtenTests("Which criteria the tests cover, which they do not, and the names that they assume.")
	case run.KindProve:
		fields = writtenTests("What the test shows and what the fix does, or why you could not write them.")
	case run.KindAsk:
		fields = []shape{
			evidence("evidence", "Quotes that back your answer, the most telling first."),
			must(str("summary", "Your whole answer to the question, as the user is to read it.")),
		}
	case run.KindOpinion:
		advice := []supervise.Advice{supervise.AdviseContinue, supervise.AdviseAudit, supervise.AdviseAsk}
		fields = []shape{
			str("reason", "Why; for ask, the question as the user is to read it."),
			must(choice("verdict", "", text.Strings(advice)...)),
		}
	default:
		fields = analysisFields(spec)
	}
	var task run.TaskType
	if kind.Analyses() {
		task = spec.Type
	} else if kind == run.KindReverify {
		task.FindingFields = correctionFields(spec)
	}
	return Form{
		kind: kind, task: task, shape: must(object(fields...)), repeats: inTurns,
		maxFindings: spec.Seats.FindingsPerAnswer(kind, spec.Policy.Parts),
	}
}

// Schema is the JSON Schema that an answer is validated against.
func (f Form) Schema() json.RawMessage { return encode(f.shape.schema(lenient)) }

// StrictSchema is a narrower one, in which every key is required.
func (f Form) StrictSchema() json.RawMessage { return encode(f.shape.schema(strict)) }

func analysisFields(spec *frozen.Spec) []shape {
	fields := []shape{
		findings(spec.Type.FindingFields, repro(spec)...),
		questions(),
	}
	if spec.Previous != nil && slices.ContainsFunc(spec.Previous.Findings, analysis.Earlier.Open) {
		fields = append(fields, list("resolved", "The earlier findings that no longer hold.", object(
			must(str("id", "")), str("reason", ""), evidence("evidence", "A quote of the code that fixes it."),
		)))
	}
	if spec.Rules != nil {
		fields = append(fields, assessments("rules", "One entry for each rule that you checked."))
	}
	if spec.Change != nil && spec.Change.Overflow.Path != "" {
		fields = append(fields, list("covered", "The paths in the diff file whose changes you read in full.", str("", "")))
	}
	summary := must(str("summary", "What you looked at and what you conclude."))
	return slices.Concat(fields, additions(spec.Type.Sections), []shape{summary})
}

func findings(added []run.FieldSpec, more ...shape) shape {
	return list(findingsKey, "Empty if you found nothing.", object(slices.Concat([]shape{
		must(str("title", "The claim in one line.")),
		str("detail", "Why it holds and what follows from it."),
		evidence("evidence", "Quotes that show it, the most telling first."),
		severity(),
	}, additions(added), more)...))
}

// repro asks for a finding's command only in a run that will run it.
func repro(spec *frozen.Spec) []shape {
	if !spec.Policy.Repro {
		return nil
	}
	return []shape{str("repro", "A shell command that fails because of this finding and would pass without it, or empty.")}
}

func questions() shape {
	return list("questions", "What only the user can tell you. Usually empty.", object(
		must(str("text", "")),
		texts("options", "Likely answers, if there are few."),
		shape{name: "blocking", kind: typeBoolean, about: "True only if you cannot finish without the answer."},
	))
}

func assessments(name, about string) shape {
	statuses := []run.RuleStatus{run.RuleSatisfied, run.RuleFailed, run.RuleUnverified, run.RuleNotApplicable}
	return list(name, about, object(
		must(str("id", "")), str("reason", ""), evidence("evidence", "Quotes that show it."),
		must(choice("status", "", text.Strings(statuses)...)),
	))
}

func texts(name, about string) shape { return list(name, about, str("", "")) }

func severity() shape { return choice("severity", "", text.Strings(run.Severities)...) }

func evidence(name, about string) shape {
	return list(name, about, object(
		str("path", "Relative to the repository's root, or the name of the document."),
		shape{name: "line", kind: typeInteger, about: "The line on which the quote starts."},
		str("quote", "Copied character for character, without diff markers or line numbers."),
	))
}

func additions(specs []run.FieldSpec) []shape {
	shapes := make([]shape, len(specs))
	for i, f := range specs {
		switch f.Kind {
		case run.FieldList:
			shapes[i] = list(f.Name, f.Description, str("", ""))
		case run.FieldEvidence:
			shapes[i] = evidence(f.Name, f.Description)
		default:
			shapes[i] = choice(f.Name, f.Description, f.Choices...)
		}
	}
	return shapes
}
