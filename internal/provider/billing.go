package provider

import (
	"context"
	"os/exec"
	"slices"
	"time"

	"github.com/synod/synod/internal/proc"
)

const loginProbeTimeout = 15 * time.Second

// Installation is a provider's program and the shell that it will be started from.
type Installation struct {
	Command []string
	Shell   proc.Environment
	// PreferKey lets an API key in the environment pay, even where the CLI is logged in.
	PreferKey bool
	Inherit   bool
}

// Setup is what Inspect found out.
type Setup struct {
	Billing string
	Args    []string
	Unset   []string
}

// billing keeps a stray API key from silently replacing a subscription.
// statusArgs make the CLI exit 0 if it has a login of its own.
func (i Installation) billing(ctx context.Context, keys []string, statusArgs ...string) Setup {
	set := slices.IndexFunc(keys, func(key string) bool { return i.Shell.Get(key) != "" })
	if set < 0 {
		return Setup{Billing: "its own login"}
	}
	if !i.PreferKey && i.loggedIn(ctx, i.Shell.Without(keys...), statusArgs) {
		return Setup{Billing: "its own login; " + keys[set] + " is withheld", Unset: keys}
	}
	return Setup{Billing: "the API key in " + keys[set]}
}

func (i Installation) loggedIn(ctx context.Context, env proc.Environment, statusArgs []string) bool {
	ctx, cancel := context.WithTimeout(ctx, loginProbeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, i.Command[0], slices.Concat(i.Command[1:], statusArgs)...)
	// Away from the repository, whose settings the CLI would obey.
	cmd.Dir, cmd.Env = "/", env.With("PWD=/")
	return cmd.Run() == nil
}
