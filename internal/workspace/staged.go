package workspace

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Most of an agent's work is in its files. What it has done to git's index alone is read here.

// agentIndex has the entries of the agent's index, by path.
type agentIndex map[string]entry

func (i agentIndex) has(path string) bool {
	_, staged := i[path]
	return staged
}

// indexIsUntouched reports whether the agent's index is still the copy that it was given.
func (w BuildCheckout) indexIsUntouched() bool {
	file := filepath.Join(w.AgentGitDir(), "index")
	given, err := os.ReadFile(w.path(ownGitDir, "index"))
	info, errInfo := os.Lstat(file)
	if err != nil || errInfo != nil || !info.Mode().IsRegular() || info.Size() != int64(len(given)) {
		return false
	}
	now, err := os.ReadFile(file)
	return err == nil && bytes.Equal(now, given)
}

// staged is nil if the agent's index cannot be read.
func (w BuildCheckout) staged(ctx context.Context) agentIndex {
	file := filepath.Join(w.AgentGitDir(), "index")
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() { // a pipe would block for ever
		return nil
	}
	lines, err := w.ownGit().With("GIT_INDEX_FILE="+file).List(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return nil
	}
	index := agentIndex{}
	for _, line := range lines {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // a mode, an object, a merge stage
		index[path] = entry{path: path, mode: fields[0], object: fields[1]}
	}
	return index
}

func (s *selection) selectStaged(ctx context.Context, staged agentIndex) error {
	if staged == nil {
		return nil
	}
	if err := s.dropUntracked(ctx, staged); err != nil {
		return err
	}
	s.selectModes(ctx, staged)
	return s.selectRenormalized(ctx, staged)
}

// dropUntracked honours `git rm --cached` of files that an ignore rule keeps from being added again.
func (s *selection) dropUntracked(ctx context.Context, staged agentIndex) error {
	var removed []string
	for path := range s.tracked {
		if !staged.has(path) && !inSorted(s.found.gone, path) {
			removed = append(removed, path)
		}
	}
	ignored, err := s.repo.Ignored(ctx, removed)
	for path := range ignored {
		s.drop = append(s.drop, path)
		delete(s.causes, path)
	}
	return err
}

// selectModes honours `git update-index --chmod`, which is how a mode is set where git ignores those of the files.
func (s *selection) selectModes(ctx context.Context, staged agentIndex) {
	trusted, _ := s.source.git.Line(ctx, "config", "--type=bool", "core.fileMode") // it is true if it is not set
	if trusted != "false" {
		return
	}
	for path, now := range staged {
		before, tracked := s.tracked[path]
		if !tracked {
			before.mode = regularMode
		}
		if now.mode != before.mode && isRegularMode(now.mode) && isRegularMode(before.mode) {
			s.modes[path] = now.mode
		}
	}
}

// selectRenormalized honours `git add --renormalize`. Without it, git keeps the line ends that a file is stored with.
func (s *selection) selectRenormalized(ctx context.Context, staged agentIndex) error {
	var restaged []string
	for _, path := range slices.Sorted(maps.Keys(staged)) {
		before, tracked := s.tracked[path]
		differs := tracked && before.object != staged[path].object && isRegularMode(before.mode)
		if differs && !inSorted(s.found.gone, path) && s.obstacle(path) == "" {
			restaged = append(restaged, path)
		}
	}
	attributes, err := s.repo.Attributes(ctx, restaged)
	if err != nil {
		return err
	}
	for _, attribute := range attributes {
		if attribute.Name == attributeEncoding { // git may refuse such a file, and then fails them all
			restaged = slices.DeleteFunc(restaged, func(path string) bool { return path == attribute.Path })
		}
	}
	rehashed, err := s.hash(ctx, restaged)
	for path, object := range rehashed {
		if object == staged[path].object {
			s.drop = append(s.drop, path)
			s.causes[path] = ""
		}
	}
	return err
}
