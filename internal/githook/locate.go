package githook

import (
	"context"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// Sharing says who else has a folder of hooks.
type Sharing string

// The ways in which a folder is shared. The words fit after "is".
const (
	Private Sharing = ""
	Tracked Sharing = "among the project's files"
	Global  Sharing = "shared with other repositories"
)

// Location is the post-commit hook of a worktree, which need not exist.
type Location struct {
	Path    string
	Sharing Sharing
	// husky runs the file through sh, whatever its mode.
	husky bool
}

// Locate finds the file that is run after a commit in the repository's worktree.
func Locate(ctx context.Context, repo run.Repository) (Location, error) {
	dir, scope := hooksPath(ctx, repo)
	isOwnSetting := scope == "local" || scope == "worktree"
	sharedBySetting := scope != "" && !isOwnSetting && filepath.IsAbs(dir)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(repo.Root, dir)
	}
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		return Location{}, fault.Usage("git runs no hooks here, since it looks for them in %s, which is no folder", dir).
			Next("run `git config core.hooksPath %s`", filepath.Join(repo.GitDir, "hooks"))
	}
	var found Location
	// husky writes its stubs anew at each `npm install`. They run the scripts in the folder above.
	if filepath.Base(dir) == "_" && store.Exists(filepath.Join(dir, "h")) {
		dir = filepath.Dir(dir)
		found.husky = true
	}
	dir = resolved(dir)
	found.Path = filepath.Join(dir, hookName)
	switch {
	case workspace.Within(resolved(repo.GitDir), dir):
	case sharedBySetting:
		found.Sharing = Global
	case hasProjectFiles(ctx, dir):
		found.Sharing = Tracked
	case !isOwnSetting && !workspace.Within(resolved(repo.Root), dir): // a link leads there
		found.Sharing = Global
	}
	return found, nil
}

// hooksPath is the folder as the config gives it, with the scope of that setting if there is one.
func hooksPath(ctx context.Context, repo run.Repository) (dir, scope string) {
	const key = "core.hooksPath"
	items, _ := git.In(repo.Root).List(ctx, "config", "-z", "--show-scope", "--type=path", "--get-all", key)
	// The last scope and value are those with which synod keeps hooks out of its own calls of git.
	if len(items) < 4 {
		return filepath.Join(repo.GitDir, "hooks"), ""
	}
	return items[len(items)-3], items[len(items)-4]
}

// hasProjectFiles counts those that are yet to be committed, since the next commit would take synod's in their place.
func hasProjectFiles(ctx context.Context, dir string) bool {
	// Outside a working tree there are none.
	files, _ := git.In(dir).List(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return len(files) > 0
}

// resolved follows the links in a path whose end may not exist yet.
func resolved(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		return target
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}
