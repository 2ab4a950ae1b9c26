package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
)

func TestAPlanMayListItsStagesDirectly(t *testing.T) {
	want := build.Plan{Options: []build.Option{{ID: "own", Stages: []build.Stage{stage("a", "api")}}}}
	for _, content := range []string{
		` {"stages": [{"id": "a", "paths": ["api"], "criteria": ["x"]}]}`,
		"[[stages]]\nid = 'a'\npaths = ['api']\ncriteria = ['x']",
	} {
		got, err := Parse(content)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for content, want := range map[string]string{
		"{\n,}":                    "line 2: invalid character",
		"{} more":                  "there is text after the plan's closing brace",
		"{}":                       "the plan has no option",
		"summary = 's'\nstage = 1": `line 2: unknown key "stage"`,
		"First, do this.":          "it is no JSON object, and as TOML: line 1",
	} {
		_, err := Parse(content)
		require.ErrorContains(t, err, want)
	}
}
