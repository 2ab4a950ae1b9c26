package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/testkit"
)

const columns, rows = 80, 24

// screen is a real pseudo-terminal with a command on it, and an emulator that draws what the command sends.
type screen struct {
	t        *testing.T
	terminal *os.File

	mu       sync.Mutex
	emulator *vt.Emulator
	sent     bytes.Buffer
}

func onTerminal(t *testing.T, cmd *exec.Cmd, vars ...string) *screen {
	t.Helper()
	cmd.Env = slices.Concat(cmd.Env, []string{"TERM=xterm-256color"}, vars)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: rows, Cols: columns})
	require.NoError(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	s := &screen{t: t, terminal: terminal, emulator: vt.NewEmulator(columns, rows)}
	go func() { _, _ = io.Copy(s, terminal) }()
	go func() { _, _ = io.Copy(io.Discard, s.emulator) }() // its replies to queries
	return s
}

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent.Write(data)
	return s.emulator.Write(data)
}

// visible is what a person sees now.
func (s *screen) visible() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.emulator.String()
}

// raw is all that the command has sent, escape sequences included.
func (s *screen) raw() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sent.String()
}

// on types keys once the screen matches a pattern.
func (s *screen) on(pattern, keys string) {
	s.t.Helper()
	wanted := regexp.MustCompile(pattern)
	require.True(s.t, testkit.Await(func() bool { return wanted.MatchString(s.visible()) }), "no %q in:\n%s", pattern, s.visible())
	if keys != "" {
		_, err := s.terminal.WriteString(keys)
		require.NoError(s.t, err)
	}
}
