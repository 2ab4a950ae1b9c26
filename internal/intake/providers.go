package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

func (d *draft) resolveProviders(ctx context.Context) error {
	d.spec.Providers = map[string]run.Provider{}
	billing := map[string]string{}
	for i, seat := range d.spec.Seats {
		if seat.Runner == run.RunnerNative {
			d.spec.Seats[i].Billing = "the calling agent"
			if err := d.consent(seat.Provider); err != nil {
				return err
			}
			continue
		}
		if _, done := d.spec.Providers[seat.Provider]; !done {
			resolved, setup, err := d.resolve(ctx, seat.Provider)
			if err != nil {
				return err
			}
			d.spec.Providers[seat.Provider] = resolved
			billing[seat.Provider] = setup.Billing
		}
		d.spec.Seats[i].Billing = billing[seat.Provider]
	}
	return nil
}

func (d *draft) resolve(ctx context.Context, name string) (run.Provider, provider.Setup, error) {
	if err := d.consent(name); err != nil {
		return run.Provider{}, provider.Setup{}, err
	}
	d.noteAll(d.machine.AdapterNotes(name))
	if d.pooled() { // the host finds its own program
		resolved := run.Provider{Adapter: d.machine.AdapterName(name), Prices: d.catalogue.Prices(name)}
		return resolved, provider.Setup{Billing: "the pool"}, nil
	}
	resolved, setup, err := d.inspect(ctx, name)
	if err != nil {
		return resolved, setup, err
	}
	resolved.Prices = d.catalogue.Prices(name)
	if d.Config.Providers[name].Inherit && !resolved.Inherit {
		d.note("%s does not get your hooks, skills and MCP servers here until you run `synod trust`.", name)
	}
	if can := d.machine.Capabilities(name); can.Program != "" && can.Tested == "" {
		d.note("synod's adapter for %s was built from its documentation only, and has never been run against it.", name)
	}
	return resolved, setup, nil
}

// AdapterNotes say so if AdapterName had only a provider's command line to go by.
func (m Machine) AdapterNotes(name string) []string {
	own := m.Config.Providers[name]
	alwaysBuiltIn := name == provider.Claude || name == provider.Codex
	if own.Adapter != "" || len(own.Command) == 0 || alwaysBuiltIn || !slices.Contains(provider.Vendors, name) {
		return nil
	}
	return []string{fmt.Sprintf(
		"[providers.%s] names no adapter, so synod guessed %q from the name of its command. Set adapter = %q or %q there.",
		name, m.AdapterName(name), name, provider.Command)}
}

func (d *draft) consent(name string) error { return config.Consent(d.spec.UserConfig, d.project, name) }

// seatFallbacks makes sure now that each seat's fallback could take over.
func (d *draft) seatFallbacks(ctx context.Context) error {
	if d.spec.Policy.OnLimit != run.LimitFallback || len(d.spec.Seats) == 0 {
		return nil
	}
	for i, seat := range d.spec.Seats {
		written := cmp.Or(d.Config.Fallback[seat.Name], d.Config.Fallback[seat.Provider])
		if written == "" {
			continue
		}
		fallback, valid := run.ParseSeat(written)
		if !valid {
			return fault.Usage("the fallback of %s, %q, is no seat", seat.Name, written).
				Next("write provider[:model][@effort] under [fallback]")
		}
		fallback.Role = seat.Role
		fallback, err := d.resolveSeat(fallback)
		if err != nil {
			return err
		}
		if _, done := d.spec.Providers[fallback.Provider]; !done {
			resolved, _, err := d.resolve(ctx, fallback.Provider)
			if err != nil {
				return err
			}
			d.spec.Providers[fallback.Provider] = resolved
		}
		d.spec.Seats[i].Fallback = fallback.Written()
	}
	if !slices.ContainsFunc(d.spec.Seats, func(s run.Seat) bool { return s.Fallback != "" }) {
		return fault.Usage("--on-limit fallback needs a fallback, and no seat has one").
			Next(`add [fallback] to the config, with a line such as claude = "codex"`)
	}
	return nil
}
