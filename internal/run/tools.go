package run

// Commands says which shell commands an agent can run in one call.
type Commands string

// The answers, from the least to the most that an agent can do.
const (
	// CommandsUnknown is for a program whose tools synod does not know, such as a command provider.
	CommandsUnknown Commands = ""
	// CommandsNone leaves an agent its file tools, if it has any.
	CommandsNone Commands = "none"
	// CommandsReadOnly can read files and the history, but cannot build or test.
	CommandsReadOnly Commands = "read-only"
	// CommandsSandboxed go through synod's own tool, which runs them with no network and none of the user's secrets.
	CommandsSandboxed Commands = "sandboxed"
	// CommandsAny is the CLI's own shell, which an executor gets.
	CommandsAny Commands = "any"
)

// ToolUse counts the tool calls of one call. A command that ran is no failure, whatever its exit code,
// unless the CLI's stream does not tell the two apart.
type ToolUse struct {
	Calls  int `json:"calls"`
	Denied int `json:"denied"`
	Failed int `json:"failed"`
}

// Plus adds two counts up.
func (u ToolUse) Plus(other ToolUse) ToolUse {
	return ToolUse{Calls: u.Calls + other.Calls, Denied: u.Denied + other.Denied, Failed: u.Failed + other.Failed}
}

// Blind reports whether the agent tried to use its tools, and none of them worked.
func (u ToolUse) Blind() bool { return u.Calls > 0 && u.Denied+u.Failed >= u.Calls }
