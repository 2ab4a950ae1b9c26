package record

import (
	"time"
)

// CommandKind says why synod runs a command itself.
type CommandKind string

// The kinds of command.
const (
	SetupCommand CommandKind = "set-up"
	CheckCommand CommandKind = "check"
	ReproCommand CommandKind = "reproduction"
)

// ActiveCommand is a command of synod's own that has not ended.
type ActiveCommand struct {
	Kind CommandKind `json:"kind"`
	// Name is that of a check in the config.
	Name    string `json:"name,omitempty"`
	Stage   string `json:"stage,omitempty"`
	Command string `json:"command"`
	// Queued means that it has no process yet, as when it waits for another check of the repository.
	Queued    bool      `json:"queued,omitempty"`
	StartedAt time.Time `json:"startedAt"`
}

// Label names the command for a person: "check test on api".
func (c ActiveCommand) Label() string {
	label := string(c.Kind)
	if c.Name != "" {
		label += " " + c.Name
	}
	if c.Stage != "" {
		label += " on " + c.Stage
	}
	if c.Queued {
		label += " (queued)"
	}
	return label
}
