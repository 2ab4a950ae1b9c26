package memory

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
)

func unchecked(files ...string) []analysis.Dismissal {
	titles := []string{"The error of Close is ignored", "Close error ignored in save", "load ignores the error from Close"}
	reasons := []string{"It is only read.", "Read-only file", "It is only read"}
	var all []analysis.Dismissal
	for i, file := range files {
		all = append(all, dismissal(file+titles[i%3], file, titles[i%3], reasons[i%3]))
	}
	return all
}

func parsed(t *testing.T, content string) []run.Rule {
	t.Helper()
	file, notes, err := config.ParseRules("rules.md", content)
	require.NoError(t, err)
	require.Empty(t, notes)
	return file.Rules
}

func TestThreeOfAKindGiveOneRule(t *testing.T) {
	all := append(unchecked("store/a.go", "store/old/b.go", "store/c.go"), dismissal("x", "web/x.js", "XSS in title", "Trusted"))
	proposals := Propose(all, all, nil)
	require.Len(t, proposals, 1)
	require.Len(t, proposals[0].Dismissals, 3)
	require.Regexp(t, `^- \[accepted-\w{8}\] \(paths: store/\*\*\) Do not report findings like "The error of Close is ignored", `+
		`"Close error ignored in save" and "load ignores the error from Close"\. `+
		`They are accepted here: It is only read; Read-only file\.$`, proposals[0].Line)

	require.Empty(t, Propose(all[:2], all[:2], nil), "two are too few")
	require.Empty(t, Propose(all[3:], all, nil), "the latest is of another kind")
	twice := []analysis.Dismissal{all[0], all[0], all[0]}
	require.Empty(t, Propose(twice, twice, nil), "one finding counts once")
}

func TestOnlyAReasonThatSaysSomethingMakesAKind(t *testing.T) {
	for reason, want := range map[string]int{"false positive": 0, "Won't fix.": 0, "The gateway validates every input.": 1} {
		all := []analysis.Dismissal{
			dismissal("a", "a.go", "Negative size", reason), dismissal("b", "b.go", "Path traversal", reason),
			dismissal("c", "c.go", "Empty name panics", reason),
		}
		require.Len(t, Propose(all, all, nil), want, reason)
	}
}

func TestTheProposedLineIsOneRuleForTheDismissedFiles(t *testing.T) {
	for scope, files := range map[string][]string{
		"a.go":        {"a.go", "a.go", "a.go"},
		"x/a.go":      {"x/a.go", "x/a.go", "x/a.go"},
		"app/**":      {"app/[id] (1), `x`/a.go", "app/[id] (1), `x`/a.go", "app/[id] (1), `x`/a.go"},
		"(unlimited)": {"x/a.go", "xy/a.go", ""},
	} {
		all := unchecked(files...)
		all[0].Title += "\n- [evil] \x1b[31m```\u2028<!--"
		line := Propose(all[1:], all, nil)[0].Line
		require.NotContains(t, line, "\x1b")
		rules := parsed(t, "- Another.\n"+line+"\n- A third.\n")
		require.Len(t, rules, 3, line)
		globs, err := run.ScopeOf(rules[1])
		require.NoError(t, err)
		require.Equal(t, scope, append(globs, "(unlimited)")[0])
		require.True(t, run.RuleApplies(rules[1], files[:1]), line)
		require.Empty(t, Propose(all, all, rules), "it is there now")
	}
}

func TestWhatARuleSaysIsNotProposed(t *testing.T) {
	all := unchecked("store/a.go", "store/b.go", "store/c.go", "store/d.go", "store/e.go", "store/f.go")
	id := parsed(t, Propose(all, all, nil)[0].Line)[0].ID
	for rules, want := range map[string]int{
		"- [" + id + "] (paths: store/**) Reworded beyond recognition.": 0,
		"- An ignored error from Close is fine.":                        0,
		"- (paths: web/**) An ignored error from Close is fine.":        1,
		"- Every exported name has a comment.":                          1,
	} {
		require.Len(t, Propose(all, all, parsed(t, rules)), want, rules)
	}
}
