package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Inheriting runs git in another environment than this process's, unless that is nil.
func (r Repo) Inheriting(shell []string) Repo {
	r.shell = shell
	return r
}

func (r Repo) environment() []string {
	if r.shell == nil {
		return os.Environ()
	}
	return slices.Clone(r.shell)
}

func (r Repo) getenv(name string) string {
	for _, pair := range slices.Backward(slices.Concat(r.environment(), r.env)) {
		if value, found := strings.CutPrefix(pair, name+"="); found {
			return value
		}
	}
	return ""
}

// program is the git on the inherited PATH, or else on this process's.
func (r Repo) program() string {
	if r.shell == nil {
		return "git"
	}
	for _, dir := range filepath.SplitList(r.getenv("PATH")) {
		path, err := exec.LookPath(filepath.Join(dir, "git"))
		if err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return "git"
}

// ConfigHome is the folder under which git looks for the user's ignore rules and attributes.
func (r Repo) ConfigHome() string {
	if dir := r.getenv("XDG_CONFIG_HOME"); dir != "" {
		return dir
	}
	return filepath.Join(r.getenv("HOME"), ".config")
}
