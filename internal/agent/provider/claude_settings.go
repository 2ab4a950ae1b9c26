package provider

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// claudeSettings are those of Claude Code's settings that synod sets for a call.
type claudeSettings struct {
	DisableAllHooks bool              `json:"disableAllHooks,omitempty"`
	Permissions     claudePermissions `json:"permissions"`
	// Claude Code's own sandbox cannot always start inside synod's, and would close loopback and the caches.
	Sandbox *claudeSandbox `json:"sandbox,omitempty"`
}

type claudeSandbox struct {
	Enabled bool `json:"enabled"`
}

type claudePermissions struct {
	Allow []string `json:"allow,omitempty"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

// settingsOptions are command-line options, and the files that were written for them.
type settingsOptions struct{ args, files []string }

var (
	// wholeTool matches a rule for every use of a tool that a role needs. Read(./.env) is no such rule.
	wholeTool = regexp.MustCompile(`^(\*|Read|Grep|Glob|Edit|Write|Bash|mcp__\*|mcp__` + ToolServerName +
		`(__.*)?)(\((\./)?:?\**\))?$`)
	shellRule = regexp.MustCompile(`^` + claudeShell + `\b`)
	globChars = regexp.MustCompile(`[][*?\\()]`)
)

// settings loads the user's settings, and never the repository's. Claude Code adds up the permission rules of all its
// sources, so where one of the user's would change a role's tools, it gets a copy of the settings without that rule.
func (c claude) settings(r Request, state string) (settingsOptions, error) {
	ours := claudeSettings{DisableAllHooks: !r.inherits()}
	if r.Confined {
		ours.Sandbox = &claudeSandbox{}
	}
	for _, dir := range r.libraryDirs() {
		ours.Permissions.Allow = append(ours.Permissions.Allow, "Read(/"+globChars.ReplaceAllString(dir, `\$0`)+"/**)")
	}
	// Claude Code ignores a settings file that it cannot read, so synod does too.
	saved, _ := os.ReadFile(filepath.Join(state, "settings.json"))
	userFile := bytes.TrimPrefix(saved, []byte("\ufeff"))
	user, _ := decodeEvent[claudeSettings](userFile)
	if r.inherits() || !user.Permissions.change(r.Commands(c.Capabilities())) {
		encoded, err := json.Marshal(ours)
		return settingsOptions{args: []string{"--setting-sources", "user", "--settings", string(encoded)}}, err
	}
	ours.Permissions.Ask = slices.DeleteFunc(user.Permissions.Ask, wholeTool.MatchString)
	ours.Permissions.Deny = slices.DeleteFunc(user.Permissions.Deny, wholeTool.MatchString)
	path := filepath.Join(r.Folder, "settings.json")
	options := settingsOptions{args: []string{"--setting-sources", "", "--settings", path}, files: []string{path}}
	if memory := filepath.Join(state, "CLAUDE.md"); store.Exists(memory) { // it is loaded only with the user's settings
		options.args = append(options.args, "--append-system-prompt-file", memory)
	}
	return options, ours.writeOver(userFile, path)
}

// change reports whether the rules would take a tool away, or let a shell that should only read do more.
func (p claudePermissions) change(commands run.Commands) bool {
	if commands == run.CommandsReadOnly && slices.ContainsFunc(p.Allow, shellRule.MatchString) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(p.Ask, p.Deny), wholeTool.MatchString)
}

// writeOver stores the user's settings with these in their place. The rest, such as the login and the model, stays.
func (s claudeSettings) writeOver(userFile []byte, path string) error {
	encoded, err := json.Marshal(s)
	if err != nil {
		return err
	}
	merged, _ := decodeEvent[map[string]json.RawMessage](userFile)
	ours, _ := decodeEvent[map[string]json.RawMessage](encoded)
	maps.Copy(merged, ours)
	return store.WriteJSON(path, merged)
}
