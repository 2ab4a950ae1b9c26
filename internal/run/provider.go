package run

import (
	"time"
)

// Provider says how to start one vendor's agent.
type Provider struct {
	Adapter string   `json:"adapter"`
	Command []string `json:"command"`
	Args    []string `json:"args,omitempty"`
	// Unset names variables that would change who pays.
	Unset []string `json:"unset,omitempty"`
	// Inherit lets it use the user's hooks, skills and MCP servers.
	Inherit bool `json:"inherit,omitempty"`
	// Prices are those of its models that the catalogue knows.
	Prices map[string]Price `json:"prices,omitempty"`
	// MaxCalls caps its calls at once on one machine.
	MaxCalls int `json:"maxCalls,omitempty"`
	// State, Guarded and DirFlag describe an agent of the Agent Client Protocol, as in the config.
	State   []string `json:"state,omitempty"`
	Guarded []string `json:"guarded,omitempty"`
	DirFlag string   `json:"dirFlag,omitempty"`
}

// Limits bound one call: in all, and between two signs of life.
type Limits struct {
	Timeout time.Duration `json:"timeout"`
	Stall   time.Duration `json:"stall"`
}

// Grant is how much a writer may do.
type Grant string

// The grants.
const (
	GrantRead Grant = "read"
	GrantEdit Grant = "edit"
	GrantFull Grant = "full"
)
