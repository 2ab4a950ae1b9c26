package recorder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// maxReason bounds a verifier's reason in a note. The table of criteria has it whole.
const maxReason = 400

// verdictNotes tell the user what the verdicts on a plan or a commit leave to them.
func (t *Texts) verdictNotes(r *record.Record) []string {
	if t.Spec.Build == nil {
		return nil
	}
	var notes []string
	for _, wait := range r.Waits {
		if wait.For == run.ForApproval && wait.Detail != "" {
			notes = append(notes, fmt.Sprintf("The plan was not approved in advance, since %s.", wait.Detail))
		}
	}
	for _, b := range t.builds {
		notes = slices.Concat(notes, t.uncheckableNotes(r, b), t.proofNotes(r, b))
	}
	if findings := r.VerifierFindings(); len(findings) > 0 && r.State.Settled() {
		notes = append(notes, fmt.Sprintf("The verifiers have %s. `synod fix %s` takes them up, "+
			"starting from this run's work.", text.Count(len(findings), "open finding"), r.ID))
	}
	return notes
}

func (t *Texts) uncheckableNotes(r *record.Record, b *build.State) []string {
	uncheckable := plan.Assess(*b, t.Progress.Waivers).Uncheckable
	if len(uncheckable) == 0 {
		return nil
	}
	var notes []string
	for _, criterion := range t.criteria(b) {
		if !slices.Contains(uncheckable, criterion.ID) {
			continue
		}
		title, _, _ := strings.Cut(criterion.Text, "\n")
		note := fmt.Sprintf("No verifier could check criterion %s, %q.", criterion.ID, text.Clip(title, maxReason))
		for _, a := range criterion.Assessments {
			if a.Status == run.RuleUnverified && a.Reason != "" {
				note += fmt.Sprintf(" %s says: %q.", a.Worker, text.Clip(text.Line(a.Reason), maxReason))
			}
		}
		notes = append(notes, note+" "+waiveAdvice(r, b, criterion.ID))
	}
	return notes
}

func waiveAdvice(r *record.Record, b *build.State, id string) string {
	waive := fmt.Sprintf("If it need not be checked, use `synod waive %s %s --reason TEXT`", r.ID, id)
	switch {
	case !r.State.Closed():
		return waive + "."
	case r.Plan == nil || r.Type == run.TypeFix: // no later run would take a waiver over
		return fmt.Sprintf("Check it yourself, starting from `synod diff %s`.", r.ID)
	case r.Type == run.TypeRevise:
		return waive + ", and then revise again."
	case b.Purpose == build.OfStage:
		return fmt.Sprintf("%s, and then `synod run %s --task %s`.", waive, run.TypeImplementation, r.Task)
	default:
		return fmt.Sprintf("%s, and then `synod run %s --task %s`.", waive, run.TypeVerification, r.Task)
	}
}
