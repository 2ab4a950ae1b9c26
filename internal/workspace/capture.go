package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/synod/synod/internal/plan"
)

// Capture turns what is in the workshop into a git tree, whatever the agent has staged or committed.
// Every change is in Changed: the caller knows which were permitted. It touches no file.
func (w Workshop) Capture(ctx context.Context, included []string) (Audit, error) {
	m, err := readManifest(w.path(manifestFile))
	if err != nil {
		return Audit{}, fmt.Errorf("the checkout has lost its baseline: %w", err)
	}
	if info, err := os.Lstat(w.Work()); err != nil || !info.IsDir() {
		return Audit{Violations: []string{"."}}, nil //nolint:nilerr // removing the checkout is the violation
	}
	found, errCompare := m.compare(w.Work())
	repo, errIndex := w.asSource(ctx, m.Commit)
	others, errOthers := repo.List(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	entries, errTree := listTree(ctx, w.source.git, m.Commit)
	if err := errors.Join(errCompare, errIndex, errOthers, errTree); err != nil {
		return Audit{}, err
	}
	tracked := map[string]bool{}
	for _, e := range entries {
		tracked[e.path] = e.mode != gitlinkMode
	}
	var keep, drop []string
	for _, path := range found.disturbed() {
		switch {
		case !tracked[path]:
		case slices.Contains(found.gone, path) || !w.storable(path, false):
			drop = append(drop, path)
		default:
			keep = append(keep, path)
		}
	}
	for _, path := range others {
		before, known := m.lookup(path)
		fromSetup := known && !before.Mode.IsDir() // a file may have taken the place of a tracked folder
		if !fromSetup && !m.extra(path) && !plan.Matches(included, path) && w.storable(path, true) {
			keep = append(keep, path)
		}
	}
	causes := newUncommitted(w.Work(), others, keep).find(found, m, entries, included)
	audit := Audit{Violations: w.misdeeds(ctx, m.Commit), Untracked: slices.Sorted(maps.Keys(causes)), Causes: causes}
	if err := errors.Join(repo.UpdateIndex(ctx, drop, "--force-remove"), repo.UpdateIndex(ctx, keep, "--add", "--replace")); err != nil {
		return audit, err
	}
	if audit.Tree, err = repo.Line(ctx, "write-tree"); err != nil {
		return audit, err
	}
	if audit.Changed, err = w.source.Changed(ctx, m.Commit, audit.Tree); err == nil {
		audit.Patch, err = w.source.Patch(ctx, m.Commit, audit.Tree)
	}
	return audit, err
}

// storable passes over nested repositories, pipes and, if it is new, a huge file.
func (w Workshop) storable(path string, isNew bool) bool {
	info, err := os.Lstat(filepath.Join(w.Work(), path))
	return err == nil && (info.Mode()&fs.ModeSymlink != 0 || info.Mode().IsRegular() && (!isNew || info.Size() <= maxUntracked))
}

// misdeeds catches a switch to a branch or to another commit of the project. The agent's own commits are unknown to it.
func (w Workshop) misdeeds(ctx context.Context, commit string) []string {
	var violations []string
	head := strings.TrimSpace(readSmall(filepath.Join(w.AgentGitDir(), "HEAD")))
	if head != commit {
		if _, known := w.source.git.Commit(ctx, head); known || len(head) != len(commit) || strings.HasPrefix(head, "ref:") {
			violations = append(violations, "HEAD")
		}
	}
	if readSmall(filepath.Join(w.Work(), ".git")) != w.pointer() {
		violations = append(violations, ".git")
	}
	return violations
}

// Conflicted lists those of the files that still have conflict markers.
func (w Workshop) Conflicted(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		data, _ := os.ReadFile(filepath.Join(w.Work(), path))
		content := "\n" + string(data)
		return !strings.Contains(content, "\n<<<<<<< ") && !strings.Contains(content, "\n>>>>>>> ")
	})
}

// Installed returns a reader for what set-up has added. It gives a file only as set-up
// left it, so no agent can write its own evidence, and never one outside the workshop.
func (w Workshop) Installed() func(path string) ([]byte, bool) {
	m, _ := readManifest(w.path(manifestFile)) // without it nothing counts as installed
	root, _ := filepath.EvalSymlinks(w.Work())
	return func(path string) ([]byte, bool) {
		if !filepath.IsLocal(path) {
			return nil, false
		}
		resolved, _ := filepath.EvalSymlinks(filepath.Join(root, path))
		path = strings.TrimPrefix(resolved, root+"/")
		known, _ := m.lookup(path)
		if now, err := stampAt(unix.AT_FDCWD, resolved); err != nil || !m.extra(path) || !known.Mode.IsRegular() || known.Size > maxUntracked || now != known {
			return nil, false
		}
		data, err := os.ReadFile(resolved)
		return data, err == nil
	}
}
