package answer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/synod/synod/internal/run"
)

type members map[string]json.RawMessage

// reader keeps the first error, so that picking values reads as a list of them.
type reader struct{ err error }

func (r *reader) object(raw json.RawMessage) members {
	return pick[members](r, members{"answer": raw}, "answer")
}

func pick[T any](r *reader, m members, key string) T {
	var value T
	if raw := m[key]; raw != nil && r.err == nil {
		if err := json.Unmarshal(raw, &value); err != nil {
			r.err = fmt.Errorf("%s: %w", key, err)
		}
	}
	return value
}

// textIfAny reads a key that the schema may not have asked for, so a value of another type is no error.
func textIfAny(m members, key string) string {
	var written string
	_ = json.Unmarshal(m[key], &written)
	return strings.TrimSpace(written)
}

func each[T any](r *reader, m members, key string, read func(members) T) []T {
	var values []T
	for _, item := range pick[[]members](r, m, key) {
		values = append(values, read(item))
	}
	return values
}

func (r *reader) evidence(m members, key string) []run.Evidence {
	return each(r, m, key, func(m members) run.Evidence {
		return run.Evidence{Citation: run.Citation{
			Path: pick[string](r, m, "path"), Line: int(pick[float64](r, m, "line")), Quote: pick[string](r, m, "quote"),
		}}
	})
}

func (r *reader) assessment(m members) run.Assessment {
	return run.Assessment{
		ID: pick[string](r, m, "id"), Status: pick[run.RuleStatus](r, m, "status"),
		Reason: pick[string](r, m, "reason"), Evidence: r.evidence(m, "evidence"),
	}
}

func (r *reader) opinion(m members) run.Opinion {
	return run.Opinion{
		ID: pick[string](r, m, "id"), Verdict: pick[run.Verdict](r, m, "verdict"), Reason: pick[string](r, m, "reason"),
		Severity: pick[run.Severity](r, m, "severity"), Evidence: r.evidence(m, "evidence"),
	}
}

func (r *reader) fields(m members, specs []run.FieldSpec) run.Fields {
	var fields run.Fields
	for _, spec := range specs {
		field := run.Field{Name: spec.Name, Title: cmp.Or(spec.Title, spec.Name)}
		switch spec.Kind {
		case run.FieldList:
			field.Items = pick[[]string](r, m, spec.Name)
		case run.FieldEvidence:
			field.Evidence = r.evidence(m, spec.Name)
		default:
			field.Text = strings.TrimSpace(pick[string](r, m, spec.Name))
		}
		if field.Text != "" || len(field.Items)+len(field.Evidence) > 0 {
			fields = append(fields, field)
		}
	}
	return fields
}
