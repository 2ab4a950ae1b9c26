package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Environment is a list of NAME=value pairs.
type Environment []string

// forgeTokens are withheld from everything but synod's own calls to the forge.
var forgeTokens = []string{
	"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
	"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN",
	// Each of these holds the token of a job in GitLab's CI.
	"CI_JOB_TOKEN", "CI_REPOSITORY_URL", "CI_REGISTRY_PASSWORD", "CI_DEPENDENCY_PROXY_PASSWORD",
}

// withheld names what else an agent must not inherit from the calling shell. A final * matches any ending.
var withheld = []string{
	// These lead to the user's repository and to synod's server.
	"GIT_*", "TEMPORAL_*", "SYNOD_REQUEST", "SYNOD_SCRATCH", "SYNOD_SLOT", "VIRTUAL_ENV", "PWD", "OLDPWD",
	// These tell an agent CLI that it runs inside another.
	"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PROJECT_DIR",
	"CODEX_SANDBOX*", "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE",
}

// searchPaths hold folders from which code is loaded.
var searchPaths = []string{"PATH", "PYTHONPATH", "NODE_PATH", "PERL5LIB", "RUBYLIB", "CLASSPATH"}

// ForAgents is the calling shell's environment without what would lead back into the user's checkout.
func ForAgents(shell Environment, checkout string) Environment {
	env := shell.Without(withheld...).Without(forgeTokens...)
	home := shell.Get("HOME")
	for _, name := range searchPaths {
		value := env.Get(name)
		if value == "" {
			continue
		}
		kept := slices.DeleteFunc(filepath.SplitList(value), func(dir string) bool {
			// A relative entry would run the reviewed repository's programs. A checkout
			// that holds the whole home, as for dotfiles, holds the user's tools too.
			return name == "PATH" && !filepath.IsAbs(dir) || under(checkout, dir) && !under(checkout, home)
		})
		env = env.With(name + "=" + strings.Join(kept, string(os.PathListSeparator)))
	}
	return env
}

// ForGit is the calling shell's environment as synod's own calls of git get it. Filters run in private checkouts,
// where a relative entry of the PATH would find a program that an agent has written.
func ForGit(shell Environment) Environment {
	relative := func(dir string) bool { return !filepath.IsAbs(dir) }
	dirs := slices.DeleteFunc(filepath.SplitList(shell.Get("PATH")), relative)
	env := shell.Without("TEMPORAL_*", "PWD", "OLDPWD").Without(forgeTokens...)
	return env.With("PATH=" + strings.Join(dirs, string(os.PathListSeparator)))
}

func under(dir, path string) bool {
	if filepath.IsAbs(path) {
		path = resolved(path)
	}
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// inside is under for clean, absolute paths. It follows no link.
func inside(dir, path string) bool {
	rest, found := strings.CutPrefix(path, dir)
	return found && (rest == "" || rest[0] == '/' || dir == "/")
}

func insideAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return inside(dir, path) })
}

// withJavaProperty sets a property of every JVM, which heeds neither HOME nor TMPDIR.
func (e Environment) withJavaProperty(name, value string) Environment {
	return e.withJavaOption("JAVA_TOOL_OPTIONS", name, value)
}

func (e Environment) withJavaOption(variable, name, value string) Environment {
	options := e.Get(variable) + ` "-D` + name + "=" + value + `"`
	return e.With(variable + "=" + strings.TrimSpace(options))
}

// Get returns a variable's value.
func (e Environment) Get(name string) string {
	prefix := name + "="
	for _, pair := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(pair, prefix); ok {
			return value
		}
	}
	return ""
}

// With sets variables.
func (e Environment) With(pairs ...string) Environment {
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		e = append(e.Without(name), pair)
	}
	return e
}

// Without drops variables. A final * in a name matches any ending.
func (e Environment) Without(names ...string) Environment {
	return slices.DeleteFunc(slices.Clone(e), func(pair string) bool { return named(pair, names) })
}

// Only keeps the variables that Without would drop.
func (e Environment) Only(names ...string) Environment {
	return slices.DeleteFunc(slices.Clone(e), func(pair string) bool { return !named(pair, names) })
}

func named(pair string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		if prefix, ok := strings.CutSuffix(name, "*"); ok {
			return strings.HasPrefix(pair, prefix)
		}
		return strings.HasPrefix(pair, name+"=")
	})
}

// LookPath finds a program on this environment's PATH.
func (e Environment) LookPath(name string) (string, bool) {
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if path := filepath.Join(dir, name); filepath.IsAbs(path) && Executable(path) {
			return path, true
		}
	}
	return "", false
}

// Executable reports whether path is a file that can be run.
func Executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
