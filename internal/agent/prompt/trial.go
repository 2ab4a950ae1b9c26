package prompt

import (
	"text/template"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

// analysisKinds are the calls that have no BuildInput.
var analysisKinds = []run.Kind{run.KindInitial, run.KindCritic, run.KindGroup, run.KindReverify, run.KindReport}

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
	// A run that only builds or verifies always has a BuildInput, so its templates may rely on that.
	if runType.Builds() && !runType.Plans {
		return nil
	}
	return try(set, analysisKinds, analysisSamples(title))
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

// analysisSamples are data with no BuildInput.
func analysisSamples(title string) []Data {
	texts := []string{"-"}
	full := Data{
		Docket: agent.CallInput{
			Brief: "-", Note: "-", Answers: []run.Exchange{{}}, Findings: []run.Item{{Against: &run.Argument{}}},
		},
		Title: title, Directives: texts, Scope: texts, Guidance: []Text{{}}, Inputs: []Text{{}, {File: "-"}},
		Change:  &Change{Excluded: texts, Overflow: texts},
		Results: []analysis.Result{{}}, Rules: []run.Rule{{}}, Earlier: []run.Item{{}},
		Lens: "-", Repro: true, Sequel: agent.AfterInvalidAnswer,
		Commands: run.CommandsSandboxed, Libraries: []run.Library{{}}, Dismissals: []analysis.Dismissal{{}},
		Dependencies: run.Dependencies{Installed: texts, Borrowed: true, Missing: []run.Missing{{}}},
	}
	return []Data{full, {Title: title, Change: &Change{}}, {Title: title, Resumed: true}}
}

// buildSamples are data with a BuildInput, which include the turns of a supervised run.
func buildSamples() []Data {
	samples := analysisSamples("")
	for i, data := range samples {
		samples[i].Order = &agent.BuildInput{Stage: &build.Stage{}, Plan: &build.Plan{}, Feedback: data.Directives}
	}
	for _, turn := range []Data{{Moved: &Move{}}, {Resumed: true}} {
		turn.Sequel = agent.AfterTurn
		turn.RuledOut = []supervise.DeadEnd{{}}
		turn.Order = &agent.BuildInput{
			Stage: &build.Stage{}, Plan: &build.Plan{}, Objective: "-", Amended: true, Messages: []string{"-"},
		}
		samples = append(samples, turn)
	}
	return samples
}
