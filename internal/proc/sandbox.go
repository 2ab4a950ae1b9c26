package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// Sandbox is what a job may touch. Every job also gets a temporary folder of its own.
type Sandbox struct {
	Mechanism run.SandboxKind `json:"mechanism"`
	Program   string          `json:"program,omitempty"`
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
	// Set has the variables that tools need in order to work inside.
	Set []string `json:"set,omitempty"`
	// Cache is where the tools in a tight sandbox keep what they have built. Without it, nothing is kept.
	Cache string `json:"cache,omitempty"`
	// Home replaces the user's home, in a sandbox that does not show that.
	Home PrivateHome `json:"home,omitzero"`
}

// FindSandbox returns the best mechanism that works on this machine, or else why there is none.
func FindSandbox(ctx context.Context, shell Environment) (run.SandboxConfig, error) {
	if runtime.GOOS == "darwin" {
		return probe(ctx, Sandbox{Mechanism: run.Seatbelt, Program: seatbeltProgram})
	}
	found, errBubblewrap := FindBubblewrap(ctx, shell)
	switch {
	case errBubblewrap == nil:
		return found, nil
	case landlockWorks():
		return run.SandboxConfig{Mechanism: run.Landlock}, nil
	default:
		return found, fmt.Errorf("%w, and the kernel has no Landlock of Linux 6.7 or later", errBubblewrap)
	}
}

// FindBubblewrap returns bubblewrap if it works here, or else why it does not.
func FindBubblewrap(ctx context.Context, shell Environment) (run.SandboxConfig, error) {
	program, installed := shell.LookPath("bwrap")
	if !installed {
		return run.SandboxConfig{Mechanism: run.Unconfined}, errors.New("bwrap is not on the PATH")
	}
	return probe(ctx, Sandbox{Mechanism: run.Bubblewrap, Program: program})
}

func probe(ctx context.Context, s Sandbox) (run.SandboxConfig, error) {
	s.Visible = []string{"/"}
	s.Offline = true
	argv := s.wrap([]string{"/bin/sh", "-c", ":"}, nil, "/", os.TempDir())
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = []string{}
	if out, err := cmd.CombinedOutput(); err != nil {
		err = fmt.Errorf("%s does not work here: %s (%w)", filepath.Base(s.Program), text.Line(string(out)), err)
		return run.SandboxConfig{Mechanism: run.Unconfined}, err
	}
	return run.SandboxConfig{Mechanism: s.Mechanism, Program: s.Program}, nil
}

func (s Sandbox) seesAll() bool { return slices.Contains(s.Visible, "/") }

// start starts a process inside the sandbox. temp is an empty folder that is removed when the job has ended.
func (s Sandbox) start(argv []string, attributes *os.ProcAttr, temp string) (*os.Process, error) {
	argv, env := withoutSnapLaunchers(argv, attributes.Env)
	tempInside := temp
	if s.Mechanism == run.Bubblewrap {
		tempInside = "/tmp" // one of its own
	} else {
		env = env.withJavaProperty("java.io.tmpdir", temp)
	}
	env = env.With("TMPDIR="+tempInside, "CLAUDE_CODE_TMPDIR="+tempInside).With(s.Set...)
	if s.seesAll() {
		env = withOwnGradleDaemons(env, tempInside)
	} else {
		home := filepath.Join(temp, "home")
		cache := cmp.Or(s.Cache, filepath.Join(temp, "cache"))
		if err := errors.Join(s.Home.create(home), os.MkdirAll(cache, store.DirMode)); err != nil {
			return nil, fmt.Errorf("prepare the command's home folder: %w", err)
		}
		env = env.With("HOME="+home, "XDG_CACHE_HOME="+cache, "GOCACHE="+filepath.Join(cache, "go-build"))
		env = env.withJavaProperty("user.home", home)
		s.Own = append(slices.Clone(s.Own), home, cache)
		s.Lent = withAlternates(s.Lent)
	}
	attributes.Env = env
	switch s.Mechanism {
	case run.Landlock:
		return s.startLandlocked(argv, attributes, temp)
	case run.Bubblewrap:
		return s.startInBubblewrap(argv, attributes)
	default:
		argv = s.wrap(argv, env, attributes.Dir, temp)
		return os.StartProcess(argv[0], argv, attributes)
	}
}

func (s Sandbox) wrap(argv []string, env Environment, dir, temp string) []string {
	if s.Mechanism == run.Seatbelt {
		return slices.Concat([]string{s.Program, "-p", s.seatbeltProfile(env, temp)}, argv)
	}
	return slices.Concat([]string{s.Program}, s.bubblewrapOptions(argv, env), []string{"--chdir", dir, "--"}, argv)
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
