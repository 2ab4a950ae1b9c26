package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/synod/synod/internal/testkit"
)

// TestLongVendorCLIs runs the real agent CLIs against a scripted model: privately installed, as a user
// who is not root, with a fresh home and a dummy key, in a network namespace that has nothing but loopback.
func TestLongVendorCLIs(t *testing.T) { runVendorScripts(t, "testdata/vendor") }

// TestExtendedVendorCLIs has the further scripts of that kind, for which CI has no time.
func TestExtendedVendorCLIs(t *testing.T) { runVendorScripts(t, "testdata/vendor/extended") }

func runVendorScripts(t *testing.T, dir string) {
	t.Helper()
	testkit.LongAlone(t)
	if !isolate(t) {
		return
	}
	tools := []string{
		testkit.Tool(t, testkit.Claude), testkit.Tool(t, testkit.Codex), testkit.Tool(t, testkit.Bubblewrap),
		testkit.Program(t, "node"),
	}
	params := scripts(dir, tools...)
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		err := setUp(env)
		// Only the scripts that name these get them, since the agents are slow to start.
		env.Setenv("GEMINI", testkit.Tool(t, testkit.Gemini))
		env.Setenv("OPENCODE", testkit.Tool(t, testkit.OpenCode))
		env.Setenv("COPILOT", testkit.Tool(t, testkit.Copilot))
		env.Setenv("QWEN", testkit.Tool(t, testkit.Qwen))
		env.Setenv("GOOSE", testkit.Tool(t, testkit.Goose))
		env.Setenv("GO_BIN", filepath.Dir(testkit.Program(t, "go")))
		env.Setenv("GO_MODULES", os.Getenv(modulesVariable))
		return err
	}
	testscript.Run(t, params)
}
