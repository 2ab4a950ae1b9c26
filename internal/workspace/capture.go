package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/git"
)

// Capture turns what is in the checkout into the git tree that `git add --all` would give, whatever the agent has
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
	found, err := baseline.compare(w.Work())
	if err != nil {
		return WriteReport{}, err
	}
	report := WriteReport{Violations: w.violations(ctx, baseline.Commit)}
	if len(found.added)+len(found.disturbed()) == 0 && w.indexIsUntouched() {
		report.Tree, err = w.source.git.Line(ctx, "rev-parse", "--verify", baseline.Commit+"^{tree}")
		return report, err
	}
	chosen, err := w.selectChanges(ctx, baseline, found, included)
	if err != nil {
		return WriteReport{}, err
	}
	report.Tree, err = chosen.writeTree(ctx)
	if err != nil {
		return report, err
	}
	report.Causes = chosen.uncommitted()
	report.Untracked = slices.Sorted(maps.Keys(report.Causes))
	report.Changed, err = w.source.Changed(ctx, baseline.Commit, report.Tree)
	if err != nil {
		return report, err
	}
	report.Patch, err = w.source.Patch(ctx, baseline.Commit, report.Tree)
	return report, err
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

// violations catches a switch to a branch or to another commit of the project.
// The agent's own commits pass, since the user's repository does not have them.
func (w BuildCheckout) violations(ctx context.Context, commit string) []string {
	var violations []string
	head := strings.TrimSpace(readSmall(filepath.Join(w.AgentGitDir(), "HEAD")))
	if head != commit {
		_, known := w.source.git.Commit(ctx, head)
		if known || len(head) != len(commit) || strings.HasPrefix(head, "ref:") {
			violations = append(violations, "HEAD")
		}
	}
	if readSmall(filepath.Join(w.Work(), ".git")) != w.pointer() {
		violations = append(violations, ".git")
	}
	return violations
}
