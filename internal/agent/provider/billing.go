package provider

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/synod/synod/internal/proc"
)

// askTimeout only ends a CLI that hangs: on a busy machine, one can take half a minute to start.
const askTimeout = 2 * time.Minute

// ErrSilent is a CLI that said neither yes nor no.
var ErrSilent = errors.New("it did not end in time")

// Installation is a provider's program and the shell that it will be started from.
type Installation struct {
	Command []string
	Shell   proc.Environment
	// PreferKey lets an API key in the environment pay, even where the CLI is logged in.
	PreferKey bool
	Inherit   bool
	Probing   Probing
}

// Probing says how freely Inspect may start the CLI to ask about its login.
type Probing int

// The ways of probing.
const (
	ProbeIfItMatters Probing = iota
	ProbeNever
	ProbeAlways
)

// SandboxProber is an adapter whose CLI has a sandbox of its own, which can be tried without a model.
type SandboxProber interface {
	ProbeSandbox(ctx context.Context, installed Installation) error
}

// Setup is what Inspect found out.
type Setup struct {
	Billing string
	Args    []string
	Unset   []string
	Login   Login
	// Unfit says why the CLI must not join a roster unasked, although it may have a login. It has a next step.
	Unfit error
}

// Login is whether a CLI has credentials. Only a call shows whether they are good.
type Login string

// The states of a login.
const (
	LoginUnknown Login = ""
	LoginPresent Login = "present"
	LoginMissing Login = "missing"
)

const ownLogin = "its own login"

// billing keeps a stray API key from silently replacing a subscription.
// statusArgs make the CLI exit 0 if it has a login of its own.
func (i Installation) billing(ctx context.Context, keys []string, statusArgs ...string) Setup {
	key := i.firstSet(keys...)
	switch {
	case key == "" && i.Probing != ProbeAlways:
		return Setup{Billing: ownLogin}
	case key == "":
		return Setup{Billing: ownLogin, Login: i.login(ctx, keys, statusArgs)}
	case i.PreferKey:
		return byKey(key)
	case i.Probing == ProbeNever:
		return Setup{Billing: ownLogin + " if it has one, else the API key in " + key}
	}
	switch i.login(ctx, keys, statusArgs) {
	case LoginMissing:
		return byKey(key)
	case LoginPresent:
		return Setup{Billing: ownLogin + "; " + key + " is withheld", Unset: keys, Login: LoginPresent}
	default:
		return Setup{Billing: ownLogin + ", which it did not confirm in time; " + key + " is withheld", Unset: keys}
	}
}

func (i Installation) login(ctx context.Context, keys, statusArgs []string) Login {
	_, err := i.Ask(ctx, i.Shell.Without(keys...), statusArgs...)
	switch {
	case err == nil:
		return LoginPresent
	case errors.Is(err, ErrSilent):
		return LoginUnknown
	default:
		return LoginMissing
	}
}

func byKey(variable string) Setup {
	return Setup{Billing: "the API key in " + variable, Login: LoginPresent}
}

func (i Installation) firstSet(variables ...string) string {
	if set := slices.IndexFunc(variables, func(name string) bool { return i.Shell.Get(name) != "" }); set >= 0 {
		return variables[set]
	}
	return ""
}

// Ask runs the CLI for something that calls no model. It starts away from the repository, whose settings it would obey.
func (i Installation) Ask(ctx context.Context, env proc.Environment, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, i.Command[0], slices.Concat(i.Command[1:], args)...)
	cmd.Dir = "/"
	cmd.Env = env.With("PWD=/")
	cmd.WaitDelay = time.Second
	// Several CLIs are launchers, whose child would outlive them.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.CombinedOutput()
	if err != nil && ctx.Err() != nil {
		err = ErrSilent
	}
	return string(out), err
}
