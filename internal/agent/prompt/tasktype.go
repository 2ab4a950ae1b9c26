package prompt

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/run"
)

var fieldName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_]*$`)

func checkType(t run.TaskType) error {
	if t.Subject != run.SubjectChange && t.Subject != run.SubjectRepository {
		return fmt.Errorf("subject must be %q or %q", run.SubjectChange, run.SubjectRepository)
	}
	for _, name := range append(slices.Clone(t.RankBy), t.GroupBy) {
		isThatChoice := func(f run.FieldSpec) bool { return f.Name == name && f.Kind == run.FieldChoice }
		if name != "" && !slices.ContainsFunc(t.FindingFields, isThatChoice) {
			return fmt.Errorf("rank_by and group_by name finding fields of kind choice, and %q is none", name)
		}
	}
	return errors.Join(
		checkFields(t.FindingFields, answer.ReservedInFinding),
		checkFields(t.Sections, answer.ReservedInAnswer),
	)
}

func checkFields(fields []run.FieldSpec, taken []string) error {
	kinds := []run.FieldKind{run.FieldText, run.FieldList, run.FieldChoice, run.FieldEvidence}
	for _, f := range fields {
		switch {
		case !fieldName.MatchString(f.Name):
			return fmt.Errorf("the field name %q must be a letter followed by letters, digits or _", f.Name)
		case slices.Contains(taken, f.Name):
			return fmt.Errorf("the field name %q is taken", f.Name)
		case !slices.Contains(kinds, f.Kind):
			return fmt.Errorf("the kind of %s must be one of %v", f.Name, kinds)
		case (f.Kind == run.FieldChoice) != (len(f.Choices) > 0):
			return fmt.Errorf("%s must have choices if its kind is choice, and only then", f.Name)
		}
		taken = append(slices.Clip(taken), f.Name)
	}
	return nil
}
