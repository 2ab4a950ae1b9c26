package plan

import (
	"os"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Seeded(m)) }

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

func TestGlobsThatCannotMeet(t *testing.T) {
	for _, pair := range [][2]string{{"*.go", "*.md"}, {"a/**", "ab/**"}, {"a.go", "**/*.md"}, {"{a,b}/*", "c/*"}, {"src/a*.go", "src/b*.go"}, {"*.go", "docs/**"}} {
		_, _, found := pathglob.Overlapping(pair[:1], pair[1:])
		require.False(t, found, pair)
	}
}

func TestGlobsThatNameOneFileOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "ab", "b.go"}), 1, 3).Draw(t, "file")
		blur := func() string {
			parts := make([]string, len(file))
			for i, name := range file {
				parts[i] = rapid.SampledFrom([]string{name, "*", "**", name[:1] + "*", "?" + name[1:], "[a-c]" + name[1:], "{z," + name + "}"}).Draw(t, "part")
			}
			return strings.Join(parts, "/")
		}
		a, b := blur(), blur()
		require.True(t, doublestar.MatchUnvalidated(a, strings.Join(file, "/")))
		_, _, found := pathglob.Overlapping([]string{a}, []string{b})
		require.True(t, found, "%s and %s", a, b)
	})
}
