package run

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhereARuleHolds(t *testing.T) {
	for text, test := range map[string]struct{ in, out []string }{
		"(paths: api/**) Page lists.":            {[]string{"api/a.go", "api/v1/b.go"}, []string{"web/api/a.go", "apis/a.go"}},
		"(Path: ./api/) Page lists.":             {[]string{"api/a.go"}, []string{"web/a.go"}},
		"(paths: *.sql,\n/main.go) Wrapped.":     {[]string{"a.sql", "db/a.sql", "main.go"}, []string{"cmd/main.go"}},
		"(paths: src/*.{js,ts}, docs) Braces.":   {[]string{"src/a.ts", "docs/a.md"}, []string{"src/a.go"}},
		"(paths: app/(shop)/**) Next.js.":        {[]string{"app/(shop)/page.tsx"}, []string{"app/page.tsx"}},
		"(paths: `my docs/a, b).md`, \"x/*\") X": {[]string{"my docs/a, b).md", "x/y"}, []string{"my"}},
	} {
		rule := Rule{Text: text}
		require.True(t, HasScope(rule), text)
		for _, file := range test.in {
			require.True(t, RuleApplies(rule, []string{"other", file}), "%s: %s", text, file)
		}
		require.False(t, RuleApplies(rule, test.out), text)
	}
}

func TestARuleWithoutAScopeThatCanBeReadHoldsEverywhere(t *testing.T) {
	for text, problem := range map[string]string{
		"Paths are absolute.":             "",
		"(api/**) Page lists.":            "",
		"Lists (paths: api/**) page.":     "",
		"(paths: always absolute) Check.": "has a space",
		"(paths: api/** Page lists.":      "never closed",
		"(paths: api/[a) Page lists.":     "no valid glob",
		"(paths: !vendor/**) No panics.":  "leaves paths out",
		"(paths: ) No panics.":            "is empty",
	} {
		rule := Rule{Text: text}
		require.True(t, RuleApplies(rule, []string{"any.go"}), text)
		_, err := ScopeOf(rule)
		if problem == "" {
			require.NoError(t, err, text)
		} else {
			require.ErrorContains(t, err, problem, text)
		}
	}
}

func TestALimitedFileStillHasAllItsRules(t *testing.T) {
	everywhere, api := Rule{ID: "a", Text: "No panics."}, Rule{ID: "b", Text: "(paths: api/**) Page lists."}
	file := &RuleFile{Rules: []Rule{everywhere, api}}
	file.LimitTo([]string{"web/a.js"})
	require.Equal(t, []Rule{everywhere}, file.Rules)
	require.Equal(t, []Rule{everywhere, api}, file.Whole().Rules)
}
