// Package pool has the data of a run that a pool of machines carries out.
// Its sub-package hosting is one machine's part.
//
// Its JSON names are stored in run folders and workflow histories: add to them, and never rename or remove one.
package pool

import (
	"time"

	"github.com/synod/synod/internal/run"
)

// Spec is what a run needs in order to be carried out on other machines.
type Spec struct {
	Name string `json:"name"`
	// Timeout is how long a host may stay silent before another takes the run.
	Timeout time.Duration `json:"timeout"`
	CodeBundle
}

// CodeBundle says how a host gets the code: from the run's bundle, on top of what Remote has if that is set.
type CodeBundle struct {
	// Origin tells the repositories of different machines apart.
	Origin  string   `json:"origin"`
	Commits []string `json:"commits"`
	Remote  string   `json:"remote,omitempty"`
	// Roots are the oldest commits, by which another clone of the project is known. In a Shallow clone they have parents.
	Roots   []string `json:"roots,omitempty"`
	Shallow bool     `json:"shallow,omitempty"`
}

// Placement names the host that has claimed a run.
type Placement struct {
	Host  string `json:"host"`
	Queue string `json:"queue"`
	// Before lists the hosts that have had it.
	Before  []string        `json:"before,omitempty"`
	Sandbox run.SandboxKind `json:"sandbox,omitempty"`
}

// Same reports whether two placements come from the same claim.
func (p Placement) Same(other Placement) bool {
	return p.Queue == other.Queue && len(p.Before) == len(other.Before)
}

// ClaimRequest asks a pool for a run's host.
type ClaimRequest struct {
	Run string `json:"run"`
	// Lost is the placement that has stopped working, if any.
	Lost *Placement `json:"lost,omitempty"`
	// Closing means that the run will call nobody, so that any host will do.
	Closing bool `json:"closing,omitempty"`
}

// HostSpec is the part of a run's frozen spec that differs from host to host.
type HostSpec struct {
	Repository run.Repository          `json:"repository"`
	Providers  map[string]run.Provider `json:"providers"`
	Sandbox    run.SandboxConfig       `json:"confinement"`
	UserConfig string                  `json:"userConfig"`
	MaxCalls   int                     `json:"maxCalls"`
}
