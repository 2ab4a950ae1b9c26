package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// inventory is what the set-up of a build checkout depends on.
type inventory struct {
	digest     string
	submodules []entry
	included   []string
}

// inventory takes every file for an input of the set-up, unless the config names some:
// a set-up that copies or compiles the code must not outlive it.
func (s Source) inventory(ctx context.Context, contents Contents) (inventory, error) {
	entries, err := listTree(ctx, s.git, contents.Commit)
	if err != nil {
		return inventory{}, err
	}
	var inv inventory
	facts := []string{contents.Setup}
	seen := map[string]bool{}
	for _, e := range entries {
		seen[e.path] = true
		if e.mode == gitlinkMode {
			inv.submodules = append(inv.submodules, e)
		}
		if e.mode == gitlinkMode || contents.isSetupInput(e.path) {
			facts = append(facts, e.path, e.object)
		}
	}
	for _, path := range s.matching(contents.Include) {
		info, err := os.Stat(filepath.Join(s.Root, path))
		if err != nil || !info.Mode().IsRegular() || seen[path] || strings.HasPrefix(path, ".git/") {
			continue
		}
		seen[path] = true
		inv.included = append(inv.included, path)
		facts = append(facts, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()))
	}
	inv.digest = run.Digest([]byte(strings.Join(facts, "\x00")))
	return inv, nil
}

func (c Contents) isSetupInput(path string) bool {
	return c.Setup != "" && (len(c.SetupInputs) == 0 || pathglob.Matches(c.SetupInputs, path))
}

// matching lists the user's files that a glob matches, or that lie in a folder which it matches.
func (s Source) matching(globs []string) []string {
	var paths []string
	for _, glob := range globs {
		for _, pattern := range []string{filepath.Clean(glob), filepath.Join(glob, "**")} {
			matches, _ := doublestar.Glob(os.DirFS(s.Root), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
			paths = append(paths, matches...)
		}
	}
	return paths
}

func (w BuildCheckout) addUntracked(ctx context.Context, inv inventory) error {
	if err := w.fillSubmodules(ctx, "", inv.submodules); err != nil {
		return err
	}
	// A commit may hold links, and none may lead an included file out of the checkout.
	root, err := os.OpenRoot(w.Work())
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range inv.included {
		if err := copyInto(root, path, filepath.Join(w.source.Root, path)); err != nil {
			return fmt.Errorf("include %s: %w", path, err)
		}
	}
	return nil
}

// copyInto copies the file from, with its permissions, to a path under root.
func copyInto(root *os.Root, path, from string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(path), store.DirMode); err != nil {
		return err
	}
	return root.WriteFile(path, data, info.Mode().Perm())
}

// fillSubmodules copies from the user's own clones of them. One that the user has not checked out stays empty.
func (w BuildCheckout) fillSubmodules(ctx context.Context, under string, entries []entry) error {
	for _, e := range entries {
		path := filepath.Join(under, e.path)
		clone := filepath.Join(w.source.Root, path)
		if e.mode != gitlinkMode || !store.Exists(filepath.Join(clone, ".git")) {
			continue
		}
		index := w.path(ownGitDir, "submodule.index")
		into := w.source.git.At(clone).With("GIT_INDEX_FILE="+index, "GIT_WORK_TREE="+filepath.Join(w.Work(), path)).
			Configured("core.sparseCheckout=false", "submodule.recurse=false")
		if err := store.Remove(index); err != nil {
			return err
		}
		if err := into.Run(ctx, "read-tree", "-u", "--reset", e.object); err != nil {
			return fmt.Errorf("the submodule %s lacks commit %s; run `git submodule update`: %w", path, e.object, err)
		}
		nested, err := listTree(ctx, w.source.git.At(clone), e.object)
		if err != nil {
			return err
		}
		if err := w.fillSubmodules(ctx, path, nested); err != nil {
			return err
		}
	}
	return nil
}
