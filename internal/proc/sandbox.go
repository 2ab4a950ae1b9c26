package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

var (
	systemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store"}
	// toolDirs hold compilers and downloaded packages under the user's home, and no credentials.
	toolDirs = []string{
		"go/pkg/mod", "sdk", ".cargo/bin", ".cargo/registry", ".rustup", ".nvm/versions", ".pyenv", ".rbenv",
		".asdf/installs", ".local/lib", ".local/share/mise/installs", ".local/share/uv/python", ".m2/repository",
	}
	toolVariables = []string{"GOROOT", "GOMODCACHE", "JAVA_HOME", "RUSTUP_HOME"}
	// caches are under the user's home. One with a tool is made if that is installed, since it could not make it itself.
	caches = []struct{ dir, tool string }{
		{".cache", "sh"}, {"Library/Caches", ""}, {".npm", "npm"}, {"go/pkg", "go"}, {".local/share/pnpm/store", "pnpm"}, {"Library/pnpm/store", ""},
		{".cargo/registry", "cargo"}, {".cargo/git", ""},
	}
	cacheVariables = []struct{ name, below string }{
		{"XDG_CACHE_HOME", ""}, {"GOCACHE", ""}, {"GOMODCACHE", ""}, {"GOPATH", "pkg"}, {"npm_config_cache", ""}, {"NPM_CONFIG_CACHE", ""},
		{"PNPM_HOME", "store"}, {"UV_CACHE_DIR", ""},
	}
	// nameServices have the sockets through which a host's name is looked up.
	nameServices = []string{"/run/systemd/resolve", "/run/nscd", "/run/resolvconf", "/run/NetworkManager/resolv.conf"}
)

// Fence is what a job may touch. Every job also gets a temporary folder of its own.
type Fence struct {
	Mechanism run.Mechanism `json:"mechanism"`
	Program   string        `json:"program,omitempty"`
	// Visible is what it can read and Shared what it can write, both except for Hidden.
	Visible []string `json:"visible"`
	Shared  []string `json:"shared,omitempty"`
	Hidden  []string `json:"hidden,omitempty"`
	// Lent can be read and Own can be written, even within Hidden.
	Lent []string `json:"lent,omitempty"`
	Own  []string `json:"own,omitempty"`
	// Guarded lies within Shared and stays read-only, where the mechanism can do that.
	Guarded []string `json:"guarded,omitempty"`
	Sockets []string `json:"sockets,omitempty"`
	Offline bool     `json:"offline,omitempty"`
}

// FindSandbox returns the best mechanism that works on this machine, or else why there is none.
func FindSandbox(ctx context.Context, shell Environment) (run.Confinement, error) {
	if runtime.GOOS == "darwin" {
		return probe(ctx, Fence{Mechanism: run.Seatbelt, Program: seatbeltProgram})
	}
	found, errBubblewrap := run.Confinement{Mechanism: run.Unconfined}, errors.New("bwrap is not on the PATH")
	if program, installed := shell.LookPath("bwrap"); installed {
		found, errBubblewrap = probe(ctx, Fence{Mechanism: run.Bubblewrap, Program: program})
	}
	switch {
	case errBubblewrap == nil:
		return found, nil
	case landlockWorks():
		return run.Confinement{Mechanism: run.Landlock}, nil
	default:
		return found, fmt.Errorf("%w, and the kernel has no Landlock of Linux 6.7 or later", errBubblewrap)
	}
}

func probe(ctx context.Context, f Fence) (run.Confinement, error) {
	f.Visible, f.Offline = []string{"/"}, true
	argv := f.wrap([]string{"/bin/sh", "-c", ":"}, nil, "/", os.TempDir())
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = []string{}
	if out, err := cmd.CombinedOutput(); err != nil {
		return run.Confinement{Mechanism: run.Unconfined}, fmt.Errorf("%s does not work here: %s (%w)", filepath.Base(f.Program), text.Line(string(out)), err)
	}
	return run.Confinement{Mechanism: f.Mechanism, Program: f.Program}, nil
}

// Loose is the fence for work that needs the user's tools, logins and network: it can read nearly
// everything, and write to the download caches and to what the user has named.
func Loose(c run.Confinement, shell Environment) *Fence {
	f := &Fence{Mechanism: c.Mechanism, Program: c.Program, Visible: []string{"/"}, Shared: slices.Clone(c.Writable), Sockets: slices.Concat(nameServices, c.Sockets)}
	for _, cache := range caches {
		dir := filepath.Join(shell.Get("HOME"), cache.dir)
		if _, installed := shell.LookPath(cache.tool); installed && filepath.IsAbs(dir) {
			_ = os.MkdirAll(dir, 0o700) // a cache that cannot be made is done without
		}
		f.Shared = append(f.Shared, dir)
	}
	for _, variable := range cacheVariables {
		if dir := shell.Get(variable.name); filepath.IsAbs(dir) {
			_ = os.MkdirAll(filepath.Join(dir, variable.below), 0o700)
			f.Shared = append(f.Shared, filepath.Join(dir, variable.below))
		}
	}
	return f
}

// Tight runs a shell command that a model wrote, with both its streams on stdout. It has no network
// and none of the user's environment, and sees only the system and its tools.
func Tight(c run.Confinement, shell Environment, command, dir string) Job {
	f, home := &Fence{Mechanism: c.Mechanism, Program: c.Program, Visible: slices.Clone(systemDirs), Offline: true}, shell.Get("HOME")
	dirs := filepath.SplitList(shell.Get("PATH"))
	for _, name := range toolVariables {
		dirs = append(dirs, shell.Get(name))
	}
	for _, dir := range toolDirs {
		dirs = append(dirs, filepath.Join(home, dir))
	}
	for _, dir := range dirs {
		if !under(dir, home) && !slices.ContainsFunc(systemDirs, func(system string) bool { return under(system, dir) }) {
			f.Visible = append(f.Visible, dir)
		}
	}
	return Job{
		Argv: []string{"/bin/sh", "-c", "exec 2>&1\n" + command}, Dir: dir, Fence: f,
		Set: shell.Only(slices.Concat(toolVariables, []string{"PATH", "HOME", "LANG"})...),
	}
}

func (f *Fence) seesAll() bool { return slices.Contains(f.Visible, "/") }

// start starts a process inside the fence. temp is its temporary folder, unless the mechanism gives it a /tmp of its own.
func (f *Fence) start(argv []string, attributes *os.ProcAttr, temp string) (*os.Process, error) {
	if f.Mechanism == run.Bubblewrap {
		temp = "/tmp"
	}
	env := Environment(attributes.Env).With("TMPDIR="+temp, "CLAUDE_CODE_TMPDIR="+temp)
	if !f.seesAll() {
		env = env.With("XDG_CACHE_HOME=" + filepath.Join(temp, "cache"))
	}
	if attributes.Env = env; f.Mechanism == run.Landlock {
		return f.startLandlocked(argv, attributes, temp)
	}
	argv = f.wrap(argv, env, attributes.Dir, temp)
	return os.StartProcess(argv[0], argv, attributes)
}

func (f *Fence) wrap(argv []string, env Environment, dir, temp string) []string {
	if f.Mechanism == run.Seatbelt {
		return slices.Concat([]string{f.Program, "-p", f.seatbeltProfile(temp)}, argv)
	}
	return slices.Concat([]string{f.Program}, f.bubblewrapOptions(argv, env), []string{"--chdir", dir, "--"}, argv)
}

// existing gives each absolute path that exists as the kernel knows it, with no links.
func existing(paths ...string) (resolved []string) {
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
			resolved = append(resolved, target)
		}
	}
	return resolved
}
