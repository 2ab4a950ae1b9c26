package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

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

func TestATerminalTakesOnlyAClearWordForApproval(t *testing.T) {
	t.Parallel()
	w, command := newWorld(t)
	require.NoError(t, store.Write(w.path("plan.toml"), []byte(`stages = [{id = "s", paths = ["x"], checks = ["rm -r \u001b[8mhidden"], criteria = ["y"]}]`)))
	planning := command("synod", "run", "implementation-planning", "--plan", w.path("plan.toml"))
	terminal := onTerminal(t, planning)
	terminal.on("Type `approve.*"+awaitingInput, "yes\r")
	terminal.on("(?s): yes.*"+awaitingInput, "approve nonesuch\r")
	terminal.on(`(?s)no option "nonesuch".*`+awaitingInput, "approve\r")
	require.NoError(t, planning.Wait())
	terminal.on("done · approved", "")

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
			terminal.on("done · 1 turn", "")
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
