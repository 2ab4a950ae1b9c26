package prompt

import (
	"text/template"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

// tryAll renders every template with and without its optional parts, so that
// a mistake in a project's own shows before anything is paid for.
func (t Templates) tryAll(runType run.Type, title string) error {
	set, err := t.parse()
	if err != nil {
		return err
	}
	if err := try(set, run.Kinds, buildSamples()); err != nil {
		return err
	}
	if runType.Builds() {
		return nil
	}
	// An analysis is sure to begin with this call, which has no BuildInput. Its other calls may never be made, so a
	// template that would fail only there is no reason to refuse the run.
	return try(set, []run.Kind{run.KindInitial}, []Data{{Title: title, Change: &Change{}}})
}

func try(set *template.Template, kinds []run.Kind, samples []Data) error {
	for _, kind := range kinds {
		for _, data := range samples {
			if _, err := render(set, kind, data); err != nil {
				return err
			}
		}
	}
	return nil
}

// buildSamples are data with a BuildInput, which include the turns of a supervised run.
func buildSamples() []Data {
	texts := []string{"-"}
	full := Data{
		Docket: agent.CallInput{
			Brief: "-", Note: "-", Answers: []run.Exchange{{}}, Findings: []run.Item{{Against: &run.Argument{}}},
		},
		Directives: texts, Scope: texts, Guidance: []Text{{}}, Inputs: []Text{{}, {File: "-", Excerpt: "-"}},
		Change:  &Change{Excluded: texts, Overflow: texts},
		Results: []analysis.Result{{}}, Rules: []run.Rule{{}}, Earlier: []run.Item{{}},
		Lens: "-", Intent: "-", Repro: true, Sequel: agent.AfterInvalidAnswer,
		Commands: run.CommandsSandboxed, Libraries: []run.Library{{}}, Dismissals: []analysis.Dismissal{{}},
		OtherDismissals: []analysis.BranchDismissal{{}}, PastFindings: []analysis.PastFinding{{}}, Linters: []Text{{}},
		Dependencies: run.Dependencies{Installed: texts, Borrowed: true, Missing: []run.Missing{{}}},
	}
	samples := []Data{full, {Change: &Change{}}, {Resumed: true}}
	samples = append(samples, Data{Docket: agent.CallInput{Finding: &run.Item{}, Proof: &analysis.Proof{}}})
	for i, data := range samples {
		samples[i].Order = &agent.BuildInput{Stage: &build.Stage{}, Plan: &build.Plan{}, Feedback: data.Directives}
	}
	samples[0].Retests = []build.Retest{{}, {Tests: []run.Document{{}}}}
	samples[0].Acceptance = []build.Acceptance{{}}
	for _, turn := range []Data{{Moved: &Move{}}, {Resumed: true}} {
		turn.Sequel = agent.AfterTurn
		turn.RuledOut = []supervise.DeadEnd{{}}
		turn.Order = &agent.BuildInput{
			Stage: &build.Stage{}, Plan: &build.Plan{}, Objective: "-", Amended: true, Messages: []string{"-"},
		}
		samples = append(samples, turn)
	}
	drift := Data{Docket: agent.CallInput{Order: &agent.BuildInput{Stage: &build.Stage{}, Plan: &build.Plan{}}}}
	drift.Drift = &supervise.DriftInput{Original: "-", Earlier: []run.Item{{}}}
	return append(samples, drift)
}
