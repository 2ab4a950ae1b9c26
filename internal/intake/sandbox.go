package intake

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

// chooseSandbox finds the sandbox, and refuses a run that needs one and has none.
func (d *draft) chooseSandbox(ctx context.Context) error {
	spec, setting := d.spec, d.Config.Sandbox.Value
	spec.Confined = setting == config.SandboxRequired || d.Unattended
	if d.pooled() { // each host has its own
		d.sandboxSeats()
		return nil
	}
	for _, path := range slices.Concat(d.Config.Confinement.Writable, d.Config.Confinement.Sockets) {
		if !filepath.IsAbs(path) && !strings.HasPrefix(path, "~/") {
			return fault.Usage("confinement: %q is a relative path", path).Next("start it with / or ~/")
		}
	}
	found, missing := Sandbox(ctx, d.Config, d.agentEnv)
	spec.Sandbox = found
	needed := d.sandboxSeats()
	runsCommands := spec.Builds() || d.Config.Workspace.Setup != "" || len(d.linterNames()) > 0
	if !needed && !runsCommands && !d.Repro && !d.Prove {
		return nil // only agents will run, and each has a sandbox of its own
	}
	needs := `sandbox = "required"`
	switch {
	case missing == nil:
		return nil
	case d.Prove:
		needs = string(run.FlagProve)
	case d.Repro:
		needs = "--repro"
	case d.Unattended:
		needs = "--unattended"
	case !spec.Confined:
		if setting != config.Off {
			d.note("There is no sandbox, since %v. Agents and checks run with your rights.", missing)
		}
		return nil
	}
	if setting == config.Off {
		return fault.Usage("%s never runs without a sandbox, and the config turns that off", needs).
			Next(`set sandbox = "auto", or leave out %s`, needs)
	}
	return fault.Usage("%s needs a sandbox, and %w", needs, missing).Next("install bubblewrap, or leave out %s", needs)
}

// sandboxSeats records each seat's sandbox, and reports whether a provider depends on synod's.
func (d *draft) sandboxSeats() (needed bool) {
	own := func(name string) bool {
		adapter, known := provider.Lookup(d.spec.Providers[name].Adapter)
		return known && adapter.Capabilities().Sandboxed
	}
	for i, seat := range d.spec.Seats {
		mechanism := d.spec.Sandbox.Mechanism
		switch {
		case seat.Runner == run.RunnerNative:
			mechanism = run.Unconfined
		case mechanism == run.Unconfined && own(seat.Provider):
			mechanism = run.OwnSandbox
		}
		d.spec.Seats[i].Sandbox = mechanism
	}
	for name := range d.spec.Providers {
		needed = needed || !own(name)
	}
	return needed
}

// Sandbox returns synod's own sandbox on this machine, with the config's settings. The error says why there is none.
func Sandbox(ctx context.Context, cfg config.Config, shell proc.Environment) (run.SandboxConfig, error) {
	if cfg.Sandbox.Value == config.Off {
		return run.SandboxConfig{Mechanism: run.Unconfined}, fault.New(`the config has sandbox = "off"`)
	}
	found, err := proc.FindSandbox(ctx, shell)
	found.Writable = expandHome(shell, cfg.Confinement.Writable)
	found.Sockets = expandHome(shell, cfg.Confinement.Sockets)
	found.Offline = cfg.Confinement.Network != nil && !*cfg.Confinement.Network
	return found, err
}
