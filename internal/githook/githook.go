// Package githook adds synod's post-commit hook to a repository, beside any that it has, and takes it out again.
package githook

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

const (
	// ownDir, in the git directory that all worktrees share, has the trigger and the installation.
	ownDir = "synod-hook"
	// registryFile, in the home, lists the git directories that have had an installation.
	registryFile = "git-hooks.json"
)

// Installation is what `synod install git` has done to a repository.
type Installation struct {
	// Hooks has several if core.hooksPath is relative, and so differs between worktrees.
	Hooks []Hook `json:"hooks"`
	// Flags are the settings that were given to the command, by name.
	Flags map[string]string `json:"flags,omitempty"`
}

func installationFile(gitDir string) string {
	return filepath.Join(gitDir, ownDir, "installation.json")
}

// Installed reports whether the repository's commits are to be reviewed.
func Installed(repo run.Repository) bool {
	return repo.GitDir != "" && store.Exists(filepath.Join(repo.GitDir, trigger))
}

// Read returns the repository's installation, which is empty if it has none.
func Read(repo run.Repository) (Installation, error) {
	installation, err := store.ReadOptional[Installation](installationFile(repo.GitDir))
	if err != nil {
		err = fault.Advise(err, "run `synod uninstall git`, then `synod install git`")
	}
	return installation, err
}

func (i Installation) index(path string) int {
	return slices.IndexFunc(i.Hooks, func(h Hook) bool { return h.Path == path })
}

// Options are those of Install.
type Options struct {
	Target
	// Flags are added to those of an earlier installation.
	Flags map[string]string
	// Shared allows a change to a folder that is not the repository's alone.
	Shared bool
}

// Install makes the worktree's commits call synod. Hook is nil if the hook did so already.
func Install(ctx context.Context, repo run.Repository, o Options) (Location, *Hook, error) {
	unlock, err := store.Lock(ctx, o.Home.Path(registryFile+".lock"))
	if err != nil {
		return Location{}, nil, err
	}
	defer unlock()
	location, err := Locate(ctx, repo)
	if err != nil {
		return location, nil, err
	}
	installation, err := Read(repo)
	if err != nil {
		return location, nil, err
	}
	added, err := location.activate(o.Shared)
	if err != nil {
		return location, nil, err
	}
	installation.add(location, added, o)
	err = installation.save(repo, o.Target)
	if err != nil && added != nil {
		_, errUndo := added.remove()
		err = errors.Join(err, errUndo)
	}
	return location, added, err
}

func (l Location) activate(shared bool) (*Hook, error) {
	if l.Active() {
		return nil, nil
	}
	if l.Sharing != Private && !shared {
		return nil, fault.Usage("this repository's hooks are in %s, which is %s", filepath.Dir(l.Path), l.Sharing).
			Next("`synod install git --shared` adds a line to %s there; "+
				"it does nothing in a clone where nobody has run `synod install git`", hookName)
	}
	hook, err := l.add()
	if errors.Is(err, fs.ErrPermission) {
		return nil, fault.New("cannot add the hook: %w", err).
			Next("have %s run this shell command, then run `synod install git` again: %s", l.Path, call)
	}
	return &hook, err
}

func (i *Installation) add(location Location, added *Hook, o Options) {
	if i.Flags == nil {
		i.Flags = map[string]string{}
	}
	maps.Copy(i.Flags, o.Flags)
	known := i.index(location.Path)
	switch {
	case added != nil && known >= 0:
		i.Hooks[known] = *added
	case added != nil:
		i.Hooks = append(i.Hooks, *added)
	case known < 0:
		hook, shared := usedElsewhere(o.Home, "", location.Path)
		hook.Path = location.Path
		// Lines that came with the project's files are not this installation's to remove.
		if shared || location.Sharing != Tracked {
			i.Hooks = append(i.Hooks, hook)
		}
	}
}

func (i Installation) save(repo run.Repository, target Target) error {
	registry := target.Home.Path(registryFile)
	if err := store.WriteJSON(registry, text.Union(registered(target.Home), []string{repo.GitDir})); err != nil {
		return err
	}
	if err := store.WriteJSON(installationFile(repo.GitDir), i); err != nil {
		return err
	}
	return store.Write(filepath.Join(repo.GitDir, trigger), []byte(target.triggerScript()))
}

func registered(home store.Home) []string {
	gitDirs, _ := store.ReadOptional[[]string](home.Path(registryFile)) // a damaged list starts anew
	return gitDirs
}

// usedElsewhere finds the hook among those of the repositories other than gitDir.
func usedElsewhere(home store.Home, gitDir, path string) (Hook, bool) {
	for _, other := range registered(home) {
		installation, _ := Read(run.Repository{GitDir: other}) // one that is gone needs no hook
		if i := installation.index(path); i >= 0 && other != gitDir {
			return installation.Hooks[i], true
		}
	}
	return Hook{}, false
}

// Uninstall puts the repository's hooks back as they were. The notes say where that was not possible.
func Uninstall(ctx context.Context, repo run.Repository, home store.Home) (notes []string, err error) {
	unlock, err := store.Lock(ctx, home.Path(registryFile+".lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	installation, _ := Read(repo) // if it is damaged, the hook itself says what it has replaced
	location, err := Locate(ctx, repo)
	if err == nil && location.Sharing == Private && installation.index(location.Path) < 0 {
		installation.Hooks = append(installation.Hooks, Hook{Path: location.Path}) // the repository may have moved
	}
	if err := store.Remove(filepath.Join(repo.GitDir, trigger)); err != nil {
		return nil, err
	}
	for _, hook := range installation.Hooks {
		if _, used := usedElsewhere(home, repo.GitDir, hook.Path); used {
			notes = append(notes, hook.Path+" stays, since another repository uses it. It does nothing here.")
			continue
		}
		note, err := hook.remove()
		if err != nil {
			return notes, err
		}
		if note != "" {
			notes = append(notes, note)
		}
	}
	return notes, os.RemoveAll(filepath.Join(repo.GitDir, ownDir))
}
