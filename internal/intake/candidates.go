package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// candidate is an installed provider that might join the default roster.
type candidate struct {
	name string
	// unfit says why it is left out, and has a next step. It is nil for one that is seated.
	unfit error

	resolved run.Provider
	setup    provider.Setup
}

// Workers lists the configured workers, or else the providers of the default roster, each once.
func (m Machine) Workers(ctx context.Context) []string {
	if len(m.Config.Workers) > 0 {
		return text.Union(nil, m.Config.Workers)
	}
	consent := func(name string) error { return config.Consent(m.ConfigFile, config.Project{Root: m.Root}, name) }
	var names []string
	for _, c := range m.candidates(ctx, consent) {
		if c.unfit == nil {
			names = append(names, c.name)
		}
	}
	return names
}

// candidates looks at each installed provider, all at once. One that consent refuses is not even started.
func (m Machine) candidates(ctx context.Context, consent func(name string) error) []candidate {
	if m.Probing != provider.ProbeNever {
		m.Probing = provider.ProbeAlways
	}
	names := m.Installed()
	candidates := make([]candidate, len(names))
	var probes sync.WaitGroup
	for i, name := range names {
		candidates[i] = candidate{name: name, unfit: consent(name)}
		if candidates[i].unfit == nil {
			probes.Go(func() { candidates[i] = m.examine(ctx, name) })
		}
	}
	probes.Wait()
	return candidates
}

func (m Machine) examine(ctx context.Context, name string) candidate {
	c := candidate{name: name}
	can := m.Capabilities(name)
	if can.Program != "" && can.Tested == "" {
		c.unfit = fault.New("synod's adapter for %s has never been run against it", name).Next("name it with --workers")
		return c
	}
	c.resolved, c.setup, c.unfit = m.Resolve(ctx, name)
	if c.unfit == nil {
		c.unfit = m.Unfit(name, c.setup)
	}
	if c.unfit == nil {
		c.unfit = m.Blind(ctx, name)
	}
	return c
}

// Unfit says why a provider could not answer, or should not unless the user has named it.
func (m Machine) Unfit(name string, setup provider.Setup) error {
	if setup.Unfit != nil {
		return setup.Unfit
	}
	// The user's arguments may choose a model that needs no login.
	if setup.Login != provider.LoginMissing || len(m.Config.Providers[name].Args) > 0 {
		return nil
	}
	adapter, _ := provider.Lookup(m.AdapterName(name))
	return fault.New("%s has no login", name).Next("log in with `%s`", adapter.Login())
}

// Blind says why a provider could read nothing: it depends on a sandbox, and neither synod's nor its own works.
func (m Machine) Blind(ctx context.Context, name string) error {
	if !m.Capabilities(name).Sandboxed || m.Probing == provider.ProbeNever {
		return nil
	}
	if _, missing := Sandbox(ctx, m.Config, m.Shell); missing == nil {
		return nil
	}
	problem := m.OwnSandboxProblem(ctx, name)
	if problem == nil {
		return nil
	}
	return fault.New("%s can read nothing here, since synod has no sandbox and %w", name, problem).
		Next("%s", fault.NextStep(problem))
}

// OwnSandboxProblem tries a CLI's own sandbox, if it has one, and says why that does not work.
func (m Machine) OwnSandboxProblem(ctx context.Context, name string) error {
	adapter, _ := provider.Lookup(m.AdapterName(name))
	prober, hasSandbox := adapter.(provider.SandboxProber)
	installed, err := m.Installation(name)
	if !hasSandbox || err != nil {
		return err
	}
	failure := prober.ProbeSandbox(ctx, installed)
	if failure == nil || errors.Is(failure, provider.ErrSilent) {
		return nil
	}
	if cause := proc.NamespaceProblem(ctx); cause != nil {
		return fault.New("its own cannot start: %w", cause).Next("%s", fault.NextStep(cause))
	}
	return fault.New("its own cannot start: %w", failure).Next(`install bubblewrap, and set sandbox = "auto"`)
}

// defaultWorkers are the installed providers that can answer, and two seats if there is only one.
func (d *draft) defaultWorkers(ctx context.Context) ([]string, error) {
	if d.pooled() {
		return nil, fault.Usage("what is installed here says nothing of the pool's hosts").
			Next("name the seats with --workers")
	}
	d.candidates = d.machine.candidates(ctx, d.consent)
	var workers []string
	var leftOut []candidate
	for _, c := range d.candidates {
		if c.unfit == nil || c.name == d.Caller {
			workers = append(workers, c.name)
		} else {
			leftOut = append(leftOut, c)
		}
	}
	if d.Caller != "" && !slices.Contains(workers, d.Caller) {
		workers = slices.Insert(workers, 0, d.Caller)
	}
	if len(workers) == 0 {
		return nil, d.nobodyToSeat(leftOut)
	}
	for _, c := range leftOut {
		d.note("%s is left out of the roster: %v. To seat it, %s.", c.name, c.unfit, fault.NextStep(c.unfit))
	}
	if len(workers) == 1 {
		workers = append(workers, workers[0])
	}
	return workers, nil
}

func (d *draft) nobodyToSeat(leftOut []candidate) error {
	switch {
	case len(d.Config.Withheld.Providers) > 0:
		return untrusted("its providers")
	case len(leftOut) == 0:
		return fault.Usage("no agent is installed: none of claude, codex, gemini and opencode is on the PATH").
			Next("install one and log in, or see a run with scripted agents: `synod demo`")
	}
	var causes, steps []string
	for _, c := range leftOut {
		causes = append(causes, c.unfit.Error())
		steps = append(steps, fmt.Sprintf("for %s, %s", c.name, fault.NextStep(c.unfit)))
	}
	return fault.Usage("no installed agent can take a seat: %s", strings.Join(causes, "; ")).
		Next("%s", strings.Join(steps, "; "))
}

// inspect resolves a provider, unless choosing the default roster has done so already.
func (d *draft) inspect(ctx context.Context, name string) (run.Provider, provider.Setup, error) {
	for _, c := range d.candidates {
		if c.name == name && c.unfit == nil {
			return c.resolved, c.setup, nil
		}
	}
	if blind := d.machine.Blind(ctx, name); blind != nil {
		d.note("%v. To fix that, %s.", blind, fault.NextStep(blind))
	}
	return d.machine.Resolve(ctx, name)
}
