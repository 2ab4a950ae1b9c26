package toolchain

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

const goModules = "Go modules"

// goRequirements lists the folders of the module cache that the modules in those folders are built with.
func goRequirements(s Subject, dirs []string) requirements {
	var found requirements
	var workspace []*modfile.Replace
	if work, err := modfile.ParseWork("go.work", readPlain(s.Checkout, "go.work"), nil); err == nil {
		workspace = work.Replace
	}
	var files []*modfile.File
	var own []string
	for _, dir := range dirs {
		file := parseGoMod(readPlain(s.Checkout, dir, "go.mod"))
		files = append(files, file)
		if file.Module != nil {
			own = append(own, file.Module.Mod.Path)
		}
	}
	for i, dir := range dirs {
		vendored := exists(filepath.Join(s.Checkout, dir, "vendor", "modules.txt"))
		var listed []string
		for _, required := range files[i].Require {
			used := replaced(required.Mod, workspace, files[i].Replace)
			listed = append(listed, required.Mod.Path, used.Path)
			if used.Version == "" { // a folder replaces it
				continue
			}
			found.allowed = append(found.allowed, moduleFolder(used))
			if s.concerns(dir) && !vendored && !slices.Contains(own, used.Path) {
				found.needed = append(found.needed, moduleFolder(used))
			}
		}
		// Before Go 1.17, go.mod left out most indirect dependencies.
		for line := range strings.Lines(string(readPlain(s.Checkout, dir, "go.sum"))) {
			words := strings.Fields(line)
			if len(words) > 1 && !strings.HasSuffix(words[1], "/go.mod") && !slices.Contains(listed, words[0]) {
				found.allowed = append(found.allowed, moduleFolder(module.Version{Path: words[0], Version: words[1]}))
			}
		}
	}
	return found
}

// parseGoMod falls back on the lax parser, which knows no replacements, for the syntax of a later Go.
func parseGoMod(content []byte) *modfile.File {
	if file, err := modfile.Parse("go.mod", content, nil); err == nil {
		return file
	}
	if file, err := modfile.ParseLax("go.mod", content, nil); err == nil {
		return file
	}
	return &modfile.File{}
}

// replaced takes the first list that has a replacement, and in it one for that very version before one for all.
func replaced(required module.Version, lists ...[]*modfile.Replace) module.Version {
	for _, list := range lists {
		for _, old := range []module.Version{required, {Path: required.Path}} {
			if i := slices.IndexFunc(list, func(r *modfile.Replace) bool { return r.Old == old }); i >= 0 {
				return list[i].New
			}
		}
	}
	return required
}

func moduleFolder(m module.Version) string {
	name, errName := module.EscapePath(m.Path)
	version, errVersion := module.EscapeVersion(m.Version)
	if errName != nil || errVersion != nil {
		return m.String()
	}
	return name + "@" + version
}
