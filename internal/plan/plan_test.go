package plan

import (
	"os"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Seeded(m)) }

func stage(id, glob string, after ...string) run.Stage {
	return run.Stage{ID: id, Paths: []string{glob}, DependsOn: after, Criteria: []string{"x"}}
}

func TestProblems(t *testing.T) {
	for want, stages := range map[string][]run.Stage{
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
		got := strings.Join(Problems(run.Plan{Options: []run.Option{{ID: "o", Stages: stages}}}), "\n")
		require.Contains(t, got, want)
		require.Equal(t, want == "", got == "", got)
	}
}

func TestGlobsThatCannotMeet(t *testing.T) {
	for _, pair := range [][2]string{{"*.go", "*.md"}, {"a/**", "ab/**"}, {"a.go", "**/*.md"}, {"{a,b}/*", "c/*"}, {"src/a*.go", "src/b*.go"}, {"*.go", "docs/**"}} {
		_, _, found := overlapping(pair[:1], pair[1:])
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
		_, _, found := overlapping([]string{a}, []string{b})
		require.True(t, found, "%s and %s", a, b)
	})
}

func TestNothingIsVerifiedWithoutProof(t *testing.T) {
	passing, approving := run.Proof{Check: "a", Passed: true}, run.Review{Satisfied: []string{"c"}}
	waived := []run.Waiver{{ID: "b"}}
	for name, test := range map[string]struct {
		receipts []run.Proof
		reviews  []run.Review
		waivers  []run.Waiver
		verified bool
		verdict  run.FinalVerdict
	}{
		"all is well":          {[]run.Proof{passing}, []run.Review{approving, {}}, nil, true, run.Accepted},
		"no receipt":           {nil, []run.Review{approving}, nil, false, run.Conditional},
		"only a hook":          {[]run.Proof{{Passed: true, Hook: true}}, []run.Review{approving}, nil, false, run.Conditional},
		"one failing":          {[]run.Proof{passing, {Check: "b"}}, []run.Review{approving}, nil, false, run.Blocked},
		"one waived":           {[]run.Proof{passing, {Check: "b"}}, []run.Review{approving}, waived, true, run.Conditional},
		"the only one waived":  {[]run.Proof{{Check: "b"}}, []run.Review{approving}, waived, false, run.Conditional},
		"waived elsewhere":     {[]run.Proof{passing, {Check: "b"}}, []run.Review{approving}, []run.Waiver{{ID: "b", Stage: "other"}}, false, run.Blocked},
		"a verifier disagrees": {[]run.Proof{passing}, []run.Review{approving, {Failed: []string{"c"}}}, nil, false, run.Blocked},
		"nobody judged":        {[]run.Proof{passing}, []run.Review{{}}, nil, false, run.Conditional},
	} {
		standing := Assess(run.Build{Criteria: []string{"c"}, Receipts: test.receipts, Reviews: test.reviews}, test.waivers)
		verdict, gate, _ := standing.Verdict(true)
		require.Equal(t, test.verified, standing.Verified(), name)
		require.Equal(t, test.verified, gate == run.GatePassed, name)
		require.Equal(t, test.verdict, verdict, name)
	}
}
