package setup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/google/renameio/v2"
	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/mcp"
	"github.com/synod/synod/internal/store"
)

// codexHeader is the line with which `codex mcp add` starts synod's table.
var codexHeader = regexp.MustCompile(`(?m)^\[mcp_servers\.` + serverName + `\]\r?\n`)

type codexEntry struct {
	Variables []string `toml:"env_vars"`
}

func (c Caller) codexConfig() string { return filepath.Join(c.dir(), "config.toml") }

// addToCodex names the variables in env_vars, since codex passes a server hardly any others.
// Its command line cannot set that key, so synod adds the line to the entry that codex has written.
func (c Caller) addToCodex(ctx context.Context, server Server) ([]string, error) {
	names := sortedSet(slices.Concat(server.Variables, c.codexVariables())) // the user may have added some
	args := slices.Concat([]string{"--env", mcp.InstalledVariable + "=1", "--"}, server.Command)
	if err := c.replaceEntry(ctx, args...); err != nil {
		return nil, err
	}
	if err := writeCodexVariables(c.codexConfig(), names); err != nil {
		return nil, fault.New("cannot tell codex which variables to pass on, in %s: %w", c.codexConfig(), err).
			Next("list the names of your API keys in env_vars, under [mcp_servers.%s]", serverName)
	}
	return names, nil
}

// codexVariables are those that synod's entry passes on now.
func (c Caller) codexVariables() []string {
	content, _ := os.ReadFile(c.codexConfig()) // a missing file passes none
	return parseCodexVariables(content)
}

func parseCodexVariables(content []byte) []string {
	var settings struct {
		Servers struct {
			Synod codexEntry `toml:"synod"`
		} `toml:"mcp_servers"`
	}
	if toml.Unmarshal(content, &settings) != nil {
		return nil
	}
	return settings.Servers.Synod.Variables
}

// writeCodexVariables changes no other byte of the file, and keeps its mode and any link that leads to it.
func writeCodexVariables(path string, names []string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	line, err := toml.Marshal(codexEntry{names})
	if err != nil {
		return err
	}
	for _, header := range codexHeader.FindAllIndex(content, -1) { // a string may hold the same text
		edited := slices.Concat(content[:header[1]], line, content[header[1]:])
		if slices.Equal(parseCodexVariables(edited), names) {
			return renameio.WriteFile(path, edited, store.FileMode, renameio.WithExistingPermissions())
		}
	}
	return errors.New("the entry is not in the form that synod knows")
}
