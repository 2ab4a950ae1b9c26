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

const (
	serverName = "synod"
	// skillMark tells the files that synod wrote from the user's own.
	skillMark = "Written by `synod install`"
)

// Callers are the agents that synod can be installed into.
var Callers = []string{provider.Claude, provider.Codex, provider.Gemini}

// Caller is an agent's CLI. As far as it can, it edits its own settings, so that synod need not know their format.
type Caller struct {
	Name string
	provider.Installation
}

// dir is where the agent keeps its settings.
func (c Caller) dir() string {
	home := c.Shell.Get("HOME")
	switch c.Name {
	case provider.Claude:
		return cmp.Or(c.Shell.Get("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	case provider.Codex:
		return cmp.Or(c.Shell.Get("CODEX_HOME"), filepath.Join(home, ".codex"))
	default:
		return filepath.Join(cmp.Or(c.Shell.Get("GEMINI_CLI_HOME"), home), ".gemini")
	}
}

// SkillFile is where the agent looks for the skill.
func (c Caller) SkillFile() string { return filepath.Join(c.dir(), "skills", serverName, "SKILL.md") }

func (c Caller) mcp(ctx context.Context, verb string, rest ...string) error {
	args := []string{"mcp", verb, "--scope", "user", serverName}
	if c.Name == provider.Codex {
		args = []string{"mcp", verb, serverName}
	}
	said, err := c.Ask(ctx, c.Shell, append(args, rest...)...)
	command := c.Name + " " + strings.Join(args, " ")
	if errors.Is(err, provider.ErrSilent) {
		return fault.New("`%s` was stopped: %w", command, err).
			Next("run it yourself to see what it waits for, and try again")
	}
	if err != nil {
		return fault.New("`%s` failed: %s (%w)", command, text.Clip(text.Line(said), 500), err).
			Next("fix that, and try again")
	}
	return nil
}

// checkOwnership keeps synod from replacing or removing a file of the user's that has the same name.
func (c Caller) checkOwnership() error {
	for _, file := range []string{c.SkillFile(), c.extensionFile()} {
		content, err := os.ReadFile(file)
		if err == nil && !strings.Contains(string(content), skillMark) {
			return fault.Usage("%s is not synod's", file).Next("move it away, and try again")
		}
	}
	return nil
}

// Install adds the skill and the MCP entry, or replaces them.
// It returns the variables that the agent was told to pass on, which it would otherwise withhold.
func (c Caller) Install(ctx context.Context, server Server) (passed []string, err error) {
	if err := c.checkOwnership(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(filepath.Dir(c.SkillFile())), store.DirMode); err != nil {
		return nil, err
	}
	switch c.Name {
	case provider.Codex:
		passed, err = c.addToCodex(ctx, server)
	case provider.Gemini:
		passed, err = c.addToGemini(ctx, server)
	default:
		err = c.replaceEntry(ctx, slices.Concat([]string{"--"}, server.Command)...)
	}
	if err != nil {
		return nil, err
	}
	return passed, store.Write(c.SkillFile(), []byte(strings.ReplaceAll(skill, "`NAME`", "`"+c.Name+"`")))
}

func (c Caller) replaceEntry(ctx context.Context, args ...string) error {
	_ = c.mcp(ctx, "remove") // an earlier entry, if there is one
	return c.mcp(ctx, "add", args...)
}

// OutdatedInstalls warns of each agent in which synod is installed with an entry that passes no variables on.
func OutdatedInstalls(shell proc.Environment) (findings []Finding) {
	for _, name := range []string{provider.Codex, provider.Gemini} {
		c := Caller{Name: name, Installation: provider.Installation{Shell: shell}}
		content, _ := os.ReadFile(c.SkillFile()) // with no skill, synod is not installed
		if strings.Contains(string(content), skillMark) && !c.passesVariables() {
			findings = append(findings, Fault("mcp in "+name, Warning, mcp.Outdated(name)))
		}
	}
	return findings
}

func (c Caller) passesVariables() bool {
	if c.Name == provider.Codex {
		return len(c.codexVariables()) > 0
	}
	return store.Exists(c.extensionFile())
}

// Uninstall takes both away again. It reports false if they were not there.
func (c Caller) Uninstall(ctx context.Context) (bool, error) {
	if err := c.checkOwnership(); err != nil {
		return false, err
	}
	err := c.mcp(ctx, "remove")
	if errors.Is(err, provider.ErrSilent) {
		return false, err // the skill stays, so that the next try knows there is work left
	}
	if store.Exists(c.extensionFile()) {
		if err := os.RemoveAll(filepath.Dir(c.extensionFile())); err != nil {
			return false, err
		}
	}
	if !store.Exists(c.SkillFile()) {
		return false, nil
	}
	err = errors.Join(err, store.Remove(c.SkillFile()))
	_ = os.Remove(filepath.Dir(c.SkillFile())) // it stays if the user has put more there
	return true, err
}
