// Package build has the data of a run that plans, builds or verifies commits. Its sub-package plan has the rules.
//
// Its JSON names are stored in run folders and workflow histories: add to them, and never rename or remove one.
package build

// Work is the part of a workflow's state that planning, building and verifying add.
type Work struct {
	Planning Planning  `json:"planning,omitzero"`
	Approval *Approval `json:"approval,omitempty"`
	Stages   []Node    `json:"stages,omitempty"`
	Build    State     `json:"build,omitzero"`
	// Result is the commit on the result's branch.
	Result string `json:"result,omitempty"`
	// Final is the final verification on which a ship or a handoff rests.
	Final Judgement `json:"final,omitzero"`
}
