package frozen

import (
	"slices"

	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/run"
)

// UseHost replaces the machine-specific parts of the spec with those of a pool's host.
func (s *Spec) UseHost(h pool.HostSpec) {
	s.origin = new(s.Repository)
	s.Repository = h.Repository
	s.Providers = h.Providers
	s.Sandbox = h.Sandbox
	s.UserConfig = h.UserConfig
	s.MaxCalls = h.MaxCalls
}

// Origin is the repository in which the run was started.
func (s *Spec) Origin() run.Repository {
	if s.origin != nil {
		return *s.origin
	}
	return s.Repository
}

// Commits lists the commits from which the run starts, sorted and each once.
func (s *Spec) Commits() []string {
	commits := []string{s.Snapshot.Commit, s.Base()}
	if s.Change != nil && s.Change.Since != nil {
		commits = append(commits, s.Change.Since.Commit)
	}
	if s.Build != nil {
		commits = append(commits, s.Build.Start.Base, s.Build.Start.Commit)
		for _, node := range s.Build.Start.Stages {
			commits = append(commits, node.Base, node.Commit)
		}
		for _, earlier := range s.Build.Earlier {
			commits = append(commits, earlier.Record.Base, earlier.Record.Commit)
		}
	}
	slices.Sort(commits)
	return slices.DeleteFunc(slices.Compact(commits), func(commit string) bool { return commit == "" })
}
