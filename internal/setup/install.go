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

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/provider"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

//go:embed SKILL.md
var skill string

const serverName, skillMark = "synod", "Written by `synod install`"

// Hosts are the agents that synod can be installed into.
var Hosts = []string{provider.Claude, provider.Codex, provider.Gemini}

// Host is an agent's CLI. It edits its own settings, so that synod need not know their format.
type Host struct {
	Name string
	provider.Installation
}

// SkillFile is where the agent looks for the skill.
func (h Host) SkillFile() string {
	dir := filepath.Join(h.Shell.Get("HOME"), "."+h.Name)
	switch h.Name {
	case provider.Claude:
		dir = cmp.Or(h.Shell.Get("CLAUDE_CONFIG_DIR"), dir)
	case provider.Codex:
		dir = cmp.Or(h.Shell.Get("CODEX_HOME"), dir)
	}
	return filepath.Join(dir, "skills", serverName, "SKILL.md")
}

func (h Host) mcp(ctx context.Context, verb string, rest ...string) error {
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

func (h Host) checkSkill() error {
	if own, err := os.ReadFile(h.SkillFile()); err == nil && !strings.Contains(string(own), skillMark) {
		return fault.Usage("%s is not synod's", h.SkillFile()).Next("move it away, and try again")
	}
	return nil
}

// Install adds the skill, and an MCP entry that starts executable.
func (h Host) Install(ctx context.Context, executable string) error {
	if err := h.checkSkill(); err != nil {
		return err
	}
	// An agent passes only a few variables on to a server.
	command := []string{executable, "mcp"}
	if home := h.Shell.Only(store.HomeVariable); len(home) > 0 {
		command = slices.Concat([]string{"env"}, home, command)
	}
	if h.Name != provider.Gemini {
		command = slices.Insert(command, 0, "--")
	}
	if err := os.MkdirAll(filepath.Dir(filepath.Dir(h.SkillFile())), store.DirMode); err != nil {
		return err
	}
	_ = h.mcp(ctx, "remove") // an earlier entry, if there is one
	if err := h.mcp(ctx, "add", command...); err != nil {
		return err
	}
	return store.Write(h.SkillFile(), []byte(strings.ReplaceAll(skill, "`NAME`", "`"+h.Name+"`")))
}

// Uninstall takes both away again. It reports false if they were not there.
func (h Host) Uninstall(ctx context.Context) (bool, error) {
	if err := h.checkSkill(); err != nil {
		return false, err
	}
	err := h.mcp(ctx, "remove")
	if errors.Is(err, provider.ErrSilent) {
		return false, err // the skill stays, so that the next try knows there is work left
	} else if !store.Exists(h.SkillFile()) {
		return false, nil
	}
	err = errors.Join(err, store.Remove(h.SkillFile()))
	_ = os.Remove(filepath.Dir(h.SkillFile())) // it stays if the user has put more there
	return true, err
}
