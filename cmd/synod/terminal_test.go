package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

// awaitingInput is the live view's input line, when it is empty.
const awaitingInput = `\n>\s*$`

const colour = `\x1b\[([\d;]*;)?[349]\d[;m]`

func TestTheLiveViewShowsEachSeatAsksInPlaceAndOffersToDetach(t *testing.T) {
	t.Parallel()
	w, command := newWorld(t,
		`alpha.initial.0.1 ask "Which one?" left right`,
		`beta.initial with '{"usage": {"inputTokens": 1, "outputTokens": 1, "costUSD": 0.25}}'`,
		`alpha.initial.0.2 sh "printf 'reading \033]0;hijacked\007calc.go `+strings.Repeat("at length ", 20)+`\n'"`,
		"alpha.initial.0.2 hold go")
	review := command("synod", "review")
	terminal := onTerminal(t, review, "NO_COLOR=1")
	terminal.on(`Your answer.*`+awaitingInput, "#2\r")
	terminal.on(`┌ alpha +analysis \(attempt 2\) · \d+s.*\n│.*\n└ reading calc.go at length.*…\s*\n┌ beta +idle +\$0.25`, "\x03")
	terminal.on(`\[C/d\]`, "d\n")
	require.NoError(t, review.Wait())
	require.NotContains(t, terminal.raw(), "hijacked")
	require.NotRegexp(t, colour, terminal.raw())

	require.NoError(t, store.Write(w.path("go"), nil))
	report, err := command("synod", "watch").CombinedOutput()
	require.NoError(t, err)
	require.Contains(t, string(report), "Which one? **Answer:** right")
	require.NotContains(t, string(report), "\x1b")
}

// reviewAnswer has Markdown of every common kind, and an escape sequence.
const reviewAnswer = `{"findings": [{
	"title": "Sum skips the first value", "severity": "high",
	"detail": "The loop starts at **1**, so ` + "`values[0]`" + ` is never added:\n\n- ` + "`Sum([]int{5})`" + ` gives 0\n- every mean is too low\u001b]0;hijacked\u0007",
	"evidence": [{"path": "calc.go", "quote": "for i := 1; i < len(values); i++ {\ntotal += values[i]"}]
}, {
	"title": "Mean panics on an empty slice", "severity": "medium",
	"detail": "With no values the divisor is zero. Nothing in the package checks the length, so any caller that passes an empty slice panics.",
	"evidence": [{"path": "calc.go", "quote": "return Sum(values) / len(values)"}]
}]}`

func reviewWorld(t *testing.T) (world, func(args ...string) *exec.Cmd) {
	t.Helper()
	w, command := newWorld(t, "alpha.initial load answer.json",
		`*.report with '{"summary": "Do not merge this yet: the new loop in Sum drops a value."}'`)
	require.NoError(t, store.Write(w.path("answer.json"), []byte(reviewAnswer)))
	return w, command
}

func TestAReviewEndsOnItsFindingsAndTheNextCommands(t *testing.T) {
	t.Parallel()
	w, command := reviewWorld(t)
	review := command("synod", "review", "--fail-on", "high")
	terminal := onTerminal(t, review)
	require.EqualError(t, review.Wait(), "exit status 4")
	ending := regexp.MustCompile(`gate failed.*\n✗ The seats confirmed finding (\w{8})\. *\n *\n` +
		`\w{8}  high    confirmed  calc.go:6   Sum skips the first value *\n` +
		`\w{8}  medium  confirmed  calc.go:14  Mean panics on an empty slice *\n *\n` +
		`Next: synod show \w{8} .*\n +synod ask .*\n +synod fix .*\n +synod dismiss \w{8} --reason TEXT.*$`)
	require.Regexp(t, ending, terminal.final())
	id := ending.FindStringSubmatch(terminal.final())[1]
	require.Regexp(t, `\x1b]8;;file://[^/]*/[^\a]*/repo/calc.go#6\a`, terminal.raw())
	require.Contains(t, terminal.raw(), "\x1b[35mreturn\x1b[m", "code is highlighted")
	require.NotContains(t, terminal.raw(), "hijacked")

	shown := func(variable string, args ...string) *screen {
		cmd := command(append([]string{"synod"}, args...)...)
		terminal := onTerminalOf(t, 60, cmd, variable)
		require.NoError(t, cmd.Wait())
		terminal.final()
		return terminal
	}
	quiet, dumb := shown("NO_COLOR=yes", "report"), shown("TERM=dumb", "report")
	require.Regexp(t, ending, quiet.final())
	require.NotRegexp(t, colour, quiet.raw())
	require.NotContains(t, dumb.raw(), "\x1b")
	require.NotRegexp(t, "[*`#\\\\]", dumb.raw(), "no Markdown is left")
	require.Equal(t, quiet.final(), dumb.final())
	require.Contains(t, shown("TERM=xterm", "report", "--format", "md").raw(), "# Review")
	require.Regexp(t, `(?s)gives 0.*6 ┃ +for i := 1.*Votes.*beta, round 1: confirm.*Next:`, shown("TERM=xterm", "show", id[:4]).final())

	piped := func(args ...string) string {
		return string(must(command(append([]string{"synod"}, args...)...).Output()))
	}
	require.Regexp(t, "^### Sum skips the first value\n\n`"+id+"` · \\*\\*high", piped("show", id))
	require.Equal(t, id, gjson.Get(piped("show", id, "--json"), "finding.id").Str)
	require.JSONEq(t, `["failed", 1, 1]`, gjson.Get(piped("report", "--severity", "high", "--json"), "[gate,findings.#,filter.hidden]").Raw)

	require.NoError(t, os.WriteFile(w.path("bin", "xdg-open"), []byte("#!/bin/sh\ncp \"$1\" $WORK/copy && mv $WORK/copy $WORK/opened"), 0o700))
	require.NoError(t, os.Symlink("xdg-open", w.path("bin", "open")))
	piped("report", "--open", "--status", "refuted")
	require.True(t, testkit.Await(func() bool { return store.Exists(w.path("opened")) }))
	require.Contains(t, string(must(os.ReadFile(w.path("opened")))), "hides 2 findings")
}

func TestTheLiveViewAndStatusNameTheSetUpAndTheCheck(t *testing.T) {
	t.Parallel()
	w, command := newWorld(t)
	const held = "until test -e $WORK/%s; do sleep 0.1; done"
	settings := fmt.Sprintf("workspace.setup = %q\nchecks.unit = %q\n", fmt.Sprintf(held, "ready"), fmt.Sprintf(held, "green"))
	require.NoError(t, store.Write(w.path("synod", "config.toml"), []byte(settings+userConfig)))
	check := command("synod", "check")
	terminal := onTerminal(t, check)
	status := func(args ...string) string {
		return string(must(command(append([]string{"synod", "status"}, args...)...).Output()))
	}

	terminal.on(`┌ synod +set-up · \d+s.*\n│ until test -e \$WORK/ready`, "")
	require.Regexp(t, `synod: set-up, \d+s so far: until test -e \$WORK/ready`, status())
	require.NoError(t, store.Write(w.path("ready"), nil))
	terminal.on(`┌ synod +check unit · \d+s.*\n│ until test -e \$WORK/green`, "")
	require.JSONEq(t, `[["check", "unit"]]`, gjson.Get(status("--json"), "activeCommands.#.[kind,name]").Raw)
	require.NoError(t, store.Write(w.path("green"), nil))
	require.NoError(t, check.Wait())
	require.NotContains(t, status(), "so far")
}

func TestATerminalTakesOnlyAClearWordForApproval(t *testing.T) {
	t.Parallel()
	w, command := newWorld(t)
	require.NoError(t, store.Write(w.path("plan.toml"), []byte(`stages = [{id = "s", paths = ["x"], checks = ["rm -r \u001b[8mhidden"], criteria = ["y"]}]`)))
	planning := command("synod", "run", "implementation-planning", "--plan", w.path("plan.toml"))
	terminal := onTerminal(t, planning)
	terminal.on(`(?s)rm -r.*Go on with synod approve.*first\.\s+[^\n]*waiting for approval.*Type .approve.*`+awaitingInput, "yes\r")
	terminal.on("(?s): yes.*"+awaitingInput, "approve nonesuch\r")
	terminal.on(`(?s)no option "nonesuch".*`+awaitingInput, "approve\r")
	require.NoError(t, planning.Wait())
	terminal.on("Done · approved", "")

	require.Contains(t, terminal.raw(), `$ "rm -r \x1b[8mhidden"`)
}

func TestTheWizardStartsNothingUntilConfirmed(t *testing.T) {
	t.Parallel()
	w, command := newWorld(t)
	for _, start := range []bool{false, true} {
		wizard := command("synod")
		terminal := onTerminal(t, wizard)
		terminal.on("What shall the agents do", "j\r")
		terminal.on("What is it about", "Mend the mean\r")
		terminal.on("Which command proves it", "true\r")
		terminal.on("(?s)Who takes part.*gamma", "x\r")
		terminal.on(`(?s)executor +beta.*branches +synod/mend-the-mean-RUN.*synod supervise .*beta,gamma.*Start it\?`, "")
		require.Empty(t, must(store.At(w.path("synod")).Runs()))
		require.NoFileExists(t, w.path("calls"))
		require.Regexp(t, colour, terminal.raw())
		if start {
			terminal.on("", "y")
			terminal.on("Done · 1 turn", "")
		} else {
			terminal.on("", "\r")
			terminal.on("Nothing was started", "")
		}
		require.NoError(t, wizard.Wait())
	}
}

func TestPanesShowEachSeatsLog(t *testing.T) {
	t.Parallel()
	w, command := newWorld(t, "beta.initial sh 'echo beta is reading'", "beta.initial hold go")
	require.NoError(t, os.Symlink(testkit.Program(t, "tmux"), w.path("bin", "tmux")))
	sockets := must(os.MkdirTemp("", "tmux")) // the test's own folder is too long for a socket
	output := func(args ...string) string {
		cmd := command(args...)
		cmd.Env = append(slices.Clone(cmd.Env), "TMUX_TMPDIR="+sockets, "LANG=C.UTF-8")
		out, _ := cmd.Output()
		return strings.TrimSpace(string(out))
	}
	defer func() { require.NoError(t, os.RemoveAll(sockets)) }()
	defer output("tmux", "kill-server")
	id := output("synod", "review", "--panes", "--detach")
	panes := strings.Fields(output("tmux", "list-panes", "-t", "synod-"+id, "-F", "#{pane_id}"))
	require.Len(t, panes, 3)
	require.True(t, testkit.Await(func() bool {
		return slices.ContainsFunc(panes, func(pane string) bool {
			return strings.Contains(output("tmux", "capture-pane", "-p", "-t", pane), "beta is reading")
		})
	}))
}
