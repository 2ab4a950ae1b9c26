package main

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/charmbracelet/x/ansi"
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
	// ended is closed once all that the command has sent is drawn.
	ended chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	sent     bytes.Buffer
}

func onTerminal(t *testing.T, cmd *exec.Cmd, vars ...string) *screen {
	t.Helper()
	return onTerminalOf(t, rows, cmd, vars...)
}

func onTerminalOf(t *testing.T, height int, cmd *exec.Cmd, vars ...string) *screen {
	t.Helper()
	cmd.Env = slices.Concat(cmd.Env, []string{"TERM=xterm-256color"}, vars)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: uint16(height), Cols: columns})
	require.NoError(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	s := &screen{t: t, terminal: terminal, emulator: vt.NewEmulator(columns, height), ended: make(chan struct{})}
	go func() { _, _ = io.Copy(s, terminal); close(s.ended) }()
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

// final is what a person sees once the command has ended.
func (s *screen) final() string {
	<-s.ended
	return strings.TrimRight(s.visible(), " \n")
}

// page draws the screen's cells in HTML, for a picture.
func (s *screen) page() string {
	palette := strings.Fields("#000 #ff7b72 #7ee787 #e3b341 #79c0ff #d2a8ff #76e3ea #fff")
	var out strings.Builder
	out.WriteString(`<meta charset="utf-8"><body style="margin: 16px; background: #14181f; color: #e4e8ee">`)
	out.WriteString(`<pre style="margin: 0; font: 15px/18px 'DejaVu Sans Mono', monospace">`)
	for y := range strings.Count(s.final(), "\n") + 1 {
		for x := range columns {
			cell := s.emulator.CellAt(x, y)
			style := ""
			if colour, basic := cell.Style.Fg.(ansi.BasicColor); basic {
				style += "color: " + palette[colour%8] + ";"
			}
			for attribute, css := range map[uint8]string{1: "font-weight: bold;", 2: "opacity: .62;"} { // as SGR numbers them
				if cell.Style.Attrs&attribute != 0 {
					style += css
				}
			}
			if cell.Link.URL != "" {
				style += "text-decoration: underline;"
			}
			fmt.Fprintf(&out, `<span style="%s">%s</span>`, style, html.EscapeString(cell.Content))
		}
		out.WriteString("\n")
	}
	return out.String()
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
