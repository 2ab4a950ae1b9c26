package report

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// The words for several states at once.
const (
	statesOpen   = "open"
	statesClosed = "closed"
)

var allStates = []run.State{run.Running, run.Waiting, run.Paused, run.Done, run.Incomplete, run.Failed, run.Cancelled}

// ListFilter selects runs. A field that is empty selects all.
type ListFilter struct {
	// GitDirs are those of the repositories, so that each stands for all its worktrees.
	GitDirs []string
	States  []run.State
	// After and Before bound the time at which a run was started.
	After, Before time.Time
}

// Empty reports whether the filter selects every run.
func (f ListFilter) Empty() bool {
	return len(f.GitDirs)+len(f.States) == 0 && f.After.IsZero() && f.Before.IsZero()
}

// Matches reports whether the filter selects the run.
func (f ListFilter) Matches(e Entry) bool {
	inRepository := len(f.GitDirs) == 0 || slices.Contains(f.GitDirs, e.GitDir)
	inState := len(f.States) == 0 || slices.Contains(f.States, e.State)
	inTime := !e.CreatedAt.Before(f.After) && (f.Before.IsZero() || e.CreatedAt.Before(f.Before))
	return inRepository && inState && inTime
}

// ParseStates reads the names of states, and the words "open" and "closed".
func ParseStates(words []string) ([]run.State, error) {
	var states []run.State
	for _, word := range words {
		name := strings.ToLower(strings.TrimSpace(word))
		meant := slices.DeleteFunc(slices.Clone(allStates), func(s run.State) bool {
			inGroup := name == statesOpen && !s.Closed() || name == statesClosed && s.Closed()
			return !inGroup && name != string(s)
		})
		if len(meant) == 0 {
			return nil, fault.Usage("%q is no state of a run", word).
				Next("choose from %s, %s and %s", strings.Join(text.Strings(allStates), ", "), statesOpen, statesClosed)
		}
		states = append(states, meant...)
	}
	return states, nil
}

// GitDirsOf finds the repositories of the runs that were started in a folder, which may be gone by now.
// The folder is given by its absolute path or by its name.
func GitDirsOf(entries []Entry, path, name string) []string {
	var dirs []string
	for _, e := range entries {
		named := e.Root == path || filepath.Base(e.Root) == name
		if named && !slices.Contains(dirs, e.GitDir) {
			dirs = append(dirs, e.GitDir)
		}
	}
	return dirs
}
