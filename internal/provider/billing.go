package provider

import (
	"context"
	"os/exec"
	"slices"
	"time"

	"github.com/synod/synod/internal/proc"
)

const probeTimeout = 20 * time.Second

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

// Setup is what Inspect found out.
type Setup struct {
	Billing string
	Args    []string
	Unset   []string
	Login   Login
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
	loggedIn := func() bool {
		_, err := i.Ask(ctx, i.Shell.Without(keys...), statusArgs...)
		return err == nil
	}
	switch key := i.firstSet(keys...); {
	case key == "" && i.Probing != ProbeAlways:
		return Setup{Billing: ownLogin}
	case key == "" && loggedIn():
		return Setup{Billing: ownLogin, Login: LoginPresent}
	case key == "":
		return Setup{Billing: ownLogin, Login: LoginMissing}
	case !i.PreferKey && i.Probing == ProbeNever:
		return Setup{Billing: ownLogin + " if it has one, else the API key in " + key}
	case !i.PreferKey && loggedIn():
		return Setup{Billing: ownLogin + "; " + key + " is withheld", Unset: keys, Login: LoginPresent}
	default:
		return byKey(key)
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
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, i.Command[0], slices.Concat(i.Command[1:], args)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = "/", env.With("PWD=/"), time.Second
	out, err := cmd.CombinedOutput()
	return string(out), err
}
