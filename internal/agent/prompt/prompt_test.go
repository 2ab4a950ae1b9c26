package prompt

import (
	"io/fs"
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/prompts"
)

// project is a catalogue with these files under .synod.
func project(t *testing.T, files map[string]string) Catalogue {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		require.NoError(t, store.Write(filepath.Join(root, config.ProjectPath(name)), []byte(content)))
	}
	return Catalogue{Project: config.Project{Root: root}}
}

func TestEveryRunTypeLoads(t *testing.T) {
	var builtin Catalogue
	require.Equal(t, []string{
		"error-analysis", "final-verification", "implementation", "implementation-planning",
		"improvement-discovery", "release-handoff", "requirements-discovery", "review",
	}, builtin.Names())
	for _, name := range builtin.Names() {
		loaded, err := builtin.Load(name)
		require.NoError(t, err, name)
		require.NoError(t, loaded.Templates.tryAll(run.TypeOf(name), loaded.Type.Title), name)
	}
	for _, row := range run.Types {
		_, err := fs.Stat(prompts.Files, path.Join(typesDir, row.Name, typeFile))
		require.Equal(t, row.Title == "", err == nil, "%s needs either a title or a type.toml", row.Name)
		loaded, err := builtin.Load(row.Name)
		require.NoError(t, err)
		require.NoError(t, loaded.Templates.tryAll(row, loaded.Type.Title), row.Name)
		require.Equal(t, row.Name, loaded.Type.Name)
		if row.Title != "" {
			require.Equal(t, row.Title, loaded.Type.Title)
			require.Equal(t, row.NeedsBrief, loaded.Type.NeedsBrief, row.Name)
		}
	}
}

func TestTheFieldsForBuildingAreEmptyInOtherCalls(t *testing.T) {
	loaded, err := project(t, map[string]string{
		"prompts/initial.md": `{{include "context" .}}`,
		"prompts/verify.md":  `{{template "context" .}}`,
		"prompts/context.md": `{{if .Order}}building{{else}}reading{{end}} [{{lines .Checks}}] [{{lines .OthersFeedback}}]`,
	}).Load(run.TypeReview)
	require.NoError(t, err)

	rendered, err := loaded.Templates.Render(run.KindInitial, Data{})
	require.NoError(t, err)
	require.Equal(t, "reading [] []\n", rendered)

	order := &agent.Order{Checks: []string{"make"}, Feedback: []string{"user", "other"}, Rejections: []string{"user"}}
	rendered, err = loaded.Templates.Render(run.KindVerify, Data{Docket: Docket{Order: order}})
	require.NoError(t, err)
	require.Equal(t, "building [make] [other]\n", rendered)
}

func TestAReadInsideAnAbsentObjectIsRefusedOnlyWhereItIsSureToHappen(t *testing.T) {
	for _, content := range []string{"{{.Stage.ID}}", "{{lines .Order.Checks}}"} {
		catalogue := project(t, map[string]string{"prompts/context.md": content})
		for name, refused := range map[string]bool{run.TypeReview: true, run.TypeShip: false, run.TypeImplementation: false} {
			_, err := catalogue.Load(name)
			require.Equal(t, refused, err != nil, "%s in %s: %v", content, name, err)
		}
	}
	_, err := project(t, map[string]string{
		"prompts/context.md":   "{{if .Order}}{{.Stage.ID}}{{end}}",
		"prompts/next-turn.md": "{{.Order.Turn}}",
		"prompts/sequel.md":    "{{.Stage.ID}}",
		"prompts/critic.md":    "{{.Stage.ID}}",
	}).Load(run.TypeReview)
	require.NoError(t, err)
}

func TestAProjectsMistakesAreNamed(t *testing.T) {
	const own = "types/review/type.toml"
	for want, files := range map[string]map[string]string{
		"can't evaluate field Nonesuch":           {"prompts/report.md": "{{.Nonesuch}}"},
		"prompts/reprot.md overrides no template": {"prompts/reprot.md": "x"},
		"is included from an included template":   {"prompts/report.md": `{{include "report" .}}`},
		"subject must be":                         {own: `subject = "moon"`},
		`"size" is none`:                          {own: `rank_by = ["size"]`},
		`"summary" is taken`:                      {own: `sections = [{name = "summary", kind = "text"}]`},
		"size must have choices":                  {own: `finding_fields = [{name = "size", kind = "choice"}]`},
	} {
		_, err := project(t, files).Load(run.TypeReview)
		require.ErrorContains(t, err, want)
	}
}

func TestWhichTemplatesMakeAPrompt(t *testing.T) {
	templates := Templates{"execute": "first", "turn": "/turn", "next-turn": "next", "sequel": "follow-up"}
	supervised := Docket{Order: &agent.Order{Objective: "o"}}
	for want, data := range map[string]Data{
		"first\n":              {Sequel: agent.AfterInterruption},
		"follow-up\n":          {Sequel: agent.AfterInterruption, Resumed: true},
		"first\n\nfollow-up\n": {Sequel: agent.AfterInvalidAnswer},
		"Your task: /turn\n":   {Docket: supervised, Sequel: agent.AfterTurn},
		"next\n":               {Docket: supervised, Sequel: agent.AfterTurn, Resumed: true},
	} {
		rendered, err := templates.Render(run.KindExecute, data)
		require.NoError(t, err)
		require.Equal(t, want, rendered)
	}
}
