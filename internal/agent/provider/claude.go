package provider

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/run"
)

// claude drives Claude Code.
type claude struct{}

const (
	// claudeAnswerTool is the tool through which the model hands in an answer that has a schema.
	claudeAnswerTool = "StructuredOutput"
	claudeRunTool    = "mcp__" + ToolServerName + "__" + RunTool
	claudeShell      = "Bash"
	claudeFileTools  = "Read,Grep,Glob"
)

func (claude) Capabilities() Capabilities {
	return Capabilities{
		Program: Claude, Tested: "2.1.328",
		ToolsOff: true, Effort: true, KnownTools: true, ReadOnlyShell: true,
	}
}

func (claude) Login() string { return "claude auth login" }

func (claude) Interactive(session string) ([]string, bool) {
	return append([]string{"--setting-sources", "user", "--strict-mcp-config"}, option("--resume", session)...), true
}

func (claude) Inspect(ctx context.Context, installed Installation) Setup {
	return installed.billing(ctx, []string{"ANTHROPIC_API_KEY"}, "auth", "status")
}

func (c claude) Invoke(r Request) (Invocation, error) {
	state := stateDir(r.Shell, "CLAUDE_CONFIG_DIR", ".claude")
	settings, err := c.settings(r, state)
	if err != nil {
		return Invocation{}, err
	}
	servers, err := claudeServers(r)
	if err != nil {
		return Invocation{}, err
	}
	args := []string{
		"-p", "--output-format", "stream-json", "--verbose", "--add-dir", r.Scratch, "--json-schema", string(r.Schema),
		"--include-partial-messages", // or it would print nothing while an answer streams, and seem stalled
	}
	if !r.inherits() {
		args = append(args, "--strict-mcp-config", "--disable-slash-commands")
	}
	if r.Fork {
		args = append(args, "--fork-session")
	}
	return Invocation{
		Argv: slices.Concat(r.Provider.Command, args, servers, claudeRights(r), settings.args,
			option("--model", r.Seat.Model), option("--effort", r.Seat.Effort), option("--resume", r.Session), r.Provider.Args),
		Env: []string{
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or an @path in a diff would inline that file
			"CLAUDE_CODE_MAX_RETRIES=2",         // the workflow waits out a longer outage
		},
		State:     []string{state, filepath.Join(r.Shell.Get("HOME"), ".claude.json")},
		Guarded:   below(state, "settings.json", "CLAUDE.md", "hooks", "plugins", "skills", "agents", "commands"),
		Ephemeral: settings.files,
	}, ensure(state)
}

// claudeRights are the options that give the call's role its tools.
// Unless Bash is allowed by name, it runs only what Claude Code knows to be read-only, such as git log.
func claudeRights(r Request) []string {
	tools := claudeFileTools + "," + claudeShell
	mode := "dontAsk"
	allowed := ""
	access := r.Key.Kind.Access()
	switch {
	case access == run.AccessNone:
		tools = ""
	case access == run.AccessWrite && r.Grant == run.GrantFull:
		tools, mode, allowed = tools+",Edit,Write", "acceptEdits", claudeShell
	case access == run.AccessWrite && len(r.ToolServer) > 0:
		tools, mode, allowed = claudeFileTools+",Edit,Write", "acceptEdits", claudeRunTool
	case access == run.AccessWrite && r.Grant == run.GrantEdit:
		tools, mode = tools+",Edit,Write", "acceptEdits"
	case len(r.ToolServer) > 0:
		tools, allowed = claudeFileTools, claudeRunTool
	}
	if r.inherits() {
		tools += ",Skill"
	}
	return slices.Concat([]string{"--tools", tools}, option("--allowedTools", allowed), option("--permission-mode", mode))
}

// claudeServers is the option that starts synod's tool server, if the call has one.
func claudeServers(r Request) ([]string, error) {
	if len(r.ToolServer) == 0 {
		return nil, nil
	}
	type server struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
		// AlwaysLoad shows the model the tool at once, instead of having it search.
		AlwaysLoad bool `json:"alwaysLoad"`
	}
	config, err := json.Marshal(struct {
		Servers map[string]server `json:"mcpServers"`
	}{map[string]server{ToolServerName: {r.ToolServer[0], r.ToolServer[1:], true}}})
	return []string{"--mcp-config", string(config)}, err
}
