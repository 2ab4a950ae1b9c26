// Package testkit holds what the tests of several packages need.
package testkit

import (
	"errors"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// ToolsVariable names the folder into which .ci/install-tools has installed.
const ToolsVariable = "SYNOD_TEST_TOOLS"

// The real programs that some tests need, as paths in that folder.
const (
	Claude     = "npm/node_modules/.bin/claude"
	Codex      = "npm/node_modules/.bin/codex"
	Gemini     = "npm/node_modules/.bin/gemini"
	OpenCode   = "npm/node_modules/.bin/opencode"
	Copilot    = "acp/node_modules/.bin/copilot"
	Qwen       = "acp/node_modules/.bin/qwen"
	Goose      = "acp/node_modules/.bin/goose"
	Postgres   = "conda/bin/postgres"
	Temporal   = "conda/bin/temporal"
	Compose    = "conda/bin/docker-compose"
	GH         = "conda/bin/gh"
	GLab       = "conda/bin/glab"
	Python     = "conda/bin/python3"
	Pytest     = "conda/bin/pytest"
	Jest       = "runners/node_modules/.bin/jest"
	Vitest     = "runners/node_modules/.bin/vitest"
	LFS        = "conda/bin/git-lfs"
	Bubblewrap = "conda/bin/bwrap"
	Actionlint = "conda/bin/actionlint"
	ShellCheck = "conda/bin/shellcheck"
	GolangCI   = "conda/bin/golangci-lint"
	// Takt is a peer, for a benchmark. docs/speed.md says how to install it.
	Takt = "peer/node_modules/.bin/takt"
)

// Tool returns the absolute path of a privately installed program. It never looks on the PATH.
func Tool(t testing.TB, tool string) string {
	t.Helper()
	dir := os.Getenv(ToolsVariable)
	path := filepath.Join(dir, tool)
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(dir) {
		remedy := "run `.ci/install-tools DIR` and set " + ToolsVariable + " to that folder's absolute path"
		missing(t, filepath.Base(tool), remedy)
	}
	return path
}

// Program finds a program on the PATH. It is for programs that are no agents.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name, "install it")
	}
	return path
}

// missing skips the test, except in CI, where a skip would pass for a result.
func missing(t testing.TB, name, remedy string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s: %s", name, remedy)
	}
	t.Skipf("needs %s: %s", name, remedy)
}

// Await reports whether a condition came to hold. Its limit only keeps a broken test from hanging.
func Await(condition func() bool) bool {
	for began := time.Now(); time.Since(began) < 3*time.Minute; {
		asked := time.Now()
		if condition() {
			return true
		}
		// A condition that starts a program would otherwise take a processor from what it waits for.
		time.Sleep(min(20*time.Millisecond+time.Since(asked), 300*time.Millisecond))
	}
	return false
}

// Seeded runs a package's tests with rapid's seed fixed, unless a flag chooses another.
func Seeded(m *testing.M) int {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	return m.Run()
}

// LongVariable turns on the tests that take minutes. Their names start with TestLong or TestExtended.
const LongVariable = "SYNOD_TEST_LONG"

// Long skips a test unless the long ones are asked for, and otherwise runs it beside others.
func Long(t *testing.T) {
	t.Helper()
	LongAlone(t)
	t.Parallel()
}

// LongAlone is Long for a test that fills the machine by itself.
func LongAlone(t *testing.T) {
	t.Helper()
	if os.Getenv(LongVariable) == "" {
		t.Skipf("set %s=1 to run it", LongVariable)
	}
}

// FreePort is a loopback port on which nothing listens.
func FreePort(t interface{ Fatalf(string, ...any) }) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatalf("%v", err)
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	if err := errors.Join(err, listener.Close()); err != nil {
		t.Fatalf("%v", err)
	}
	return port
}
