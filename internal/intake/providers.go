package intake

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/provider"
	"github.com/synod/synod/internal/run"
)

func (d *draft) resolveProviders(ctx context.Context) error {
	d.spec.Providers = map[string]run.Provider{}
	billing := map[string]string{}
	for i, seat := range d.spec.Seats {
		if _, done := d.spec.Providers[seat.Provider]; !done {
			resolved, pays, err := d.resolve(ctx, seat.Provider)
			if err != nil {
				return err
			}
			d.spec.Providers[seat.Provider], billing[seat.Provider] = resolved, pays
		}
		d.spec.Seats[i].Billing = billing[seat.Provider]
	}
	return nil
}

func (d *draft) resolve(ctx context.Context, name string) (resolved run.Provider, billing string, err error) {
	own := d.Config.Providers[name]
	if err := d.consent(name); err != nil {
		return resolved, "", err
	}
	if resolved.Command, err = d.program(name); err != nil {
		return resolved, "", err
	}
	if resolved.Adapter = cmp.Or(own.Adapter, provider.Command); own.Adapter == "" && slices.Contains(provider.Vendors, name) {
		resolved.Adapter = name
	}
	adapter, known := provider.Lookup(resolved.Adapter)
	if !known {
		return resolved, "", fault.Usage("providers.%s: there is no adapter %q", name, own.Adapter).
			Next("choose %s or %s", strings.Join(provider.Vendors, ", "), provider.Command)
	}
	if resolved.Inherit = own.Inherit && config.Trusted(d.Home, d.project); own.Inherit && !resolved.Inherit {
		d.note("%s does not get your hooks, skills and MCP servers here until you run `synod trust`.", name)
	}
	setup := adapter.Inspect(ctx, provider.Installation{Command: resolved.Command, Shell: d.agentEnv, PreferKey: own.Auth.Value == config.AuthAPIKey, Inherit: resolved.Inherit})
	resolved.Args, resolved.Unset = slices.Concat(setup.Args, own.Args), setup.Unset
	return resolved, setup.Billing, nil
}

func (d *draft) consent(name string) error { return config.Consent(d.spec.UserConfig, d.project, name) }

// program is a provider's command with an absolute path, since it will start in another folder.
func (d *draft) program(name string) ([]string, error) {
	own, configured := d.Config.Providers[name]
	if !configured && !slices.Contains(provider.Vendors, name) {
		if _, withheld := d.Config.Withheld.Providers[name]; withheld {
			return nil, untrusted("the provider " + name)
		}
		return nil, fault.Usage("unknown provider %q", name).
			Next("choose one of %s, or add [providers.%s] to %s", strings.Join(d.providerNames(), ", "), name, d.Home.ConfigFile)
	}
	command := slices.Clone(own.Command)
	if len(command) == 0 {
		command = []string{cmp.Or(own.Adapter, name)}
	}
	path := command[0]
	switch {
	case filepath.IsAbs(path):
	case strings.HasPrefix(path, "~/"):
		path = filepath.Join(d.Shell.Get("HOME"), path[1:])
	case !strings.Contains(path, "/"):
		path, _ = d.agentEnv.LookPath(path)
	case d.CI:
		return nil, fault.Usage("under --ci, the provider %s may not be a file of the checkout, which the change controls", name).
			Next("install it, and name it by an absolute path")
	default:
		path = filepath.Join(d.spec.Repository.Root, path)
	}
	if !proc.Executable(path) {
		return nil, fault.Usage("the provider %s is not installed: there is no program %s", name, command[0]).
			Next("install it, correct its command under [providers.%s], or leave it out with --workers", name)
	}
	command[0] = path
	return command, nil
}

// seatFallbacks makes sure now that each seat's fallback could take over.
func (d *draft) seatFallbacks(ctx context.Context) error {
	if d.spec.Policy.OnLimit != run.LimitFallback || len(d.spec.Seats) == 0 {
		return nil
	}
	for i, seat := range d.spec.Seats {
		written := cmp.Or(d.Config.Fallback[seat.Name], d.Config.Fallback[seat.Provider])
		fallback, valid := run.ParseSeat(written)
		if written == "" {
			continue
		}
		if !valid {
			return fault.Usage("the fallback of %s, %q, is no seat", seat.Name, written).Next("write provider[:model][@effort] under [fallback]")
		}
		if _, done := d.spec.Providers[fallback.Provider]; !done {
			resolved, _, err := d.resolve(ctx, fallback.Provider)
			if err != nil {
				return err
			}
			d.spec.Providers[fallback.Provider] = resolved
		}
		d.spec.Seats[i].Fallback = written
	}
	if !slices.ContainsFunc(d.spec.Seats, func(s run.Seat) bool { return s.Fallback != "" }) {
		return fault.Usage("--on-limit fallback needs a fallback, and no seat has one").Next(`add [fallback] to the config, with a line such as claude = "codex"`)
	}
	return nil
}
