package config

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

func TestRulesAsPeopleTypeThem(t *testing.T) {
	want := []run.Rule{{ID: "aa", Text: "First,\nwrapped."}, {ID: "Bb", Text: "Second."}}
	for _, content := range []string{
		"- [aa] First,\n  wrapped.\n- [Bb] Second.\n",
		"- [aa] First,\nwrapped.\n- [Bb] Second.",
		"# Rules\n\n    * [aa] First,\n      wrapped.\n\nGo\n--\n\t+ [Bb] Second.\n",
		"\u00a0-\u00a0[aa]\u00a0First,\n\u00a0\u00a0\u00a0wrapped.\n-\u202f[Bb]: Second.\u00a0\n",
		"1. [aa] First,\n\n   wrapped.\n\n---\n(2) [Bb] Second.\n",
		"a) [aa] First,\r   wrapped.\rII. [Bb] Second.\n",
		"•[aa] First,\u2028wrapped.\n\uf0b7\t[Bb] Second.\n",
		"– [aa] First,\n  wrapped.\n-[Bb] Second.\n",
		"[aa] First,\nwrapped.\n[Bb] Second.\n",
		"- **[aa]** First,\n  wrapped.\n- **[Bb]:** Second.\n",
		"- [aa]\n  First,\n  wrapped.\n  - [Bb] Second.\n",
		"<!--\n- Retired.\n-->\n- [aa] First,\n  wrapped.\n## Next\n- [Bb] Second.\n",
	} {
		file, notes, err := ParseRules("r", content)
		require.NoError(t, err, content)
		require.Equal(t, want, file.Rules, content)
		require.Empty(t, notes, content)
	}
}

func TestWhatIsNestedBelongsToItsRule(t *testing.T) {
	file, notes, err := ParseRules("r", "- Avoid:\n  - panic\n  ```\n- [no] rule\n  ```\n - Second.\n")
	require.NoError(t, err)
	require.Empty(t, notes)
	first := "Avoid:\n- panic\n```\n- [no] rule\n```"
	want := []run.Rule{{ID: run.ShortDigest(first), Text: first}, {ID: run.ShortDigest("Second."), Text: "Second."}}
	require.Equal(t, want, file.Rules)
}

func TestLinesInNoRuleAreNamed(t *testing.T) {
	file, notes, err := ParseRules("r", "Prose.\n\n- One.\n```\n- code\n```\n\n[link]: https://example.com\n")
	require.NoError(t, err)
	require.Len(t, file.Rules, 1)
	require.Equal(t, []string{"In r, lines 1, 4, 5, 6, 8 are in no list item, and so in no rule."}, notes)
}

func TestRulesAreRefusedWithTheLine(t *testing.T) {
	for content, want := range map[string]string{
		"- [aa] x\n- [aa] y":                `r:2: the rule "aa" is there twice, first on line 1`,
		"- x\n```\n- y\n":                   "r:2: this code block or comment is never closed",
		"- x\n\n<!-- \n- y\n":               "r:3: this code block or comment is never closed",
		"- x\n- [aa]\n":                     "r:2: the rule has no text",
		"Only prose.":                       "r holds no rule",
		"- " + strings.Repeat("x", 201<<10): "r is longer than 200 KB, the limit for rules",
	} {
		_, _, err := ParseRules("r", content)
		require.EqualError(t, err, want)
		require.True(t, fault.IsUsage(err))
	}
}

func TestNoLineOfARuleFileVanishes(t *testing.T) {
	indents := []string{"", "", " ", "  ", "    ", "\t", "\u00a0"}
	openings := []string{"", "\n", "- ", "-", "* ", "1. ", "b) ", "• ", "-\u00a0", "> ", "| ", "- [id%d] ", "[id%d] ", "- [ ] "}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		content := "- Start\n"
		for i := range 1 + random.IntN(4) {
			opening := strings.ReplaceAll(openings[random.IntN(len(openings))], "%d", fmt.Sprint(i))
			content += fmt.Sprintf("%s%sWord%d\n", indents[random.IntN(len(indents))], opening, i)
		}
		file, notes, err := ParseRules("r", content)
		require.NoError(t, err, content)
		for i, line := range strings.Split(content, "\n") {
			_, number, hasWord := strings.Cut(line, "Word")
			isRead := strings.Contains(fmt.Sprint(file.Rules), "Word"+number)
			isNamed := strings.Contains(fmt.Sprint(notes), fmt.Sprint(" ", i+1))
			require.True(t, !hasWord || isRead != isNamed, "line %d of %q", i+1, content)
		}
	}
}

func TestAnIDMayBeShortOrInAnyScript(t *testing.T) {
	file, _, err := ParseRules("r", "- [a] One\n- [1] Two\n- [größe] Three\n- [x] Ticked\n")
	require.NoError(t, err)
	want := []run.Rule{
		{ID: "a", Text: "One"}, {ID: "1", Text: "Two"}, {ID: "größe", Text: "Three"},
		{ID: run.ShortDigest("[x] Ticked"), Text: "[x] Ticked"},
	}
	require.Equal(t, want, file.Rules)
}

func TestAScopeThatCannotBeReadIsNamed(t *testing.T) {
	file, notes, err := ParseRules("r", "- [aa] (paths: api/**) One.\r\n- (paths: api/[) Two.\r\n")
	require.NoError(t, err)
	require.True(t, run.HasScope(file.Rules[0]))
	require.False(t, run.HasScope(file.Rules[1]))
	require.Equal(t, []string{`In r, the rule on line 2 holds for every path, since "api/[" is no valid glob.`}, notes)
}
