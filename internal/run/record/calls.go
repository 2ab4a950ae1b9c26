package record

import (
	"slices"
	"time"

	"github.com/synod/synod/internal/run"
)

// ActiveCall is a call that has not ended.
type ActiveCall struct {
	run.CallKey
	StartedAt time.Time `json:"startedAt"`
	// Native means that it is the calling agent's to answer.
	Native bool `json:"native,omitempty"`
}

// Dispatch is a call that has ended.
type Dispatch struct {
	run.CallKey
	Provider   string           `json:"provider,omitempty"`
	Model      string           `json:"model"`
	Status     run.CallStatus   `json:"status"`
	Error      *DispatchError   `json:"error"`
	Violations run.List[string] `json:"violations"`
	// Unaudited marks an answer of the caller's, which gets no write check.
	Unaudited bool `json:"unaudited,omitempty"`
	// Patch is the file in the run's folder that holds a violation's changes.
	Patch string `json:"patch,omitempty"`
	// Changed lists what a writer changed within its rights. Untracked lists new files that were not kept.
	Changed   []string   `json:"changed,omitempty"`
	Untracked []string   `json:"untracked,omitempty"`
	Usage     *run.Usage `json:"usage"`
	StartedAt time.Time  `json:"startedAt"`
	EndedAt   time.Time  `json:"endedAt"`
	// LeftOut lists a writer's new files that were not committed, being outside its stage's paths and not declared.
	LeftOut []string `json:"leftOut,omitempty"`
	// Restored lists an executor's changes to frozen acceptance tests, which were undone.
	Restored []string `json:"restored,omitempty"`
	// Tools is nil if the counts are unknown. ToolProblem is the error of the first tool call that did not work.
	Tools       *run.ToolUse `json:"tools,omitempty"`
	ToolProblem string       `json:"toolProblem,omitempty"`
	Commands    run.Commands `json:"commands,omitempty"`
	// Blind marks an answer that the run had to take although none of the agent's tools worked.
	Blind bool `json:"blind,omitempty"`
}

// DispatchError says why a call gave no usable answer.
type DispatchError struct {
	Code    run.ErrorCode `json:"code"`
	Message string        `json:"message"`
}

// Archive is a stretch of a long run's past, moved out of the workflow's state.
type Archive struct {
	Dispatches []Dispatch    `json:"dispatches"`
	Receipts   []run.Receipt `json:"receipts"`
}

// Spending sums the usage of the named seats' calls, or of all.
func (r *Record) Spending(seats ...string) run.Spending {
	var total run.Spending
	for _, d := range r.Dispatches {
		if len(seats) == 0 || slices.Contains(seats, d.Worker) {
			total.Add(d.Usage)
		}
	}
	return total
}

// ToolUse sums the tool calls of the named seats, or of all. It is nil if no call has counted them.
func (r *Record) ToolUse(seats ...string) *run.ToolUse {
	var total *run.ToolUse
	for _, d := range r.Dispatches {
		if d.Tools == nil || len(seats) > 0 && !slices.Contains(seats, d.Worker) {
			continue
		}
		if total == nil {
			total = &run.ToolUse{}
		}
		*total = total.Plus(*d.Tools)
	}
	return total
}

// HasBlindAnswer reports whether the result rests on an agent none of whose tools worked.
func (r *Record) HasBlindAnswer() bool {
	return slices.ContainsFunc(r.Dispatches, func(d Dispatch) bool { return d.Blind })
}
