package proc

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/text"
)

// SandboxName is what a receipt says of its confinement.
const SandboxName = "bubblewrap"

var (
	systemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store"}
	// toolDirs hold compilers and downloaded packages under the user's home, and no credentials.
	toolDirs = []string{
		"go/pkg/mod", "sdk", ".cargo/bin", ".cargo/registry", ".rustup", ".nvm/versions", ".pyenv", ".rbenv",
		".asdf/installs", ".local/lib", ".local/share/mise/installs", ".local/share/uv/python", ".m2/repository",
	}
	cacheDirs     = []string{".cache", ".npm", "go/pkg"}
	toolVariables = []string{"GOROOT", "GOMODCACHE", "JAVA_HOME", "RUSTUP_HOME"}
)

// Sandbox confines a command that a model wrote: it has no network and none of the user's
// environment, sees only the system and its tools, and writes only where it is allowed to.
type Sandbox struct {
	program string
	shell   Environment
}

// FindSandbox returns a sandbox that has been seen to work on this machine.
// flag names what needs it.
func FindSandbox(ctx context.Context, shell Environment, flag string) (Sandbox, error) {
	program, ok := shell.LookPath("bwrap")
	if !ok {
		return Sandbox{}, fault.Usage("%s needs a sandbox, and bwrap is not on the PATH", flag).Next("install bubblewrap (Linux only), or leave out %s", flag)
	}
	s := Sandbox{program: program, shell: shell}
	probe := s.Job("true", "/", nil, nil)
	cmd := exec.CommandContext(ctx, probe.Argv[0], probe.Argv[1:]...)
	cmd.Env = probe.Set
	if out, err := cmd.CombinedOutput(); err != nil {
		return Sandbox{}, fault.Usage("%s needs a sandbox, and bwrap does not work here: %s (%w)", flag, text.Line(string(out)), err).
			Next("allow unprivileged user namespaces, or leave out %s", flag)
	}
	return s, nil
}

// Job runs a shell command in dir, with both its streams on stdout.
func (s Sandbox) Job(command, dir string, writable, readable []string) Job {
	argv := []string{s.program, "--unshare-all", "--new-session", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"}
	home := s.shell.Get("HOME")
	if home != "" && home != "/" {
		argv = append(argv, "--tmpfs", home)
	}
	for _, path := range slices.Concat(s.visible(home), readable) {
		argv = append(argv, "--ro-bind-try", path, path)
	}
	for _, path := range writable {
		argv = append(argv, "--bind", path, path)
	}
	return Job{
		Argv: append(argv, "--chdir", dir, "--", "/bin/sh", "-c", "exec 2>&1\n"+command),
		Dir:  dir,
		Set:  s.shell.Only(slices.Concat(toolVariables, []string{"PATH", "HOME", "LANG"})...),
	}
}

// Fence is a looser confinement, for work that needs the user's tools, logins and network: the job can write
// only to the named folders, to download caches and to a /tmp of its own, and sees nothing else of hidden.
func (s Sandbox) Fence(job Job, hidden string, writable, readable []string) Job {
	argv := []string{s.program, "--unshare-all", "--share-net", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"}
	argv = append(argv, "--tmpfs", "/tmp")
	// The user's home and tools may themselves lie under /tmp.
	home := s.shell.Get("HOME")
	for _, path := range slices.Concat([]string{home}, filepath.SplitList(s.shell.Get("PATH")), job.Argv[:1]) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && resolved != "/tmp" && under("/tmp", resolved) {
			argv = append(argv, "--ro-bind", resolved, resolved)
		}
	}
	argv = append(argv, "--tmpfs", hidden)
	for _, path := range readable {
		argv = append(argv, "--ro-bind-try", path, path)
	}
	for _, cache := range cacheDirs {
		if dir := filepath.Join(home, cache); filepath.IsAbs(home) && !under(dir, hidden) && os.MkdirAll(dir, 0o700) == nil {
			argv = append(argv, "--bind", dir, dir)
		}
	}
	for _, path := range writable {
		argv = append(argv, "--bind-try", path, path)
	}
	job.Argv, job.Set = slices.Concat(argv, []string{"--chdir", job.Dir, "--"}, job.Argv), append(job.Set, "TMPDIR=/tmp")
	return job
}

func (s Sandbox) visible(home string) []string {
	dirs := filepath.SplitList(s.shell.Get("PATH"))
	for _, name := range toolVariables {
		dirs = append(dirs, s.shell.Get(name))
	}
	for _, dir := range toolDirs {
		dirs = append(dirs, filepath.Join(home, dir))
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool {
		_, err := os.Stat(dir)
		inSystem := slices.ContainsFunc(systemDirs, func(system string) bool {
			rel, err := filepath.Rel(system, dir)
			return err == nil && filepath.IsLocal(rel)
		})
		return err != nil || !filepath.IsAbs(dir) || inSystem || under(dir, home)
	})
	return slices.Concat(systemDirs, dirs)
}
