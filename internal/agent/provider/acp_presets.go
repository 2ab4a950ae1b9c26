package provider

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/synod/synod/internal/agent/acp"
	"github.com/synod/synod/internal/run"
)

var (
	copilot = acpAgent{
		name: Copilot, login: "copilot login", prepare: prepareCopilot, errorText: regexp.MustCompile(`^Error: `),
		can: Capabilities{Program: Copilot, Tested: "1.0.102", ToolsOff: true, Effort: true, KnownTools: true},
	}
	// cursor is built from its documentation only, and has never been run.
	// Some of its versions ignore a client's MCP servers, so its prompts promise no tool.
	cursor = acpAgent{
		name: Cursor, login: "cursor-agent login", prepare: prepareCursor, errorText: regexp.MustCompile(`^\s*Error: `),
		can: Capabilities{Program: "cursor-agent", ToolsOff: true},
	}
	qwen = acpAgent{
		name: Qwen, login: Qwen, prepare: prepareQwen,
		can: Capabilities{Program: Qwen, Tested: "0.24.4", ToolsOff: true, Effort: true, KnownTools: true},
	}
	goose = acpAgent{
		name: Goose, login: "goose configure", prepare: prepareGoose,
		errorText: regexp.MustCompile(`^(Ran into this error|Network error): `),
		can:       Capabilities{Program: Goose, Tested: "1.50.0", ToolsOff: true, Effort: true, KnownTools: true},
	}
)

// prepareCopilot names no folder, since --add-dir would trust the repository's skills and agents.
// Copilot asks for each path instead.
func prepareCopilot(r Request, call *acpCall) {
	rights := call.plan.Rights
	call.args = slices.Concat([]string{"--acp", "--no-auto-update", "--no-ask-user", "--disable-builtin-mcps"},
		option("--model", r.Seat.Model), option("--reasoning-effort", r.Seat.Effort))
	call.plan.ModelPassed, call.plan.Effort = true, ""
	call.env = []string{"COPILOT_ALLOW_ALL=false"}
	state := stateDir(r.Shell, "COPILOT_HOME", ".copilot")
	call.state = []string{state}
	call.guarded = below(state, "settings.json", "mcp-config.json", "lsp-config.json", "permissions-config.json",
		"copilot-instructions.md", "hooks", "installed-plugins", "extensions", "agents", "skills")
	if rights.All {
		return
	}
	// It runs a command that it takes for harmless without asking, so its shell must be gone.
	tools := []string{"none"}
	if len(rights.Read) > 0 {
		tools = []string{"view", "grep", "glob"}
	}
	if len(rights.Write) > 0 {
		tools = append(tools, "create", "edit", "apply_patch")
	}
	if server := call.plan.ToolServer; server != nil { // it takes no stdio server through the protocol
		call.args = append(call.args, "--additional-mcp-config", copilotServers(*server))
		tools = append(tools, ToolServerName+"-"+RunTool)
		call.plan.ToolServer = nil
	}
	call.args = slices.Concat(call.args, []string{"--available-tools"}, tools)
}

func copilotServers(server acp.Server) string {
	type entry struct {
		Type    string   `json:"type"`
		Command string   `json:"command"`
		Args    []string `json:"args"`
		Tools   []string `json:"tools"`
		Timeout int64    `json:"timeout"`
	}
	own := entry{"local", server.Command[0], server.Command[1:], []string{RunTool}, toolServerTimeout.Milliseconds()}
	config, _ := json.Marshal(struct { // strings and a number always encode
		Servers map[string]entry `json:"mcpServers"`
	}{map[string]entry{server.Name: own}})
	return string(config)
}

// prepareCursor holds a reader to the ask mode, since Cursor edits files without asking.
func prepareCursor(r Request, call *acpCall) {
	call.args = slices.Concat([]string{"--trust"}, option("--model", r.Seat.Model), []string{"acp"})
	call.plan.ModelPassed = true
	if len(call.plan.Rights.Write) == 0 {
		call.plan.ReadOnlyMode = "ask"
	}
	state := stateDir(r.Shell, "CURSOR_CONFIG_DIR", ".cursor")
	call.state = []string{state, filepath.Join(stateDir(r.Shell, "XDG_CONFIG_HOME", ".config"), Cursor)}
	call.guarded = below(state, "hooks.json", "hooks", "mcp.json", "permissions.json",
		"extensions", "plugins", "rules", "skills")
}

// The tools of Qwen Code, by what they do. It has no list of allowed tools that holds in its safe mode.
var (
	// Without tool_search it offers all its tools at once, synod's among them.
	// The rest wait for a person, or outlive the turn.
	qwenNever = []string{
		"tool_search", "tool_call", "ask_user_question", "enter_plan_mode", "exit_plan_mode",
		"enter_worktree", "exit_worktree", "cron_create", "cron_delete", "cron_list", "loop_wakeup",
		"get_goal", "update_goal", "record_artifact", "report_findings",
	}
	qwenShell = []string{
		"run_shell_command", "monitor", "web_fetch", "agent", "list_agents", "send_message", "task_stop",
	}
	qwenEdit = []string{"edit", "write_file", "notebook_edit"}
	qwenRead = []string{"read_file", "grep_search", "glob", "zoom_image", "read_mcp_resource", "skill"}
)

func prepareQwen(r Request, call *acpCall) {
	rights, excluded := call.plan.Rights, slices.Clone(qwenNever)
	if !rights.All {
		excluded = append(excluded, qwenShell...)
	}
	if len(rights.Write) == 0 {
		excluded = append(excluded, qwenEdit...)
	}
	if len(rights.Read) == 0 {
		excluded = append(excluded, qwenRead...)
	}
	// In its default mode a second model would judge each tool call.
	call.args = slices.Concat([]string{"--acp", "--approval-mode", "default"}, option("--model", r.Seat.Model))
	if !r.Provider.Inherit {
		call.args = append(call.args, "--safe-mode")
	}
	call.args = slices.Concat(call.args, []string{"--exclude-tools"}, excluded)
	call.plan.ModelPassed = true
	call.env = []string{"QWEN_CODE_NO_RELAUNCH=true"}
	state := stateDir(r.Shell, "QWEN_HOME", ".qwen")
	call.state = []string{state}
	call.guarded = below(state, "settings.json", ".env", "QWEN.md",
		"extensions", "skills", "agents", "commands", "trustedFolders.json")
}

// prepareGoose has the bridge read files, for which Goose has only its shell.
func prepareGoose(r Request, call *acpCall) {
	mode := "approve"
	if r.Key.Kind.Access() == run.AccessNone {
		mode = "chat"
	}
	call.args = []string{"acp", "--with-builtin", "developer"}
	// To name a session it would spend a request.
	call.env = []string{"GOOSE_MODE=" + mode, "GOOSE_DISABLE_SESSION_NAMING=true"}
	if r.Seat.Model != "" {
		call.env = append(call.env, "GOOSE_MODEL="+r.Seat.Model)
	}
	call.plan.ModelPassed, call.plan.ServeFiles = true, true
	config := filepath.Join(stateDir(r.Shell, "XDG_CONFIG_HOME", ".config"), Goose)
	call.state = []string{
		config,
		filepath.Join(stateDir(r.Shell, "XDG_DATA_HOME", ".local/share"), Goose),
		filepath.Join(stateDir(r.Shell, "XDG_STATE_HOME", ".local/state"), Goose),
	}
	call.guarded = below(config, "config.yaml", "permission.yaml", ".goosehints",
		"recipes", "skills", "custom_providers")
}
