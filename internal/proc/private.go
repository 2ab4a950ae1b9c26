package proc

import (
	"os"
	"path/filepath"
	"slices"
)

var (
	// privateInHome are where programs keep logins and keys, below the user's home.
	privateInHome = []string{
		".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".git-credentials", ".npmrc", ".pypirc",
		".yarnrc.yml", ".bunfig.toml", ".cargo/credentials", ".cargo/credentials.toml", ".m2/settings.xml",
		".gradle/gradle.properties", ".config/gh", ".config/gcloud", ".config/synod", ".config/opencode",
		".local/state/synod", ".local/share/keyrings", ".local/share/opencode", ".claude", ".claude.json", ".codex",
		".gemini", ".qwen", ".copilot", ".cursor", ".cache/huggingface", "Library/Keychains",
	}
	// privateVariables move such a place.
	privateVariables = []string{"SYNOD_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GNUPGHOME", "GH_CONFIG_DIR"}
	// broadVariables name folders that many programs share.
	broadVariables = []string{
		"HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR", "CARGO_HOME",
		"GRADLE_USER_HOME",
	}
	broadDirs = []string{"/home", "/Users", "/root", "/tmp", "/var/tmp", "/var/lib", "/run/user", "/etc", "/proc", "/dev"}
	// privateNames give away a folder that holds logins, wherever it is.
	privateNames = []string{".ssh", ".aws", ".netrc", ".git-credentials", "credentials.toml", ".credentials.json"}
)

// privatePaths lists the places of the user's logins and keys, whether or not they exist.
func (e Environment) privatePaths() []string {
	paths := e.inHome(privateInHome...)
	return append(paths, e.paths(privateVariables...)...)
}

// Broad reports whether opening a folder would also open the home, a folder that many programs share, or a login.
func (e Environment) Broad(dir string) bool {
	dir = resolved(dir)
	for _, path := range slices.Concat(e.privatePaths(), e.paths(broadVariables...), broadDirs) {
		if under(dir, path) {
			return true
		}
	}
	return slices.ContainsFunc(privateNames, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// Private reports whether a path lies in a place of the user's logins and keys.
func (e Environment) Private(path string) bool {
	return slices.ContainsFunc(e.privatePaths(), func(private string) bool { return under(resolved(private), path) })
}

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
