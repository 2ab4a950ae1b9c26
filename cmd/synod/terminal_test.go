package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

// screen is a real pseudo-terminal with a command on it.
type screen struct {
	*os.File
	mu    sync.Mutex
	shown strings.Builder
}

func onTerminal(t *testing.T, cmd *exec.Cmd) *screen {
	t.Helper()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	require.NoError(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	s := &screen{File: terminal}
	go func() { _, _ = io.Copy(writerFunc(s.show), terminal) }()
	return s
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func (s *screen) show(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown.Write(data)
}

func (s *screen) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown.String()
}

// on types keys once the prompt has appeared.
func (s *screen) on(t *testing.T, prompt, keys string) {
	t.Helper()
	require.True(t, testkit.Await(func() bool { return strings.Contains(s.text(), prompt) }), "no %q in:\n%s", prompt, s.text())
	if keys != "" {
		_, err := s.WriteString(keys)
		require.NoError(t, err)
	}
}

func TestATerminalAsksInPlaceAndOffersToDetach(t *testing.T) {
	t.Parallel()
	w, command := newWorld(t,
		`alpha.initial.0.1 ask "Which one?" left right`,
		`alpha.initial.0.2 sh "printf 'reading \033]0;hijacked\007calc.go\n'"`,
		"alpha.initial.0.2 hold go")
	review := command("synod", "review")
	terminal := onTerminal(t, review)
	terminal.on(t, "Your answer", "#2\n")
	terminal.on(t, "reading calc.go", "\x03")
	terminal.on(t, "[C/d]", "d\n")
	require.NoError(t, review.Wait())
	require.NotContains(t, terminal.text(), "hijacked")

	require.NoError(t, store.Write(w.path("go"), nil))
	report, err := command("synod", "watch").Output()
	require.NoError(t, err)
	require.Contains(t, string(report), "Which one? **Answer:** right")
}

func TestATerminalTakesOnlyAClearWordForApproval(t *testing.T) {
	t.Parallel()
	w, command := newWorld(t)
	require.NoError(t, store.Write(w.path("plan.toml"), []byte(`stages = [{id = "s", paths = ["x"], checks = ["rm -r \u001b[8mhidden"], criteria = ["y"]}]`)))
	planning := command("synod", "run", "implementation-planning", "--plan", w.path("plan.toml"))
	terminal := onTerminal(t, planning)
	terminal.on(t, "Type `approve", "\napprove nonesuch\n")
	terminal.on(t, `no option "nonesuch"`, "approve\n")
	require.NoError(t, planning.Wait())
	terminal.on(t, "done · approved", "")
	require.Contains(t, terminal.text(), `$ "rm -r \x1b[8mhidden"`)
}
