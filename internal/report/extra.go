package report

import (
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/workspace"
)

// extendedRecord is a record with the keys that some commands add to it under --json.
type extendedRecord struct {
	record.Record
	Apply    ApplyOutcome `json:"apply,omitzero" jsonschema:"Only 'synod apply --json' adds this."`
	Checkout string       `json:"checkout,omitzero" jsonschema:"Only 'synod open --json' adds this."`
	UI       string       `json:"ui,omitzero" jsonschema:"Only 'synod ui --json' adds this."`
	Logs     []LogLine    `json:"logs,omitzero" jsonschema:"Only 'synod logs --json' adds this."`
	Diff     DiffOutcome  `json:"diff,omitzero" jsonschema:"Only 'synod diff --json' adds this."`
	Filter   Filtered     `json:"filter,omitzero" jsonschema:"Only 'synod report --json' with a filter adds this."`

	Commands []record.ActiveCommand `json:"activeCommands,omitzero" jsonschema:"Only 'synod status --json' adds this."`
}

// ApplyOutcome is what `synod apply` did to the working tree at Root.
type ApplyOutcome struct {
	Root string `json:"root"`
	workspace.Applied
	// Findings are those whose tests and fixes were asked for.
	Findings []string `json:"findings,omitempty"`
}

// DiffOutcome is the change that `synod diff` shows.
type DiffOutcome struct {
	Base   string `json:"base"`
	Commit string `json:"commit"`
	Patch  string `json:"patch"`
}

// LogLine is a line that `synod logs` shows of one call.
type LogLine struct {
	run.CallKey
	Text string `json:"text"`
}
