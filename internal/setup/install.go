package setup

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/mcp"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

//go:embed SKILL.md
var skill string

const serverName, skillMark = "synod", "Written by `synod install`"

// Callers are the agents that synod can be installed into.
var Callers = []string{provider.Claude, provider.Codex, provider.Gemini}

// Caller is an agent's CLI. As far as it can, it edits its own settings, so that synod need not know their format.
type Caller struct {
	Name string
	provider.Installation
}

// dir is where the agent keeps its settings.
func (h Caller) dir() string {
	home := h.Shell.Get("HOME")
	switch h.Name {
	case provider.Claude:
		return cmp.Or(h.Shell.Get("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	case provider.Codex:
		return cmp.Or(h.Shell.Get("CODEX_HOME"), filepath.Join(home, ".codex"))
	default:
		return filepath.Join(cmp.Or(h.Shell.Get("GEMINI_CLI_HOME"), home), ".gemini")
	}
}

// SkillFile is where the agent looks for the skill.
func (h Caller) SkillFile() string { return filepath.Join(h.dir(), "skills", serverName, "SKILL.md") }

func (h Caller) mcp(ctx context.Context, verb string, rest ...string) error {
	args := []string{"mcp", verb, "--scope", "user", serverName}
	if h.Name == provider.Codex {
		args = []string{"mcp", verb, serverName}
	}
	said, err := h.Ask(ctx, h.Shell, append(args, rest...)...)
	if errors.Is(err, provider.ErrSilent) {
		return fault.New("`%s %s` was stopped: %w", h.Name, strings.Join(args, " "), err).Next("run it yourself to see what it waits for, and try again")
	} else if err != nil {
		return fault.New("`%s %s` failed: %s (%w)", h.Name, strings.Join(args, " "), text.Clip(text.Line(said), 500), err).Next("mend that, and try again")
	}
	return nil
}

// checkOwnership keeps synod from replacing or removing a file of the user's that has the same name.
func (h Caller) checkOwnership() error {
	for _, file := range []string{h.SkillFile(), h.extensionFile()} {
		content, err := os.ReadFile(file)
		if err == nil && !strings.Contains(string(content), skillMark) {
			return fault.Usage("%s is not synod's", file).Next("move it away, and try again")
		}
	}
	return nil
}

// Install adds the skill and the MCP entry, or replaces them.
// It returns the variables that the agent was told to pass on, which it would otherwise withhold.
func (h Caller) Install(ctx context.Context, server Server) (passed []string, err error) {
	if err := h.checkOwnership(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(filepath.Dir(h.SkillFile())), store.DirMode); err != nil {
		return nil, err
	}
	switch h.Name {
	case provider.Codex:
		passed, err = h.addToCodex(ctx, server)
	case provider.Gemini:
		passed, err = h.addToGemini(ctx, server)
	default:
		err = h.replaceEntry(ctx, slices.Concat([]string{"--"}, server.Command)...)
	}
	if err != nil {
		return nil, err
	}
	return passed, store.Write(h.SkillFile(), []byte(strings.ReplaceAll(skill, "`NAME`", "`"+h.Name+"`")))
}

func (h Caller) replaceEntry(ctx context.Context, args ...string) error {
	_ = h.mcp(ctx, "remove") // an earlier entry, if there is one
	return h.mcp(ctx, "add", args...)
}

// OutdatedInstalls warns of each agent in which synod is installed with an entry that passes no variables on.
func OutdatedInstalls(shell proc.Environment) (findings []Finding) {
	for _, name := range []string{provider.Codex, provider.Gemini} {
		h := Caller{Name: name, Installation: provider.Installation{Shell: shell}}
		content, _ := os.ReadFile(h.SkillFile()) // with no skill, synod is not installed
		if strings.Contains(string(content), skillMark) && !h.passesVariables() {
			findings = append(findings, Fault("mcp in "+name, Warning, mcp.Outdated(name)))
		}
	}
	return findings
}

func (h Caller) passesVariables() bool {
	if h.Name == provider.Codex {
		return len(h.codexVariables()) > 0
	}
	return store.Exists(h.extensionFile())
}

// Uninstall takes both away again. It reports false if they were not there.
func (h Caller) Uninstall(ctx context.Context) (bool, error) {
	if err := h.checkOwnership(); err != nil {
		return false, err
	}
	err := h.mcp(ctx, "remove")
	if errors.Is(err, provider.ErrSilent) {
		return false, err // the skill stays, so that the next try knows there is work left
	}
	if store.Exists(h.extensionFile()) {
		if err := os.RemoveAll(filepath.Dir(h.extensionFile())); err != nil {
			return false, err
		}
	}
	if !store.Exists(h.SkillFile()) {
		return false, nil
	}
	err = errors.Join(err, store.Remove(h.SkillFile()))
	_ = os.Remove(filepath.Dir(h.SkillFile())) // it stays if the user has put more there
	return true, err
}
