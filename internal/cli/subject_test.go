package cli

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/client/clienttest"
	"github.com/synod/synod/internal/console"
	"github.com/synod/synod/internal/run"
)

func inRepository(t *testing.T, c client.Client, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", "git config user.name t; git config user.email t@example.com\n"+script)
	cmd.Dir = c.Dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
}

// withWork has a branch with the commits "one" and "two", a staged file, and an edit that is not staged.
func withWork(t *testing.T) client.Client {
	t.Helper()
	c := clienttest.New(t)
	inRepository(t, c, `git switch -qc work
		for name in one two; do echo $name >$name; git add $name; git commit -qm $name; done
		echo staged >staged; git add staged; echo more >>staged`)
	return c
}

func TestWhatEachFlagReviews(t *testing.T) {
	if testing.Short() {
		t.Skip("prepares many runs")
	}
	c := withWork(t)
	for flags, want := range map[string]string{
		"":                        `["api/a.go","one","staged","two"]`,
		"--commit HEAD":           `["two"]`,
		"--commit HEAD~1":         `["one"]`,
		"--commit main":           `["api/a.go"]`,
		"--range main..work":      `["one","two"]`,
		"--range main...HEAD~1":   `["one"]`,
		"--range HEAD~1..":        `["two"]`,
		"--staged":                `["staged"]`,
		"--staged --base main":    `["one","staged","two"]`,
		"--since last --path one": `["one"]`,
	} {
		out, code := synod(t, c, "review --dry-run --json "+flags)
		require.Equal(t, ExitOK, code, out)
		require.JSONEq(t, want, gjson.Get(out, "change.files.#.path").Raw, flags)
	}
	out, _ := synod(t, c, "review --dry-run --staged")
	require.Regexp(t, `(?m)^base +HEAD, at \w{10}\nfile +staged, \+1 −0$`, out)
}

func TestAPreCommitHookReviewsWhatIsBeingCommitted(t *testing.T) {
	c := withWork(t)
	inRepository(t, c, `export GIT_INDEX_FILE=.git/next-index; git read-tree HEAD; git add api`)
	c.Shell = append(c.Shell, "GIT_INDEX_FILE=.git/next-index")
	out, _ := synod(t, c, "review --staged --dry-run --json")
	require.JSONEq(t, `["api/a.go"]`, gjson.Get(out, "change.files.#.path").Raw, out)

	inRepository(t, c, `GIT_INDEX_FILE=.git/next-index git read-tree HEAD`)
	_, code := synod(t, c, "review --staged --fail-on high")
	require.Equal(t, ExitOK, code, "a commit that changes no file goes through")
	_, code = synod(t, c, "review --staged --path one")
	require.Equal(t, ExitOK, code, "and so does one that changes none of those paths")
	_, code = synod(t, c, "review --staged --path mistyped")
	require.Equal(t, ExitUsage, code, "but a glob that can never match would let every commit through")
	inRepository(t, c, `printf '\0\1\2\3' >blob; GIT_INDEX_FILE=.git/next-index git add blob`)
	_, code = synod(t, c, "review --staged --fail-on high")
	require.Equal(t, ExitUsage, code, "one that no agent can read does not")
}

func TestAMergeIsComparedWithItsFirstParent(t *testing.T) {
	c := withWork(t)
	inRepository(t, c, `git stash -q; git switch -q main; git merge -q --no-ff --no-edit work`)
	out, _ := synod(t, c, "review --commit HEAD --dry-run --json")
	require.JSONEq(t, `["one","two"]`, gjson.Get(out, "change.files.#.path").Raw, out)
	require.Contains(t, out, "is a merge")
}

func TestFlagsThatContradictEachOther(t *testing.T) {
	c := withWork(t)
	for line, want := range map[string]string{
		"review --commit HEAD --staged":          "--commit and --staged each say what to review",
		"review --range main.. --base main":      "--range and --base each say",
		"review --commit HEAD --since last":      "--commit and --since each say",
		"review --staged --at HEAD":              "--staged and --at each say",
		"review --commit nowhere":                `--commit: "nowhere" is no commit`,
		"review --range nowhere..HEAD":           `--range: "nowhere" is no commit`,
		"run error-analysis broken --since last": "--since means nothing to error-analysis",
	} {
		out, code := synod(t, c, line+" --dry-run --json")
		require.Equal(t, ExitUsage, code, line)
		require.Contains(t, gjson.Get(out, "error.message").Str, want, line)
	}
}

var advisedFlags = regexp.MustCompile("`(?:synod review )?(--[^`]+)`|add (--[\\w-]+)")

func TestAdviceWorksWhenItIsFollowed(t *testing.T) {
	if testing.Short() {
		t.Skip("makes many real repositories")
	}
	const clean = "git checkout -q -- .;"
	for name, test := range map[string]struct{ state, flags string }{
		"the only commit":        {clean, ""},
		"an empty commit":        {clean + "git commit -q --allow-empty -m none", "--commit HEAD"},
		"a branch that is level": {clean + "git branch other", "--at other"},
		"nothing at all staged":  {clean, "--staged"},
		"a range backwards":      {"git commit -qam more", "--range HEAD..HEAD~1"},
		"a range of nothing":     {"git commit -qam more", "--range HEAD..HEAD"},
		"a commit as a range":    {"git commit -qam more", "--range HEAD"},
		"a range as a commit":    {"git commit -qam more", "--commit HEAD~1..HEAD"},
		"a commit for --since":   {"true", "--since main"},
		"a date for --since":     {"true", "--since yesterday"},
		"only a lockfile":        {clean + "echo a >go.sum; git add .; git commit -qm sums; echo b >>go.sum", ""},
	} {
		c := clienttest.New(t)
		inRepository(t, c, test.state)
		out, code := synod(t, c, "review --dry-run --json "+test.flags)
		require.Equal(t, ExitUsage, code, name)
		advice := advisedFlags.FindStringSubmatch(gjson.Get(out, "error.next").Str)
		require.NotNil(t, advice, "%s: %s", name, out)
		out, code = synod(t, c, "review --dry-run --json "+advice[1]+advice[2])
		require.Equal(t, ExitOK, code, "%s: %s", name, out)
	}
}

func TestABriefThatNamesCodeIsASlip(t *testing.T) {
	c := withWork(t)
	for brief, want := range map[string]run.Flag{
		"last": run.FlagSince, "HEAD": run.FlagCommit, "HEAD~1": run.FlagCommit, "main..work": run.FlagRange, "main...": run.FlagRange,
		"api": run.FlagPath, "api/a.go": run.FlagPath, "api/*.go": run.FlagPath, ".": run.FlagPath,
		"main": run.FlagBase, "work": run.FlagAt,
		"the api is new": "", "retries": "", "wait...": "", "...": "", "..": "", "/etc": "", "-h": "",
	} {
		slip, _ := c.FindSlip(t.Context(), brief)
		require.Equal(t, want, slip.Flag, brief)
	}
	out, _ := synod(t, c, "review one two --json")
	require.Contains(t, gjson.Get(out, "error.next").Str, "--path")
	var said strings.Builder
	streams := &console.Console{In: strings.NewReader(""), Out: new(strings.Builder), Err: &said}
	require.Equal(t, ExitOK, execute(&app{Console: streams, Client: c}, split(t, "review HEAD~1 --dry-run")))
	require.Contains(t, said.String(), "use `--commit HEAD~1`", "with nobody to ask, it warns and goes on")
}
