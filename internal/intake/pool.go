package intake

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"time"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
)

var poolName = regexp.MustCompile(`^[a-zA-Z0-9][\w.-]{0,62}$`)

// CheckPool refuses a pool that cannot be used from a home.
func CheckPool(home store.Home, name string) error {
	if name == "" {
		return fault.Usage("no pool is named").Next("give --pool NAME, the same on the workers and on their runs")
	}
	if !poolName.MatchString(name) {
		return fault.Usage("%q is no name for a pool", name).Next("give --pool a word of letters, digits, dots and dashes")
	}
	return home.CheckShared()
}

func (r Request) pooled() bool { return r.Pool.Name != "" }

func (r Request) checkPool() error {
	switch {
	case !r.pooled() && r.Remote != "":
		return fault.Usage("--pool-remote means nothing without --pool").Next("name the pool, or leave it out")
	case !r.pooled():
		return nil
	case r.Post || r.handsOff():
		return fault.Usage("a pool does not push or post, since it does not have your credentials").
			Next("leave out --pool; what a pool has built, `synod handoff` takes from there")
	case r.Caller != "" || r.Adopt != nil:
		return fault.Usage("a conversation on this machine cannot take part in a run on a pool").
			Next("leave out --pool, or --host and --adopt")
	case r.Pool.Timeout > run.MaxDuration:
		return fault.Usage("--pool-timeout %s is longer than a timer can be", r.Pool.Timeout).Next("give a shorter one")
	case r.Pool.Timeout < time.Second:
		return fault.Usage("--pool-timeout %s would move the run all the time", r.Pool.Timeout).Next("give a second at least")
	default:
		return CheckPool(r.Home, r.Pool.Name)
	}
}

// importPoolResults fetches what pools have built for the task.
func (d *draft) importPoolResults(ctx context.Context) error {
	for _, record := range d.history {
		if record.Pool != "" && (record.Commit != "" || len(record.Stages) > 0) && !d.DryRun {
			if err := d.Source.ImportResults(ctx, d.Home.Run(record.ID)); err != nil {
				return err
			}
		}
	}
	return nil
}

// bundleCode packs the code for a pool, and says what stays behind.
func (d *draft) bundleCode(ctx context.Context) error {
	if !d.pooled() {
		return nil
	}
	spec := d.spec
	spec.Pool = &d.Pool
	spec.Notify = ""
	if spec.Build != nil && spec.Build.Hooks != "" {
		spec.Build.Hooks = ""
		d.note("Your commit hooks do not run on a pool. Name what they do under [checks].")
	}
	if spec.Builds() && len(d.Config.Workspace.Include) > 0 {
		d.note("The files under workspace.include stay on this machine.")
	}
	if d.DryRun {
		return nil
	}
	machine, err := d.Home.TaskQueue(ctx)
	if err != nil {
		return err
	}
	bundle, err := d.Source.WriteBundle(ctx, d.folder, spec.Commits(), d.Remote)
	if err != nil {
		return err
	}
	bundle.Origin = run.ShortDigest(machine, spec.Repository.GitDir)
	spec.Pool.CodeBundle = bundle
	return store.Remove(d.folder.Path(store.IndexFile))
}

// PrepareHost says how this machine would carry out a run of a pool, or why it cannot.
func (m Machine) PrepareHost(ctx context.Context, spec *frozen.Spec) (pool.HostSpec, error) {
	sandbox, missing := Sandbox(ctx, m.Config, m.Shell)
	host := pool.HostSpec{
		Providers: maps.Clone(spec.Providers), Sandbox: sandbox,
		UserConfig: m.ConfigFile, MaxCalls: m.Config.MaxCalls.Value,
	}
	needsSandbox := spec.NeedsSandbox() || m.Config.Sandbox.Value == config.SandboxRequired
	if missing != nil && needsSandbox {
		return host, fmt.Errorf("it needs a sandbox, and %w", missing)
	}
	for name, asked := range spec.Providers {
		own, _, err := m.Resolve(ctx, name)
		if err != nil {
			return host, err
		}
		if err := config.Consent(m.ConfigFile, config.Project{}, name); err != nil {
			return host, err
		}
		own.Prices = asked.Prices
		host.Providers[name] = own
	}
	return host, nil
}
