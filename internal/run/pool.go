package run

import (
	"slices"
	"time"
)

// Pool is what a run needs in order to be carried out on other machines.
type Pool struct {
	Name string `json:"name"`
	// Timeout is how long a host may stay silent before another takes the run.
	Timeout time.Duration `json:"timeout"`
	Cargo
}

// Cargo says how a host gets the code: from the run's bundle, on top of what Remote has if that is set.
type Cargo struct {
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
	Before  []string  `json:"before,omitempty"`
	Sandbox Mechanism `json:"sandbox,omitempty"`
}

// ClaimOrder asks a pool for a run's host.
type ClaimOrder struct {
	Run string `json:"run"`
	// Lost is the placement that has stopped working, if any.
	Lost *Placement `json:"lost,omitempty"`
	// Closing means that the run will call nobody, so that any host will do.
	Closing bool `json:"closing,omitempty"`
}

// Same reports whether two are one stay on one host.
func (p Placement) Same(other Placement) bool {
	return p.Queue == other.Queue && len(p.Before) == len(other.Before)
}

// Hosting is the part of a Spec that each host of a pool has its own of.
type Hosting struct {
	Repository  Repository          `json:"repository"`
	Providers   map[string]Provider `json:"providers"`
	Confinement Confinement         `json:"confinement"`
	UserConfig  string              `json:"userConfig"`
	MaxCalls    int                 `json:"maxCalls"`
}

// On makes the spec that of a host.
func (s *Spec) On(h Hosting) {
	s.origin = new(s.Repository)
	s.Repository, s.Providers, s.Confinement, s.UserConfig, s.MaxCalls = h.Repository, h.Providers, h.Confinement, h.UserConfig, h.MaxCalls
}

// Origin is the repository in which the run was started.
func (s *Spec) Origin() Repository {
	if s.origin != nil {
		return *s.origin
	}
	return s.Repository
}

// Commits lists all from which the run starts.
func (s *Spec) Commits() []string {
	commits := []string{s.Snapshot.Commit, s.Base()}
	if s.Works != nil {
		commits = append(commits, s.Works.Start.Base, s.Works.Start.Commit)
		for _, node := range s.Works.Start.Stages {
			commits = append(commits, node.Base, node.Commit)
		}
	}
	slices.Sort(commits)
	return slices.DeleteFunc(slices.Compact(commits), func(commit string) bool { return commit == "" })
}
