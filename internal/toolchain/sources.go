package toolchain

import (
	"iter"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// variable matches the ways to write one at the start of a path: $NAME, ${NAME}, $(go env NAME), <NAME> and NAME.
var variable = regexp.MustCompile(`^(?:\$\(go env |\$\{|\$|<)?([A-Z][A-Z_]+)[)}>]?/`)

// Sources reads cited files out of libraries.
type Sources struct {
	Libraries []Library
	// Suspect reports whether an agent may have written a file, which then is no evidence.
	Suspect func(file string) bool
}

// Lookup returns the files that a cited path may mean, by names that are the same on every machine.
func (s Sources) Lookup(cited string) iter.Seq2[string, []byte] {
	cited = strings.TrimSpace(cited)
	return func(yield func(string, []byte) bool) {
		for _, l := range s.Libraries {
			for _, file := range l.files(cited) {
				data := readPlain(l.Dir, file)
				if data == nil || !l.requires(file) || s.Suspect(filepath.Join(l.Dir, file)) {
					continue
				}
				if !yield(l.Label+"/"+file, data) {
					return
				}
			}
		}
	}
}

// files returns the existing paths below the library's folder that a cited path may mean, with their links followed.
func (l Library) files(cited string) []string {
	var files []string
	for _, meant := range l.meanings(cited) {
		target, err := filepath.EvalSymlinks(meant)
		file, inside := strings.CutPrefix(target, l.Dir+"/")
		if err == nil && inside && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// meanings lists the absolute paths that a cited one may stand for.
func (l Library) meanings(cited string) []string {
	if filepath.IsAbs(cited) && exists(cited) {
		return []string{cited}
	}
	if slices.Contains(strings.Split(cited, "/"), "..") {
		return nil
	}
	var paths []string
	for _, name := range l.withoutFolder(path.Clean(cited)) {
		paths = append(paths, filepath.Join(l.Dir, name))
		switch l.Layout {
		case GoModules:
			paths = append(paths, filepath.Join(l.Dir, inModuleCache(name, l.Versions)))
		case Grouped:
			for _, group := range entriesOf(l.Dir, "") {
				paths = append(paths, filepath.Join(l.Dir, group, name))
			}
		}
	}
	return paths
}

// withoutFolder takes the library's folder off a path, however that is written: as the label, as a path that ends like
// the folder's (go/src/, ~/go/pkg/mod/, .venv/lib/python3.12/site-packages/), or not at all.
func (l Library) withoutFolder(cited string) []string {
	var names []string
	if name, labelled := strings.CutPrefix(variable.ReplaceAllString(cited, "$$$1/"), l.Label+"/"); labelled {
		names = append(names, name)
	}
	endings := []string{path.Base(l.Label), filepath.Base(l.Dir)}
	if l.Layout == GoModules {
		endings = append(endings, "pkg/mod")
	}
	for _, ending := range endings {
		if _, name, found := strings.Cut("/"+cited, "/"+ending+"/"); found {
			names = append(names, name)
		}
	}
	if !path.IsAbs(cited) {
		names = append(names, cited)
	}
	return names
}

// requires reports whether a file of the library belongs to a version that the project uses.
func (l Library) requires(file string) bool {
	if l.Name == pythonStandardName { // the packages within it are a library of their own
		return !strings.HasPrefix(file, "site-packages/")
	}
	if l.Layout == Grouped {
		_, file, _ = strings.Cut(file, "/")
	}
	return !l.Pinned || slices.ContainsFunc(l.Required, func(dir string) bool { return strings.HasPrefix(file, dir+"/") })
}

// has reports whether the library has one of the Required folders.
func (l Library) has(folder string) bool {
	groups := []string{""}
	if l.Layout == Grouped {
		groups = entriesOf(l.Dir, "")
	}
	return slices.ContainsFunc(groups, func(group string) bool { return isDir(filepath.Join(l.Dir, group, folder)) })
}
