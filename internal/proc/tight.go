package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

var (
	systemDirs = []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/gnu/store", "/snap",
		"/var/lib/snapd/snap", "/home/linuxbrew/.linuxbrew", "/sys/devices/system/cpu",
	}
	// toolVariables name a toolchain's folder.
	toolVariables = []string{"GOROOT", "JAVA_HOME", "MAVEN_HOME", "GRADLE_HOME", "PYENV_ROOT", "RBENV_ROOT", "ASDF_DIR"}
	// plainVariables choose a toolchain or shape a build, and hold no secret.
	plainVariables = []string{
		"PATH", "LANG", "LC_ALL", "TZ", "RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION",
		"DEVELOPER_DIR", "SDKROOT",
	}
	plainGoSettings = []string{"GOTOOLCHAIN", "GOEXPERIMENT", "CGO_ENABLED"}
	// plainGoFlags choose what is built. The others may name a program, a file or a secret.
	plainGoFlags = []string{"tags", "mod", "buildvcs", "trimpath"}
	// offlineVariables make package managers use what has been downloaded, and say at once what has not.
	offlineVariables = []string{
		"GOPROXY=off", "CARGO_NET_OFFLINE=true", "RUSTUP_AUTO_INSTALL=0", "UV_OFFLINE=1", "PIP_NO_INDEX=1",
		"npm_config_offline=true", "npm_config_update_notifier=false", "YARN_ENABLE_NETWORK=0",
		"COREPACK_ENABLE_NETWORK=0", "MISE_OFFLINE=1",
		// Maven would refuse what it has downloaded from a mirror, which only the user's settings name.
		"MAVEN_OPTS=-Daether.enhancedLocalRepository.trackingFilename=none",
	}
)

// Tight runs a shell command that a model wrote, with both its streams on stdout. It has no network, none of the
// user's environment and a home of its own, and sees only the system, the toolchains and downloaded dependencies.
//
// The caller sets the sandbox's Own and Lent. To keep what is built between commands, it sets the sandbox's Cache.
func Tight(c run.SandboxConfig, shell Environment, command, dir string) Job {
	_, shell = withoutSnapLaunchers([]string{"/bin/sh"}, shell)
	private := shell.privacy()
	s := &Sandbox{Mechanism: c.Mechanism, Program: c.Program, Offline: true, Home: privateHome(shell)}
	for _, system := range systemDirs {
		s.Visible = append(s.Visible, around(system, existing(shell.Get("HOME")))...)
	}
	system := existing(s.Visible...)
	s.Visible = append(s.Visible, programPaths(shell, func(path string) bool { return insideAny(system, path) })...)

	env := tightEnvironment(shell, dir)
	tools := slices.Concat(env.paths(toolVariables...), env.paths("GOMODCACHE", "COREPACK_HOME"), s.Home.targets())
	tools = append(tools, below(env.paths("GRADLE_RO_DEP_CACHE"), "modules-2")...)
	s.Visible = append(s.Visible, slices.DeleteFunc(tools, func(tool string) bool { return !private.allows(tool) })...)
	s.Hide(private.private...)
	// The address of a module's repository may hold a token.
	s.Hidden = append(s.Hidden, below(env.paths("GOMODCACHE"), "cache/vcs")...)
	return Job{Argv: []string{"/bin/sh", "-c", "exec 2>&1\n" + command}, Dir: dir, Sandbox: s, Set: env}
}

func tightEnvironment(shell Environment, dir string) Environment {
	env := shell.Only(slices.Concat(toolVariables, plainVariables)...).With(offlineVariables...)
	env = env.With("MISE_TRUSTED_CONFIG_PATHS=" + dir) // the command may run the project's code anyway
	// What a command changes is undone, so no result of it may be kept. Python takes a file of the same size and
	// second for unchanged, and Go does not see what a test's subprocess has read.
	env = env.With("PYTHONDONTWRITEBYTECODE=1", "GOFLAGS="+uncachedGoFlags(shell))
	for _, name := range plainGoSettings {
		if value := shell.goSetting(name); value != "" {
			env = env.With(name + "=" + value)
		}
	}
	for _, downloads := range []struct{ variable, dir string }{
		{"GOMODCACHE", shell.goModules()},
		{"COREPACK_HOME", shell.ofHome(".cache/node/corepack")},
		{"GRADLE_RO_DEP_CACHE", shell.ofHome(".gradle/caches")},
	} {
		if store.Exists(downloads.dir) {
			env = env.With(downloads.variable + "=" + downloads.dir)
		}
	}
	return env
}

func uncachedGoFlags(shell Environment) string {
	var flags []string
	for flag := range strings.FieldsSeq(shell.goSetting("GOFLAGS")) {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if slices.Contains(plainGoFlags, name) {
			flags = append(flags, flag)
		}
	}
	return strings.Join(append(flags, "-count=1"), " ")
}

// Hide closes those of the paths that a tight sandbox would show with the system's folders, such as /opt.
func (s *Sandbox) Hide(paths ...string) {
	system := existing(systemDirs...)
	for _, path := range existing(paths...) {
		if insideAny(system, path) && !slices.Contains(system, path) {
			s.Hidden = append(s.Hidden, path)
		}
	}
}

// around returns a folder, or its entries apart from the closed folders if it holds one.
func around(dir string, closed []string) []string {
	target := resolved(dir)
	if !slices.ContainsFunc(closed, func(path string) bool { return inside(target, path) }) {
		return []string{dir}
	}
	if slices.Contains(closed, target) {
		return nil
	}
	var paths []string
	entries, _ := os.ReadDir(dir) // what cannot be listed stays closed
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			paths = append(paths, around(filepath.Join(dir, entry.Name()), closed)...)
		}
	}
	return paths
}

// withAlternates adds the stores from which git's object stores borrow, as after `git clone --reference`.
func withAlternates(paths []string) []string {
	paths = slices.Clone(paths)
	for i := 0; i < len(paths); i++ {
		if filepath.Base(paths[i]) != "objects" {
			continue
		}
		list, _ := os.ReadFile(filepath.Join(paths[i], "info", "alternates")) // most have none
		for dir := range strings.SplitSeq(string(list), "\n") {
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(paths[i], dir)
			}
			isStore := filepath.Base(resolved(dir)) == "objects" && store.Exists(filepath.Join(dir, "pack"))
			if isStore && !slices.Contains(paths, dir) {
				paths = append(paths, dir)
			}
		}
	}
	return paths
}
