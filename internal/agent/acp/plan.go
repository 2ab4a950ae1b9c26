// Package acp is synod's client for the Agent Client Protocol.
//
// The protocol is a dialogue over pipes, and a call must outlive the daemon. So the client is a process of its own,
// the bridge: the supervisor starts it like any CLI, and it starts the agent, holds one turn and prints events.
package acp

// BridgeCommand is the hidden command that runs the bridge.
// It takes the plan's file and the agent's command line.
const BridgeCommand = "__acp"

// Plan is what the bridge is to do. The prompt comes on stdin.
type Plan struct {
	// Dir is the session's working directory.
	Dir string `json:"dir"`
	// Session is the conversation to continue; empty starts one.
	Session string `json:"session,omitempty"`
	Model   string `json:"model,omitempty"`
	// ModelPassed means that the agent was started with the model, so that it need not offer a choice.
	ModelPassed bool   `json:"modelPassed,omitempty"`
	Effort      string `json:"effort,omitempty"`
	// ReadOnlyMode is a mode of the agent's own to switch to, which is then trusted to hold its shell back.
	ReadOnlyMode string `json:"readOnlyMode,omitempty"`
	Rights       Rights `json:"rights"`
	// ToolServer is passed to the agent as an MCP server.
	ToolServer *Server `json:"toolServer,omitempty"`
	// ServeFiles makes the bridge read files for an agent that has no tool of its own for that.
	ServeFiles bool `json:"serveFiles,omitempty"`
}

// Server is an MCP server on stdio.
type Server struct {
	Name    string   `json:"name"`
	Command []string `json:"command"`
}

// Rights are what the bridge allows when the agent asks. The zero value allows nothing.
type Rights struct {
	// Read and Write are the folders in which files may be read, and changed.
	Read  []string `json:"read,omitempty"`
	Write []string `json:"write,omitempty"`
	// Tool is the one MCP tool that may be used.
	Tool Tool `json:"tool,omitzero"`
	// All allows every tool, the agent's own shell among them.
	All bool `json:"all,omitempty"`
}

// Tool names a tool of an MCP server.
type Tool struct {
	Server string `json:"server"`
	Name   string `json:"name"`
}
