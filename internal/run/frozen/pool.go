package frozen

import (
	"slices"

	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/run"
)

// UseHost makes the spec that of a host.
func (s *Spec) UseHost(h pool.HostSpec) {
	s.origin = new(s.Repository)
	s.Repository, s.Providers, s.Sandbox, s.UserConfig, s.MaxCalls = h.Repository, h.Providers, h.Sandbox, h.UserConfig, h.MaxCalls
}

// Origin is the repository in which the run was started.
func (s *Spec) Origin() run.Repository {
	if s.origin != nil {
		return *s.origin
	}
	return s.Repository
}

// Commits lists all from which the run starts.
func (s *Spec) Commits() []string {
	commits := []string{s.Snapshot.Commit, s.Base()}
	if s.Build != nil {
		commits = append(commits, s.Build.Start.Base, s.Build.Start.Commit)
		for _, node := range s.Build.Start.Stages {
			commits = append(commits, node.Base, node.Commit)
		}
	}
	slices.Sort(commits)
	return slices.DeleteFunc(slices.Compact(commits), func(commit string) bool { return commit == "" })
}
