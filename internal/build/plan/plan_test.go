package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
)

func stage(id, glob string, after ...string) build.Stage {
	return build.Stage{ID: id, Paths: []string{glob}, DependsOn: after, Criteria: []string{"x"}}
}

func TestProblems(t *testing.T) {
	for want, stages := range map[string][]build.Stage{
		"":                       {stage("a", "api"), stage("b", "web/**"), stage("c", "x", "a"), stage("d", "api/x.go", "c", "b")},
		"stage a is in a cycle":  {stage("a", "x", "b"), stage("b", "y", "a")},
		`unknown stage "z"`:      {stage("a", "x", "z")},
		"two stages have the id": {stage("a", "x"), stage("A", "y")},
		`"/etc/passwd", which`:   {stage("a", "/etc/passwd")},
		`"a/../../b", which`:     {stage("a", "a/../../b")},
		`".git/hooks/*", which`:  {stage("a", ".git/hooks/*")},
		"no valid glob":          {stage("a", "[x")},
		"needs an id":            {stage("--a/b", "x")},
		"no criterion":           {{ID: "a", Paths: []string{"x"}}},
		"could run together":     {stage("a", "x"), stage("b", "api", "a"), stage("c", "**/*_test.go", "a")},
	} {
		got := strings.Join(Problems(build.Plan{Options: []build.Option{{ID: "o", Stages: stages}}}), "\n")
		require.Contains(t, got, want)
		require.Equal(t, want == "", got == "", got)
	}
}
