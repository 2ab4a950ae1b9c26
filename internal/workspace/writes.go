package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/store"
)

// WriteReport is what an agent did to its checkout.
type WriteReport struct {
	// Violations are the paths that it had no right to change, delete or re-mode, and HEAD if it moved that.
	Violations []string `json:"violations,omitempty"`
	Untracked  []string `json:"untracked,omitempty"`
	// Causes say of each path in a writer's Untracked why it cannot be committed.
	Causes map[string]Cause `json:"causes,omitempty"`
	// LeftOut are a writer's new files that are not in Tree, being outside its stage's paths and not declared.
	// Of a test writer's changes, they are all but the tests.
	LeftOut []string `json:"leftOut,omitempty"`
	// Restored are an executor's changes that are not in Tree, being to frozen acceptance tests.
	Restored []string `json:"restored,omitempty"`
	// Changed and Tree are a writer's permitted changes, and the git tree that has them.
	Changed []string `json:"changed,omitempty"`
	Tree    string   `json:"tree,omitempty"`
	Patch   []byte   `json:"-"`
	// Leaks are the secrets that those changes add.
	Leaks []Leak `json:"leaks,omitempty"`
}

// Leak is a file into which a writer has put a secret, with that secret's name.
type Leak struct {
	Path   string `json:"path"`
	Secret string `json:"secret"`
}

// CheckWrites compares the checkout with what Prepare left there. It changes nothing in the working tree.
func (c Checkout) CheckWrites(ctx context.Context) (WriteReport, error) {
	baseline, err := readManifest(c.path(manifestFile))
	if err != nil {
		return WriteReport{}, fmt.Errorf("the checkout has lost its baseline: %w", err)
	}
	found, err := baseline.compare(c.Work())
	if err != nil {
		return WriteReport{}, err
	}
	// What set-up made is not tracked. If it was touched, the next Restore makes it again.
	for _, paths := range []*[]string{&found.gone, &found.remoded, &found.touched} {
		*paths = slices.DeleteFunc(*paths, baseline.extra)
	}
	report := WriteReport{Untracked: found.added, Violations: slices.Concat(found.gone, found.remoded)}
	if len(report.Violations)+len(found.touched) > 0 {
		changed, patch, err := c.rehash(ctx, baseline.Commit, found)
		// Where there is a violation already, git may well be unable to read what is left.
		if err != nil && len(report.Violations) == 0 {
			return WriteReport{}, err
		}
		if err != nil {
			changed = found.touched
		}
		report.Violations = append(report.Violations, changed...)
		report.Patch = patch
	}
	if c.agentHead() != baseline.Commit {
		report.Violations = append(report.Violations, "HEAD")
	}
	if readSmall(filepath.Join(c.Work(), ".git")) != c.pointer() {
		report.Violations = append(report.Violations, ".git")
	}
	slices.Sort(report.Violations)
	report.Violations = slices.Compact(report.Violations)
	return report, nil
}

// rehash reads the files that may have changed through an index with no cached times, so git takes nothing on trust.
func (c Checkout) rehash(
	ctx context.Context, commit string, found differences,
) (changed []string, patch []byte, err error) {
	index := c.path(ownGitDir, "rehash.index")
	if err := store.Remove(index); err != nil {
		return nil, nil, err
	}
	fresh := c.ownGit().With("GIT_INDEX_FILE=" + index)
	if err := fresh.Run(ctx, "read-tree", commit); err != nil {
		return nil, nil, err
	}
	if err := fresh.UpdateIndex(ctx, found.gone, "--force-remove"); err != nil {
		return nil, nil, err
	}
	files := slices.DeleteFunc(slices.Concat(found.touched, found.remoded), func(path string) bool {
		info, err := os.Lstat(filepath.Join(c.Work(), path))
		return err != nil || !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0
	})
	if err := fresh.UpdateIndex(ctx, files); err != nil {
		return nil, nil, err
	}
	if changed, err = fresh.List(ctx, "diff-index", "--cached", "-z", "--name-only", commit); err != nil {
		return nil, nil, err
	}
	patch, err = fresh.Feed(ctx, nil, "diff-index", "--cached", "--patch", "--binary", commit)
	return changed, patch, err
}

// agentHead reads files instead of asking git, which would obey the agent's configuration.
func (c Checkout) agentHead() string {
	head := strings.TrimSpace(readSmall(filepath.Join(c.AgentGitDir(), "HEAD")))
	if ref, symbolic := strings.CutPrefix(head, "ref: "); symbolic && filepath.IsLocal(ref) {
		return strings.TrimSpace(readSmall(filepath.Join(c.AgentGitDir(), ref)))
	}
	return head
}

// readSmall gives nothing for what is not a short regular file: a pipe there would block for ever.
func readSmall(path string) string {
	const limit = 8 << 10
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

// Tidy undoes what a write check found.
func (c Checkout) Tidy(report WriteReport) error {
	if len(report.Violations) > 0 {
		return c.Discard()
	}
	c.unlockRoot() // failing that, the removal reports it
	return c.remove(report.Untracked)
}
