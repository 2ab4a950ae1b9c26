// Package workspace pins a snapshot of the user's checkout, lends private checkouts of it to
// seats, and checks what they wrote there.
package workspace

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// Source is the user's repository. synod adds objects and refs under refs/synod/ to it, nothing else.
type Source struct {
	run.Repository
	git git.Repo
	// shell is the environment in which git runs. Nil means this process's own.
	shell []string
}

// Open returns a repository that Discover found earlier.
func Open(repo run.Repository) Source {
	return Source{Repository: repo, git: git.In(repo.Root).Overridden(repo.Disarmed)}
}

// OpenFor is Open for the daemon. Git gets the environment of the shell that started or last resumed the run,
// so that it finds the user's own config, identity and filters.
func OpenFor(folder store.Folder, repo run.Repository) Source {
	source := Open(repo)
	source.shell, _ = store.ReadJSON[[]string](folder.GitEnv())
	source.git = source.git.Inheriting(source.shell)
	if source.shell == nil { // a pool's host, or an earlier release, has stored only what agents get
		agents, _ := store.ReadJSON[[]string](folder.Env())
		source.git = source.git.With(agents...)
	}
	return source
}

// Untouched is the repository with its new objects going to dir instead.
func (s Source) Untouched(dir string) (Source, error) {
	s.git = s.git.With("GIT_OBJECT_DIRECTORY=" + dir)
	return s, store.Write(filepath.Join(dir, "info", "alternates"), []byte(s.ObjectsDir()+"\n"))
}

// Distrusted is the repository without the programs that its own git config names.
func (s Source) Distrusted(ctx context.Context) Source {
	s.Disarmed = s.git.Disarm(ctx)
	return Open(s.Repository)
}

// Discover finds the repository that contains dir.
func Discover(ctx context.Context, dir string) (Source, error) {
	out, err := git.In(dir).Line(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
	if err != nil && ctx.Err() != nil {
		return Source{}, ctx.Err()
	}
	if fault.NextStep(err) != "" {
		return Source{}, err
	}
	if err != nil {
		return Source{}, fault.Usage("%s is not in a git repository with a working tree: %w", dir, err).
			Next("change to the project's folder, or run `git init` there")
	}
	root, gitDir, _ := strings.Cut(out, "\n")
	branch, _ := git.In(root).Line(ctx, "symbolic-ref", "--quiet", "--short", "HEAD") // none when detached
	return Open(run.Repository{Root: root, GitDir: gitDir, Branch: branch}), nil
}

// Owns reports whether a folder is in one of the repository's worktrees, or was before it was deleted.
func (s Source) Owns(ctx context.Context, dir string) bool {
	if !store.Exists(dir) {
		return filepath.IsAbs(dir) && Within(s.Root, dir)
	}
	gitDir, _ := git.In(dir).Line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	return gitDir == s.GitDir
}

// Objects opens a reader for committed files.
func (s Source) Objects(ctx context.Context) (*git.Objects, error) { return s.git.Objects(ctx) }

// Files lists the paths of a commit.
func (s Source) Files(ctx context.Context, commit string) ([]string, error) {
	return s.git.List(ctx, "ls-tree", "-r", "-z", "--name-only", commit)
}

func (s Source) shallow() bool { return store.Exists(filepath.Join(s.GitDir, "shallow")) }
