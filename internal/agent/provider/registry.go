package provider

import (
	"fmt"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

// The adapters.
const (
	Claude      = "claude"
	Codex       = "codex"
	Gemini      = "gemini"
	OpenCode    = "opencode"
	Antigravity = "antigravity"
	Command     = "command"
	// ACP drives any agent of the Agent Client Protocol, and the rest are its presets.
	ACP     = "acp"
	Copilot = "copilot"
	Cursor  = "cursor"
	Qwen    = "qwen"
	Goose   = "goose"
)

// Vendors lists the adapters that are providers without any configuration, in the order of the default roster.
var Vendors = []string{Claude, Codex, Gemini, OpenCode, Antigravity}

// Presets lists the agents of the Agent Client Protocol that need no configuration. They join no roster unasked.
var Presets = []string{Copilot, Cursor, Qwen, Goose}

// Lookup returns the adapter of that name.
func Lookup(name string) (Adapter, bool) {
	adapter, ok := map[string]Adapter{
		Claude: claude{}, Codex: codex{}, Gemini: gemini{}, OpenCode: opencode{},
		Antigravity: antigravity{}, Command: command{},
		ACP: anyAgent, Copilot: copilot, Cursor: cursor, Qwen: qwen, Goose: goose,
	}[name]
	return adapter, ok
}

// Of returns the adapter of one of a run's seats.
func Of(spec *frozen.Spec, seat run.Seat) (Adapter, error) {
	if seat.Runner == run.RunnerNative {
		return command{}, nil
	}
	if adapter, ok := Lookup(spec.Providers[seat.Provider].Adapter); ok {
		return adapter, nil
	}
	return nil, fmt.Errorf("this synod has no adapter for the seat %s", seat.Name)
}
