package bisect

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/reproduce"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/workspace"
)

func exited(code int, output string) reproduce.Outcome {
	return reproduce.Outcome{Exit: proc.Exit{Ending: proc.Exited, Code: code}, Output: output}
}

// searchIn makes a history that starts with the tag good. "c NAME" commits a file of that name. The command
// cannot test a commit with the file "broken", and fails on one with "bug", or with both "left" and "right".
func searchIn(t *testing.T, script string) *Search {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `git init -qb main; git config user.name t; git config user.email t@t
		c() { for n; do echo $n > $n; git add -A; git commit -qm $n; done; }
		c first; git tag good
		`+script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	source, err := workspace.Discover(t.Context(), dir)
	require.NoError(t, err)
	bad, err := source.Snapshot(t.Context(), filepath.Join(t.TempDir(), "index"), t.TempDir())
	require.NoError(t, err)
	good, _ := source.Lookup(t.Context(), "good")
	test := func(ctx context.Context, commit string) (reproduce.Outcome, error) {
		files, err := source.Files(ctx, commit)
		has := func(name string) bool { return strings.Contains(" "+strings.Join(files, " ")+" ", " "+name+" ") }
		switch {
		case has("broken"):
			return exited(exitSkip, ""), err
		case has("bug"), has("left") && has("right"):
			return exited(1, "it went wrong"), err
		default:
			return exited(0, ""), err
		}
	}
	return &Search{Source: source, Dir: t.TempDir(), Good: good, Bad: bad, Test: test, Say: t.Logf}
}

func TestWhatABisectionFinds(t *testing.T) {
	if testing.Short() {
		t.Skip("bisects many real repositories")
	}
	for name, c := range map[string]struct{ script, want string }{
		"a line":             {"c a b bug d e f", `^The first bad commit is \w+ \(bug\)`},
		"the only commit":    {"c bug", `\(bug\)`},
		"with other edits":   {"c a bug b; echo x > a", `\(bug\)`},
		"past skips":         {"c a broken b; rm broken; c mended bug d", `\(bug\)`},
		"a merged branch":    {"git switch -qc s; c a bug b; git switch -q main; c d e; git merge -q --no-edit s; c f", `\(bug\)`},
		"the merge itself":   {"git switch -qc s; c left; git switch -q main; c right; git merge -q -m joined s; c f", `the merge \w+ \(joined\)`},
		"good on a branch":   {"git switch -qc s; c a; git tag -f good; git switch -q main; c b bug d", `\(bug\)`},
		"uncommitted":        {"c a b; echo > bug", "^The fault came with the uncommitted work"},
		"good is HEAD":       {"echo > bug", "^The fault came with the uncommitted work"},
		"hidden by skips":    {"c a broken bug; rm broken; c mended d", `inconclusive: 2 commits could not be tested. .* any of \w+, \w+, \w+\.$`},
		"HEAD is untestable": {"c a broken; rm broken; echo > bug", `inconclusive: 1 commit could not be tested`},
		"no failure there":   {"c a b", "inconclusive: the same code passes in a private checkout"},
		"bad is untestable":  {"c a broken", "inconclusive: the code that failed cannot be tested"},
		"fixed elsewhere":    {"c bug; git switch -qc s; rm bug; c fix; git tag -f good; git switch -q main; c a b", "inconclusive: the command already fails on"},
	} {
		t.Run(name, func(t *testing.T) {
			s := searchIn(t, c.script)
			result, err := s.Run(t.Context())
			require.NoError(t, err)
			require.Regexp(t, c.want, result.Summary())
			require.Equal(t, result.Outcome == run.BisectInconclusive, result.Commit == "")
			state, _ := filepath.Glob(filepath.Join(s.Source.GitDir, "BISECT*"))
			require.Empty(t, state)
			require.NoDirExists(t, filepath.Join(s.Source.GitDir, "refs", "bisect"))
		})
	}
}

func TestATestThatIsNotCommittedYetGoesToEachCommit(t *testing.T) {
	for script, want := range map[string]string{
		"c a left b; echo > right":         `first bad commit is \w+ \(left\)`,
		"c a bug b; echo > right":          `\(bug\)`,
		"c a b; echo > left; echo > right": "^The fault came with the uncommitted work",
	} {
		s := searchIn(t, script)
		s.NewTests = []string{"right"}
		result, err := s.Run(t.Context())
		require.NoError(t, err)
		require.Regexp(t, want, result.Summary())
		require.Equal(t, strings.Contains(want, "left"), len(result.Tests) > 0, script)
	}
}

func TestAFailureByChanceNamesNoCommit(t *testing.T) {
	s := searchIn(t, "c a b d")
	calls := 0
	s.Test = func(context.Context, string) (reproduce.Outcome, error) {
		calls++
		if calls == 2 {
			return exited(1, ""), nil
		}
		return exited(0, ""), nil
	}
	result, err := s.Run(t.Context())
	require.NoError(t, err)
	require.Equal(t, run.BisectInconclusive, result.Outcome)
	require.Contains(t, result.Reason, "flaky")
}

func TestAGoodCommitThatIsNoneIsRefused(t *testing.T) {
	s := searchIn(t, "c bug; git tag -f good; c a; git switch -qc later; c b; git switch -q --orphan apart; c z; git switch -q main")
	_, err := s.Run(t.Context())
	require.ErrorContains(t, err, "too: it exited with code 1\n    it went wrong")
	for ref, want := range map[string]string{"HEAD": "very code", "later": "is later", "apart": "no history", "typo": "no commit"} {
		_, err := ResolveGood(t.Context(), s.Source, ref, s.Bad)
		require.ErrorContains(t, err, want)
	}
}

func TestOnlyTheFailureThatIsSoughtIsBad(t *testing.T) {
	failing := func(test string) reproduce.Outcome {
		return exited(1, "--- FAIL: "+test+" (0.00s)\nFAIL\nFAIL\tcalc\t0.1s\n")
	}
	unbuilt := exited(1, "# calc\n./a.go:3:1: syntax error: unexpected }\nFAIL\tcalc [build failed]\nFAIL\n")
	lacking := func(module string) reproduce.Outcome {
		return exited(1, "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n"+
			"ModuleNotFoundError: No module named '"+module+"'\n")
	}
	for name, c := range map[string]struct {
		sought, seen reproduce.Outcome
		want         run.BisectMark
	}{
		"the same test":       {failing("TestA"), failing("TestA"), run.MarkBad},
		"another test":        {failing("TestA"), failing("TestB"), run.MarkSkip},
		"no build":            {failing("TestA"), unbuilt, run.MarkSkip},
		"no build, in script": {exited(1, "wrong"), exited(1, "./a.go:3:1: undefined: x\n"), run.MarkSkip},
		"a sought build":      {unbuilt, unbuilt, run.MarkBad},
		"built, but failing":  {unbuilt, failing("TestA"), run.MarkSkip},
		"the same module":     {lacking("a"), lacking("a"), run.MarkBad},
		"another module":      {lacking("a"), lacking("b"), run.MarkSkip},
		"no such test":        {failing("TestA"), exited(0, "ok  \tcalc\t0.1s [no tests to run]\n"), run.MarkSkip},
		"passing":             {failing("TestA"), exited(0, "ok  \tcalc\t0.1s\n"), run.MarkGood},
		"no program":          {exited(1, ""), exited(127, ""), run.MarkSkip},
		"a crash":             {exited(139, ""), exited(139, ""), run.MarkBad},
		"no set-up":           {exited(1, ""), reproduce.Outcome{Obstacle: "the set-up failed"}, run.MarkSkip},
	} {
		mark, why := judge(c.seen, c.sought.Tests())
		require.Equal(t, c.want, mark, name)
		require.Equal(t, mark == run.MarkSkip, why != "", name)
	}
}
