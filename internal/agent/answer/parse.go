package answer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// Parse reads the answer in what an agent said. Its error is worded for that agent to act on.
// The quotes have not been looked up yet, and the findings have no ids.
func (f Form) Parse(said string) (agent.Answer, error) {
	found, err := f.locate(said)
	if err != nil {
		return agent.Answer{}, err
	}
	raw, err := f.shape.corrected(found.final)
	if err == nil && f.kind == run.KindReverify {
		raw, err = onlyCorrections(raw)
	}
	if err != nil {
		return agent.Answer{}, err
	}
	if err := Validate(f.Schema(), raw); err != nil {
		return agent.Answer{}, fmt.Errorf("the answer does not fit the schema: %w", err)
	}
	// Each value is picked by name, so that a key outside the schema can pass for nothing.
	var r reader
	top := r.object(raw)
	if err := f.misplacedFindings(top, found.earlier); err != nil {
		return agent.Answer{}, err
	}
	answer := agent.Answer{Summary: pick[string](&r, top, "summary")}
	switch f.kind {
	case run.KindGroup:
		answer = agent.Answer{Groups: pick[[][]string](&r, top, "groups")}
	case run.KindReverify:
		answer = f.readVotes(&r, top)
	case run.KindOpinion:
		answer = r.advice(top)
	case run.KindAsk:
		answer.Evidence = r.evidence(top, "evidence")
		if strings.TrimSpace(answer.Summary) == "" {
			return agent.Answer{}, errors.New("`summary` is empty; it is where the answer to the question goes")
		}
	default:
		f.readAnalysis(&r, f.known(top), &answer)
		if f.kind == run.KindExecute {
			r.readTurn(f.known(top), &answer)
		}
		r.readBuilding(f.kind, f.known(top), &answer)
		r.readWrittenTests(f.known(top), &answer)
	}
	if r.err != nil {
		return agent.Answer{}, r.err
	}
	if err := checkTexts(answer); err != nil {
		return answer, err
	}
	return f.limit(answer)
}

func (f Form) known(top members) members {
	known := members{}
	for _, field := range f.shape.fields {
		known[field.name] = top[field.name]
	}
	return known
}

func (f Form) statement(r *reader, m members) run.Statement {
	var id string
	if f.repeats {
		id = pick[string](r, m, "id")
	}
	return run.Statement{
		ID: id, Title: text.Line(pick[string](r, m, "title")), Detail: pick[string](r, m, "detail"),
		Severity: cmp.Or(pick[run.Severity](r, m, "severity"), impliedSeverity(m, f.task.FindingFields)),
		Evidence: r.evidence(m, "evidence"),
		Repro:    textIfAny(m, "repro"), Fields: r.fields(m, f.task.FindingFields),
	}
}

func (f Form) readAnalysis(r *reader, top members, answer *agent.Answer) {
	answer.Findings = each(r, top, findingsKey, func(m members) run.Statement { return f.statement(r, m) })
	answer.Questions = each(r, top, "questions", func(m members) run.Question {
		return run.Question{
			Text:     strings.TrimSpace(pick[string](r, m, "text")),
			Options:  pick[[]string](r, m, "options"),
			Blocking: pick[bool](r, m, "blocking"),
		}
	})
	answer.Resolved = each(r, top, "resolved", func(m members) run.Opinion {
		return run.Opinion{
			ID: pick[string](r, m, "id"), Verdict: run.Refute,
			Reason: pick[string](r, m, "reason"), Evidence: r.evidence(m, "evidence"),
		}
	})
	answer.Rules = each(r, top, "rules", r.assessment)
	answer.Covered = pick[[]string](r, top, "covered")
	answer.Fields = r.fields(top, f.task.Sections)
}

func checkTexts(answer agent.Answer) error {
	for i, finding := range answer.Findings {
		if finding.Title == "" {
			return fmt.Errorf("finding %d has an empty title", i+1)
		}
	}
	for i, q := range answer.Questions {
		if q.Text == "" {
			return fmt.Errorf("question %d has an empty text", i+1)
		}
	}
	return nil
}

// Validate checks a JSON document against a JSON Schema.
func Validate(schema, document []byte) error {
	const name = "urn:synod:schema"
	decoded, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(name, decoded); err != nil {
		return err
	}
	compiled, err := compiler.Compile(name)
	if err != nil {
		return err
	}
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return err
	}
	if err := compiled.Validate(instance); err != nil {
		_, faults, _ := strings.Cut(err.Error(), "\n") // the first line only names the schema
		return errors.New(text.Clip(text.Line(strings.TrimPrefix(faults, "- ")), 1500))
	}
	return nil
}
