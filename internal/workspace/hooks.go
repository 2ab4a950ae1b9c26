package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/store"
)

// MessageHook is the hook that takes the file with the commit's message.
const MessageHook = "commit-msg"

// Hooks lists the programs in dir that git would run on a commit and that can refuse it.
func Hooks(dir string) []string {
	var hooks []string
	for _, name := range []string{"pre-commit", MessageHook} {
		if info, err := os.Stat(filepath.Join(dir, name)); dir != "" && err == nil && info.Mode()&0o111 != 0 {
			hooks = append(hooks, filepath.Join(dir, name))
		}
	}
	return hooks
}

// FreezeHooks returns the folder with the user's commit hooks, or nothing if there are none. Hooks that live
// among the project's files are copied into dir as base has them, so that no agent can edit them.
func (s Source) FreezeHooks(ctx context.Context, base, dir string) (string, error) {
	// Git's own answer would be the /dev/null that keeps hooks out of synod's other calls.
	hooks := filepath.Join(s.GitDir, "hooks")
	settings, _ := s.git.List(ctx, "config", "-z", "--type=path", "--get-all", "core.hooksPath")
	if len(settings) > 1 {
		hooks = settings[len(settings)-2]
		if !filepath.IsAbs(hooks) {
			hooks = filepath.Join(s.Root, hooks)
		}
	}
	if Within(s.Root, hooks) && !Within(s.GitDir, hooks) {
		rel, _ := filepath.Rel(s.Root, hooks) // Within has shown that there is one
		if err := s.copyHooks(ctx, base, rel, dir); err != nil {
			return "", fmt.Errorf("read the commit hooks: %w", err)
		}
		hooks = filepath.Join(dir, rel)
	}
	if len(Hooks(hooks)) == 0 {
		return "", nil
	}
	return hooks, nil
}

// copyHooks takes the whole top folder, since a manager such as husky keeps ignored stubs below the tracked scripts.
func (s Source) copyHooks(ctx context.Context, base, hooks, dir string) error {
	top, _, _ := strings.Cut(hooks, "/")
	stubs, err := s.git.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", hooks)
	if err != nil {
		return err
	}
	for _, path := range stubs {
		data, err := os.ReadFile(filepath.Join(s.Root, path))
		if err != nil {
			return err
		}
		copied := filepath.Join(dir, path)
		if err := store.Write(copied, data); err != nil {
			return err
		}
		if err := os.Chmod(copied, store.DirMode); err != nil {
			return err
		}
	}
	return s.Extract(ctx, base, top, dir)
}

// Extract writes a folder of a commit under dir.
func (s Source) Extract(ctx context.Context, commit, folder, dir string) error {
	files, err := s.git.List(ctx, "ls-tree", "-r", "-z", "--name-only", commit, "--", folder)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, store.DirMode); err != nil {
		return err
	}
	copier := s.git.With("GIT_INDEX_FILE="+filepath.Join(dir, ".index")).
		Configured("core.sparseCheckout=false", "index.sparse=false")
	if err := copier.Run(ctx, "read-tree", commit); err != nil {
		return err
	}
	_, err = copier.Feed(ctx, git.Join(files), "checkout-index", "--force", "--prefix="+dir+"/", "-z", "--stdin")
	return err
}

// Stage shows the checkout's commit to a hook as git would before committing it: staged on top of parent.
func (w BuildCheckout) Stage(parent string) error {
	return writePlain(filepath.Join(w.AgentGitDir(), "HEAD"), parent+"\n")
}

// HookEdits returns the checkout's files as a tree, and the paths in it that a hook has changed.
// A new file counts only if the hook has staged it, since tools leave caches behind.
func (w BuildCheckout) HookEdits(ctx context.Context, included []string) (tree string, edited []string, err error) {
	report, err := w.Capture(ctx, included)
	if err != nil || len(report.Changed) == 0 {
		return "", nil, err
	}
	tracked, err := w.ownGit().List(ctx, "ls-files", "-z")
	if err != nil {
		return "", nil, err
	}
	staged := w.staged(ctx)
	unknown := func(path string) bool { return !inSorted(tracked, path) && !staged.has(path) }
	return report.Tree, slices.DeleteFunc(report.Changed, unknown), nil
}
