package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/store"
)

var (
	// installedParts are what a program needs of the folder above its bin. The rest may be a project, with its secrets.
	installedParts = []string{
		"lib", "lib32", "lib64", "libexec", "include", "share", "pyvenv.cfg",
		"x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu",
	}
	// wholeToolchains are known by a file that they have: Go, a JDK, Gradle and Maven.
	wholeToolchains = []string{"src/runtime/extern.go", "lib/jrt-fs.jar", "lib/plugins", "bin/m2.conf"}
)

// programs collects the paths that must be readable for the programs on a PATH to run.
type programs struct {
	privacy privacy
	// shown reports whether the sandbox has a path anyway.
	shown   func(path string) bool
	targets linkTargets
	// scanned are the folders whose programs have been added, and installations those whose libraries have.
	scanned, installations []string
	paths                  []string
}

// programPaths lists those paths, for the PATH and for some more programs. They may lead through links.
func programPaths(env Environment, shown func(string) bool, more ...string) []string {
	p := programs{privacy: env.privacy(), shown: shown, targets: linkTargets{}}
	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		p.addDir(dir)
	}
	for _, program := range more {
		p.addProgram(program)
	}
	return p.paths
}

// add keeps a path unless the sandbox has all of its route already.
func (p *programs) add(path string) {
	r, exists := p.targets.follow(path)
	has := func(stop string) bool { return p.shown(stop) || insideAny(p.paths, stop) }
	if exists && !r.within(has) && p.privacy.allows(r.end) {
		p.paths = append(p.paths, path)
	}
}

// addDir adds a folder of programs. Of one that must stay closed, such as the home, it adds the programs alone.
func (p *programs) addDir(dir string) {
	r, exists := p.targets.follow(dir)
	if !exists {
		return
	}
	open := p.shown(r.end) || p.privacy.allows(r.end)
	p.add(dir)
	if slices.Contains(p.scanned, r.end) {
		return
	}
	p.scanned = append(p.scanned, r.end)
	if !p.shown(r.end) {
		p.addInstallation(r.end)
	}
	entries, _ := os.ReadDir(r.end) // a folder that cannot be listed is shown as it is
	for _, entry := range entries {
		switch {
		case !open:
			p.addProgram(filepath.Join(dir, entry.Name()))
		case entry.Type()&os.ModeSymlink != 0:
			p.addProgram(filepath.Join(r.end, entry.Name()))
		}
	}
}

// addProgram adds a program, and the installation that it belongs to.
func (p *programs) addProgram(path string) {
	r, exists := p.targets.follow(path)
	if !exists || r.within(p.shown) || !Executable(r.end) {
		return
	}
	dir := filepath.Dir(r.end)
	if !p.shown(dir) && isBin(dir) {
		p.addDir(dir)
	} else {
		p.addInstallation(dir)
	}
	p.add(path)
}

func isBin(dir string) bool { return filepath.Base(dir) == "bin" || filepath.Base(dir) == "sbin" }

// addInstallation adds what the programs in a folder load.
func (p *programs) addInstallation(dir string) {
	if slices.Contains(p.installations, dir) {
		return
	}
	p.installations = append(p.installations, dir)
	if above, _, found := strings.Cut(dir+"/", "/node_modules/"); found {
		p.add(filepath.Join(above, "node_modules"))
	}
	if !isBin(dir) {
		return
	}
	prefix := filepath.Dir(dir)
	if slices.ContainsFunc(below([]string{prefix}, wholeToolchains...), store.Exists) {
		p.add(prefix)
	}
	parts := installedParts
	if !p.privacy.allows(prefix) { // in the home, a folder such as share is the user's own
		parts = []string{"lib", "libexec"}
	}
	for _, part := range parts {
		p.add(filepath.Join(prefix, part))
	}
}
