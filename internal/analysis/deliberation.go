// Package analysis has the data of a review, or of any other run in which agents raise findings and vote on them.
// Its sub-packages have the rules: grouping, settling the votes, looking quotes up, and tracing a finding across runs.
//
// Its JSON names are stored in run folders and workflow histories: add to them, and never rename or remove one.
package analysis

import (
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// Deliberation is the part of a workflow's state that an analysis adds.
type Deliberation struct {
	// Requests are the rounds of votes that the user has asked for, and that have not begun.
	Requests []control.Reverify `json:"requests,omitempty"`
	Analyses []Submission       `json:"analyses,omitempty"`
	Cases    []Case             `json:"cases,omitempty"`
	// Earlier is the file that says what became of the last review's findings.
	Earlier run.Ref `json:"earlier,omitzero"`
	Unseen  Unseen  `json:"unseen,omitzero"`
	Round   int     `json:"round,omitempty"`
	// ProofRequests are the requests for proofs that have not begun, and Proofs counts the attempts that have.
	ProofRequests []control.Reverify `json:"proofRequests,omitempty"`
	Proofs        int                `json:"proofs,omitempty"`
	// Unchanged means that an earlier review has seen all of the change, so nobody analyses it.
	Unchanged bool `json:"unchanged,omitempty"`
	// Converged means that another round of votes would change nothing.
	Converged bool `json:"converged,omitempty"`
	// Voted means that the votes which the run holds by itself are over, whatever has become of it since.
	Voted bool `json:"voted,omitempty"`
	// Reopened is set while a run that was settled does the further work that the user has asked for.
	Reopened *Reopened `json:"reopened,omitempty"`
	// Unfurnished means that the set-up has failed, and is not tried again.
	Unfurnished bool `json:"unfurnished,omitempty"`
	// Synthesis is the call that wrote the report's summary.
	Synthesis *run.CallKey `json:"synthesis,omitempty"`
}

// Reopened is what a settled run goes back to if its further work is cut off.
type Reopened struct {
	Synthesis *run.CallKey `json:"synthesis,omitempty"`
}

// Queue takes a request for votes or for proofs.
func (d *Deliberation) Queue(request control.Reverify) {
	if request.Prove {
		d.ProofRequests = append(d.ProofRequests, request)
	} else {
		d.Requests = append(d.Requests, request)
	}
}

// HasRequests reports whether one of those has not begun.
func (d *Deliberation) HasRequests() bool { return len(d.Requests)+len(d.ProofRequests) > 0 }

// Claims lists everything that the analysers raised.
func (d *Deliberation) Claims() []Claim {
	var claims []Claim
	for _, a := range d.Analyses {
		claims = append(claims, a.Claims...)
	}
	return claims
}

// Unseen sums up the changed files that no seat was given or could read.
type Unseen struct {
	Count int `json:"count"`
	// First holds a few of them, since this goes into the workflow's history.
	First []run.Omission `json:"first"`
}
