package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const nodeModules = "node_modules"

// Lend lets a tight job read libraries. Node and Python also load packages from them, unless the project has its own.
func (j *Job) Lend(libraries []run.Library) {
	env := Environment(j.Set)
	visible := existing(j.Sandbox.Visible...)
	extend := func(variable, dir string) {
		dirs := append(filepath.SplitList(env.Get(variable)), dir)
		env = env.With(variable + "=" + strings.Join(dirs, string(os.PathListSeparator)))
	}
	for _, library := range libraries {
		if !slices.Contains(visible, library.Dir) { // lending it would open what is hidden in it
			j.Sandbox.Lent = append(j.Sandbox.Lent, library.Dir)
		}
		name := filepath.Base(library.Dir)
		switch {
		case name == nodeModules && !store.Exists(filepath.Join(j.Dir, name)):
			extend("NODE_PATH", library.Dir)
			extend("PATH", filepath.Join(library.Dir, ".bin"))
			j.Sandbox.Lent = append(j.Sandbox.Lent, nodeLink(j.Dir))
		case name == "site-packages" && !store.Exists(filepath.Join(j.Dir, ".venv")):
			if env.Get("PYTHONPATH") == "" { // the packages may have a copy of the project, or a path to the user's
				extend("PYTHONPATH", pythonRoot(j.Dir))
			}
			extend("PYTHONPATH", library.Dir)
		}
	}
	j.Set = env
}

// pythonRoot is the folder from which a project's own packages are imported.
func pythonRoot(project string) string {
	src := filepath.Join(project, "src")
	if store.Exists(src) && !store.Exists(filepath.Join(src, "__init__.py")) {
		return src
	}
	return project
}

func nodeLink(project string) string { return filepath.Join(filepath.Dir(project), nodeModules) }

// LinkNodePackages puts a link to the lent node_modules into the folder above a project, which must be synod's own.
// Node's import ignores NODE_PATH, but looks there. If none is lent, an earlier link is removed.
func LinkNodePackages(project string, libraries []run.Library) error {
	if err := store.Remove(nodeLink(project)); err != nil {
		return err
	}
	i := slices.IndexFunc(libraries, func(l run.Library) bool { return l.Label == nodeModules })
	if i < 0 {
		return nil
	}
	return os.Symlink(libraries[i].Dir, nodeLink(project))
}

// WithoutOtherPackages takes the user's virtual environment and node_modules/.bin off the PATH, unless their packages
// are among the libraries. Their programs would run with versions that are not the project's.
func (e Environment) WithoutOtherPackages(tree string, libraries []run.Library) Environment {
	dirs := slices.DeleteFunc(filepath.SplitList(e.Get("PATH")), func(dir string) bool {
		if !filepath.IsAbs(dir) {
			return false
		}
		above := resolved(filepath.Dir(filepath.Clean(dir)))
		hasPackages := filepath.Base(above) == nodeModules || store.Exists(filepath.Join(above, "pyvenv.cfg"))
		projects := inside(resolved(tree), above) || slices.Contains(existing(e.Get("VIRTUAL_ENV")), above)
		lent := slices.ContainsFunc(libraries, func(l run.Library) bool { return inside(above, l.Dir) })
		return hasPackages && projects && !lent
	})
	return e.With("PATH=" + strings.Join(dirs, string(os.PathListSeparator)))
}
