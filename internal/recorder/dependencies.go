package recorder

import (
	"fmt"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// dependencyNotes name the dependencies that reviewers, voters and verifiers had to do without.
func (t *Texts) dependencyNotes(r *record.Record) []string {
	var notes []string
	for _, d := range r.Dispatches {
		if !d.Kind.Judges() {
			continue
		}
		had, _ := store.ReadOptional[run.Dependencies](t.Folder.Call(d.CallKey, store.DependenciesFile)) // or no note
		for _, missing := range had.Missing {
			note := fmt.Sprintf("The agents lacked %s, because %s. They could not quote those, or run tests that need them. %s",
				missing.Name, missing.Reason, t.dependencyAdvice())
			notes = text.Union(notes, []string{note})
		}
	}
	return notes
}

func (t *Texts) dependencyAdvice() string {
	switch {
	case t.Spec.Builds(): // its readers get no set-up
		return "The checks are not affected."
	case t.Spec.Policy.Furnish:
		return "See that `workspace.setup` installs them."
	default:
		return "Set `workspace.setup` to a command that installs them; `synod init` proposes one."
	}
}
