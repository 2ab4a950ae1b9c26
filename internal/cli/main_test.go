package cli

import (
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/client/clienttest"
	"github.com/synod/synod/internal/console"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

func split(t *testing.T, line string) []string {
	t.Helper()
	args, err := shellquote.Split(line)
	require.NoError(t, err)
	return args
}

// synod runs a command line with nothing on standard input, and returns its standard output.
func synod(t *testing.T, c client.Client, line string) (string, ExitCode) {
	t.Helper()
	var out, said strings.Builder
	streams := &console.Console{In: strings.NewReader(""), Out: &out, Err: &said}
	code := execute(&app{Console: streams, Client: c}, split(t, line))
	return out.String(), code
}

func TestMistakesExitWithUsageAndANextStep(t *testing.T) {
	c := clienttest.New(t)
	for line, want := range map[string]string{
		"review --nonesuch":                   "unknown flag: --nonesuch",
		"review one two":                      "accepts at most 1 arg",
		"review --rounds many":                "--rounds: ",
		"review --post":                       "--post needs a pull request",
		"review --pr 1 --base main":           "--pr already sets the commit",
		"review --pr 1 --dry-run":             "--pr fetches into the repository",
		"review words --brief file":           "there are two briefs",
		"review -":                            "the brief in - is empty",
		"review --input - --rules -":          "standard input is named twice",
		"review --path ../x":                  "--path ../x is outside the repository",
		"review --panes":                      "--panes needs tmux",
		"run fix":                             "a fix is about the findings of a run",
		"run fix --dry-run":                   "a fix is about the findings of a run",
		"supervise work --access edit":        "is for --adopt",
		"supervise --adopt last --access all": "--access is read, edit or full",
		"doctor --workers alpha":              "without --live",
		"cost --by day":                       `cannot group by "day"`,
		"dismiss abc":                         "a dismissal needs a reason",
		"reconcile":                           "no task is named",
		"status":                              "there is no run yet",
	} {
		out, code := synod(t, c, line+" --json")
		require.Contains(t, gjson.Get(out, "error.message").Str, want, line)
		require.NotEmpty(t, gjson.Get(out, "error.next").Str, line)
		require.Equal(t, ExitUsage, code, line)
	}
}

func TestADryRunShowsTheSettingsThatTheFlagsOverride(t *testing.T) {
	out, code := synod(t, clienttest.New(t), "review --workers beta,alpha --dry-run --json")
	require.Equal(t, ExitOK, code, out)
	require.JSONEq(t, `["beta", "alpha"]`, gjson.Get(out, "prompts.#.worker").Raw)
	require.Equal(t, "synod review --workers beta,alpha", gjson.Get(out, "command").Str)
}

func TestTheRepeatedCommandLine(t *testing.T) {
	for given, want := range map[string]string{
		"review --json --detach --dry-run --panes":      "synod review",
		"review --base main 'the retry logic'":          "synod review 'the retry logic' --base main",
		"review --scope a --path b --lens tests,safety": "synod review --path a --path b --lens tests --lens safety",
		"review --strict --repro=false":                 "synod review --strict --repro=false",
		"run review --task k -- -v":                     "synod run review --task k -- -v",
		"ship --check 'a, b' --check true":              "synod ship --check 'a, b' --check true",
	} {
		cmd, rest, err := newRootCommand(&app{Console: &console.Console{}}).Find(split(t, given))
		require.NoError(t, err)
		require.NoError(t, cmd.ParseFlags(rest))
		require.Equal(t, want, commandLine(cmd, nil).Repeat(store.Folder{}, nil))
	}
}

func TestExitCodes(t *testing.T) {
	for _, c := range []struct {
		state run.State
		gate  run.Gate
		want  int
	}{
		{run.Done, "", 0},
		{run.Done, run.GatePassed, 0},
		{run.Failed, run.GateFailed, 1},
		{run.Cancelled, "", 1},
		{run.Waiting, run.GateFailed, 3},
		{run.Paused, "", 3},
		{run.Done, run.GateFailed, 4},
		{run.Incomplete, run.GateFailed, 4},
		{run.Incomplete, run.GatePassed, 5},
		{run.Done, run.GateUndecided, 5},
	} {
		require.Equal(t, ExitCode(c.want), exitFor(&record.Record{State: c.state, Gate: c.gate}), "%s, %s", c.state, c.gate)
	}
}
