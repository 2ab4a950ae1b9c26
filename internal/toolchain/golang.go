package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"go/version"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// GoProject is what go.mod and go.work say.
type GoProject struct {
	// Dirs are the folders that have a go.mod.
	Dirs []string `json:"dirs,omitempty"`
	// Toolchain is the newest that their go and toolchain lines ask for, such as go1.24.1.
	Toolchain string `json:"toolchain,omitempty"`
	// Versions has the version of each required module.
	Versions map[string]string `json:"versions,omitempty"`
}

func inspectGo(checkout string, moduleDirs []string) *GoProject {
	p := &GoProject{Dirs: moduleDirs, Versions: map[string]string{}}
	for _, dir := range slices.Backward(moduleDirs) { // so that the uppermost module has the last word
		content := readPlain(checkout, dir, "go.mod")
		p.Toolchain = wantedToolchain(content)
		file, err := modfile.ParseLax("go.mod", content, nil)
		if err != nil {
			continue
		}
		for _, required := range file.Require {
			p.Versions[required.Mod.Path] = required.Mod.Version
		}
	}
	p.Toolchain = cmp.Or(wantedToolchain(readPlain(checkout, "go.work")), p.Toolchain)
	return p
}

// wantedToolchain reads single lines, as the go command does: the rest may have the syntax of a later Go.
func wantedToolchain(manifest []byte) string {
	wanted := ""
	for line := range strings.Lines(string(manifest)) {
		words := strings.Fields(line)
		if len(words) < 2 || (words[0] != "go" && words[0] != "toolchain") {
			continue
		}
		name := "go" + strings.TrimPrefix(words[1], "go")
		if name == version.Lang(name) {
			name += ".0"
		}
		if versionName.MatchString(name) && version.Compare(name, wanted) > 0 {
			wanted = name
		}
	}
	return wanted
}

// goEnv is what the installed go command says of itself.
type goEnv struct{ root, modCache, version, settingsFile string }

func (m Machine) goLibraries(ctx context.Context, p GoProject) []Library {
	local := []string{"GOTOOLCHAIN=local", "GOFLAGS=", "GOWORK=off", "GOPROXY=off"}
	said := m.ask(ctx, local, "go", "env", "GOROOT", "GOMODCACHE", "GOVERSION", "GOENV")
	if len(said) != 4 {
		return nil
	}
	env := goEnv{root: said[0], modCache: said[1], version: versionIn(said[2]), settingsFile: said[3]}
	root := m.goRoot(env, p.Toolchain)
	standard := library("Go standard library", filepath.Join(root, "src"), "$GOROOT/src", "runtime")
	modules := library(goModules, env.modCache, "$GOMODCACHE", "cache/download")
	modules.Layout = GoModules
	modules.Versions = p.Versions
	return []Library{standard, modules}
}

// goRoot is the root of the toolchain that the go command would switch to, if that is on the machine already.
// The choice is worked out here, since the go command would download a toolchain that is missing, and then run it.
func (m Machine) goRoot(env goEnv, wanted string) string {
	const variable = "GOTOOLCHAIN"
	choice := cmp.Or(
		m.Shell.Get(variable),
		setting(followed(env.settingsFile), variable),
		setting(followed(filepath.Join(env.root, "go.env")), variable),
	)
	name, _, switches := strings.Cut(choice, "+")
	if !version.IsValid(name) {
		switches = switches || name == "auto" || name == "path"
		name = env.version
	}
	if switches && version.Compare(wanted, name) > 0 {
		name = wanted
	}
	if name == env.version {
		return env.root
	}
	downloaded := fmt.Sprintf("golang.org/toolchain@v0.0.1-%s.%s-%s", name, runtime.GOOS, runtime.GOARCH)
	roots := []string{filepath.Join(env.modCache, downloaded), filepath.Join(m.Shell.Get("HOME"), "sdk", name)}
	if i := slices.IndexFunc(roots, isDir); i >= 0 {
		return roots[i]
	}
	return env.root
}

// inModuleCache turns a path as people write it, with or without the module's version, into the cache's own.
func inModuleCache(cited string, versions map[string]string) string {
	name, rest, versioned := strings.Cut(cited, "@")
	if !versioned {
		for name != "." && name != "/" && versions[name] == "" {
			name = path.Dir(name)
		}
		rest = versions[name] + strings.TrimPrefix(cited, name)
	}
	escaped, err := module.EscapePath(name)
	if err != nil {
		return cited
	}
	return escaped + "@" + rest
}
