package proc

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/store"
)

var (
	// privateInHome are where programs keep logins and keys, below the user's home.
	privateInHome = []string{
		".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".git-credentials", ".npmrc", ".pypirc",
		".yarnrc.yml", ".bunfig.toml", ".cargo/credentials", ".cargo/credentials.toml", ".m2/settings.xml",
		".gradle/gradle.properties", ".config/gh", ".config/gcloud", ".config/synod", ".config/opencode",
		".local/state/synod", ".local/share/keyrings", ".local/share/opencode", ".claude", ".claude.json", ".codex",
		".gemini", ".qwen", ".copilot", ".cursor", "Library/Keychains",
	}
	// privateVariables move such a place.
	privateVariables = []string{
		store.HomeVariable, store.SharedVariable, "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GNUPGHOME", "GH_CONFIG_DIR",
		"GLAB_CONFIG_DIR",
	}
	// broadVariables name folders that many programs share.
	broadVariables = []string{
		"HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR", "CARGO_HOME",
		"GRADLE_USER_HOME",
	}
	broadDirs = []string{
		"/home", "/Users", "/root", "/tmp", "/var/tmp", "/var/lib", "/run/user", "/etc", "/proc", "/dev",
	}
	// privateNames give away a folder that holds logins, wherever it is.
	privateNames = []string{".ssh", ".aws", ".netrc", ".git-credentials", "credentials.toml", ".credentials.json"}
)

// privatePaths lists the places of the user's logins and keys, whether or not they exist.
func (e Environment) privatePaths() []string {
	paths := e.inHome(privateInHome...)
	for _, dir := range e.paths("XDG_STATE_HOME", "XDG_CONFIG_HOME") {
		paths = append(paths, filepath.Join(dir, "synod"))
	}
	for _, dir := range e.paths("XDG_CONFIG_HOME") {
		paths = append(paths, filepath.Join(dir, "gh"))
	}
	return slices.Concat(paths, e.Without("GLAB_CONFIG_DIR").GLabConfigDirs(), e.paths(privateVariables...))
}

// GLabConfigDirs lists where glab may keep its settings and tokens, in the order in which it looks.
func (e Environment) GLabConfigDirs() []string {
	if chosen := e.paths("GLAB_CONFIG_DIR"); len(chosen) > 0 {
		return chosen
	}
	dirs := e.inHome(".config/glab-cli")
	for _, dir := range e.paths("XDG_CONFIG_HOME") {
		dirs = append(dirs, filepath.Join(dir, "glab-cli"))
	}
	return append(dirs, e.inHome("Library/Application Support/glab-cli")...)
}

// privacy knows which folders must not be opened to a sandbox or an agent. Its paths hold no links.
type privacy struct{ private, broad []string }

func (e Environment) privacy() privacy {
	var p privacy
	for _, path := range e.privatePaths() {
		p.private = append(p.private, resolved(path))
	}
	for _, path := range slices.Concat(e.paths(broadVariables...), broadDirs) {
		p.broad = append(p.broad, resolved(path))
	}
	return p
}

func (p privacy) allows(path string) bool {
	path = resolved(path)
	holds := func(other string) bool { return inside(path, other) }
	if insideAny(p.private, path) || slices.ContainsFunc(p.private, holds) || slices.ContainsFunc(p.broad, holds) {
		return false
	}
	return !slices.ContainsFunc(privateNames, func(name string) bool {
		_, err := os.Lstat(filepath.Join(path, name))
		return err == nil
	})
}

// MayOpen reports whether a folder can be opened without also opening the home, a folder that many programs share,
// or a place where logins are kept.
func (e Environment) MayOpen(dir string) bool { return filepath.IsAbs(dir) && e.privacy().allows(dir) }

// paths returns the values of those variables that hold an absolute path.
func (e Environment) paths(names ...string) []string {
	var paths []string
	for _, name := range names {
		if path := e.Get(name); filepath.IsAbs(path) {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths
}

// inHome makes paths below the home absolute. Without a home there are none.
func (e Environment) inHome(names ...string) []string {
	var paths []string
	for _, home := range e.paths("HOME") {
		for _, name := range names {
			paths = append(paths, filepath.Join(home, name))
		}
	}
	return paths
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(resolved(parent), filepath.Base(path))
}
