package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// withoutSnapLaunchers puts the programs of classic snaps, such as go and node, before their launchers on the PATH.
// A launcher needs snapd's socket and a privileged helper, and no sandbox can allow those.
func withoutSnapLaunchers(argv []string, env Environment) ([]string, Environment) {
	var dirs []string
	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		for _, program := range snapPrograms(dir) {
			if !slices.Contains(dirs, filepath.Dir(program)) {
				dirs = append(dirs, filepath.Dir(program))
			}
		}
		dirs = append(dirs, dir)
	}
	if program, isSnap := snapProgram(argv[0]); isSnap {
		argv = append([]string{program}, argv[1:]...)
	}
	if len(dirs) == 0 {
		return argv, env
	}
	return argv, env.With("PATH=" + strings.Join(dirs, string(os.PathListSeparator)))
}

func snapPrograms(dir string) []string {
	if !strings.HasSuffix(filepath.Clean(dir), "/snap/bin") {
		return nil
	}
	var programs []string
	launchers, _ := os.ReadDir(dir) // there may be no snap installed
	for _, launcher := range launchers {
		if program, isSnap := snapProgram(filepath.Join(dir, launcher.Name())); isSnap {
			programs = append(programs, program)
		}
	}
	return programs
}

// snapProgram finds what a launcher would start. The last link to the snap command is named SNAP or SNAP.APP.
func snapProgram(launcher string) (string, bool) {
	r, exists := follow(launcher)
	if !exists || filepath.Base(r.end) != "snap" {
		return "", false
	}
	for _, l := range r.links {
		root, name, found := strings.Cut(l.path, "/snap/bin/")
		if !found {
			continue
		}
		snap, app, named := strings.Cut(name, ".")
		if !named {
			app = snap
		}
		dir := filepath.Join(root, "snap", snap, "current")
		manifest, _ := os.ReadFile(filepath.Join(dir, "meta", "snap.yaml")) // an alias has none
		if !strings.Contains(string(manifest), "\nconfinement: classic") {
			continue
		}
		for _, bin := range []string{"bin", "usr/bin"} {
			if program := filepath.Join(dir, bin, app); Executable(program) {
				return program, true
			}
		}
	}
	return "", false
}
