package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/synod/synod/internal/git"
)

// Capture turns what is in the workshop into the git tree that `git add --all` would give, whatever the agent has
// committed. Every change is in Changed: the caller knows which were permitted. It touches no file.
func (w BuildCheckout) Capture(ctx context.Context, included []string) (WriteReport, error) {
	baseline, err := readManifest(w.path(manifestFile))
	if err != nil {
		return WriteReport{}, fmt.Errorf("the checkout has lost its baseline: %w", err)
	}
	info, err := os.Lstat(w.Work())
	if err != nil || !info.IsDir() {
		return WriteReport{Violations: []string{"."}}, nil //nolint:nilerr // removing the checkout is the violation
	}
	chosen, err := w.selectChanges(ctx, baseline, included)
	if err != nil {
		return WriteReport{}, err
	}
	audit := WriteReport{Violations: w.violations(ctx, baseline.Commit)}
	audit.Tree, err = chosen.writeTree(ctx)
	if err != nil {
		return audit, err
	}
	audit.Causes = chosen.uncommitted()
	audit.Untracked = slices.Sorted(maps.Keys(audit.Causes))
	audit.Changed, err = w.source.Changed(ctx, baseline.Commit, audit.Tree)
	if err != nil {
		return audit, err
	}
	audit.Patch, err = w.source.Patch(ctx, baseline.Commit, audit.Tree)
	return audit, err
}

// writeTree has git store the selected files, converted as the user's git would convert them.
func (s *selection) writeTree(ctx context.Context) (string, error) {
	err := s.refuseMisencoded(ctx)
	if err != nil {
		return "", err
	}
	// With core.ignoreCase, git would give a file that was renamed only in case its old name again.
	index := s.repo.Configured("core.ignoreCase=false")
	if err := index.UpdateIndex(ctx, s.drop, "--force-remove"); err != nil {
		return "", err
	}
	keep := s.kept()
	if err := index.UpdateIndex(ctx, keep, "--add", "--replace"); err != nil {
		return "", err
	}
	stored, err := index.List(ctx, "ls-files", "-z")
	if err != nil {
		return "", err
	}
	for _, path := range keep { // git passes over a name such as .GIT, and still succeeds
		if !inSorted(stored, path) {
			s.causes[path] = CauseBadName
		}
	}
	if err := s.setModes(ctx, index, stored); err != nil {
		return "", err
	}
	return index.Line(ctx, "write-tree")
}

func (s *selection) setModes(ctx context.Context, index git.Repo, stored []string) error {
	for mode, option := range map[string]string{executableMode: "--chmod=+x", regularMode: "--chmod=-x"} {
		var paths []string
		for path, wanted := range s.modes {
			if wanted == mode && inSorted(stored, path) && s.causes[path] == "" && !s.isLink(path) {
				paths = append(paths, path)
			}
		}
		if err := index.UpdateIndex(ctx, paths, option); err != nil {
			return err
		}
	}
	return nil
}

// refuseMisencoded takes out the files that lack the encoding which .gitattributes gives them. One would fail them all.
func (s *selection) refuseMisencoded(ctx context.Context) error {
	attributes, err := s.repo.Attributes(ctx, s.kept())
	if err != nil {
		return err
	}
	for _, attribute := range attributes {
		if attribute.Name != attributeEncoding || s.isLink(attribute.Path) {
			continue
		}
		err := s.repo.Run(ctx, "hash-object", "-w", "--", attribute.Path)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			s.causes[attribute.Path] = CauseEncoding
		}
	}
	return nil
}

// violations catches a switch to a branch or to another commit of the project. The agent's own commits are unknown to it.
func (w BuildCheckout) violations(ctx context.Context, commit string) []string {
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
func (w BuildCheckout) Conflicted(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		data, _ := os.ReadFile(filepath.Join(w.Work(), path))
		content := "\n" + string(data)
		return !strings.Contains(content, "\n<<<<<<< ") && !strings.Contains(content, "\n>>>>>>> ")
	})
}

// Installed returns a reader for what set-up has added. It gives a file only as set-up
// left it, so no agent can write its own evidence, and never one outside the workshop.
func (w BuildCheckout) Installed() func(path string) ([]byte, bool) {
	m, _ := readManifest(w.path(manifestFile)) // without it nothing counts as installed
	root, _ := filepath.EvalSymlinks(w.Work())
	return func(path string) ([]byte, bool) {
		if !filepath.IsLocal(path) {
			return nil, false
		}
		resolved, _ := filepath.EvalSymlinks(filepath.Join(root, path))
		path = strings.TrimPrefix(resolved, root+"/")
		known := m.lookup(path)
		if now, err := stampAt(unix.AT_FDCWD, resolved); err != nil || !m.extra(path) || !known.Mode.IsRegular() || known.Size > maxUntracked || now != known {
			return nil, false
		}
		data, err := os.ReadFile(resolved)
		return data, err == nil
	}
}
