package intake

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

// seat fills the roster, and finds each provider's program.
func (d *draft) seat(ctx context.Context) error {
	if d.Type == run.TypeCheck {
		return nil
	}
	if d.Caller != "" && (d.Type == run.TypeSupervise || d.Type == run.TypeHandoff || d.CI) {
		return fault.Usage("--host means nothing to this run, in which nobody waits for a calling agent").Next("leave it out")
	}
	if d.Type == run.TypeSupervise {
		return d.seatSupervision(ctx)
	}
	cfg := d.Config
	if d.spec.Builds() {
		cfg.ReportWriter = config.Off
	}
	workers, err := d.workerList(ctx)
	if err != nil {
		return err
	}
	if d.Type == run.TypeHandoff {
		return d.seatVerifier(ctx, workers)
	}
	for _, written := range workers {
		if err := d.addSeat(run.Worker, written); err != nil {
			return err
		}
	}
	first := d.spec.Seats[max(slices.IndexFunc(d.spec.Seats, func(s run.Seat) bool { return d.machine.Capabilities(s.Provider).ToolsOff }), 0)].Name
	if cfg.Lead, err = d.seatCaller(); err != nil {
		return err
	}
	others := []struct {
		role    run.Role
		written string
	}{{run.Lead, cmp.Or(cfg.Lead, first)}, {run.ReportWriter, cmp.Or(cfg.ReportWriter, first)}, {run.Critic, cmp.Or(cfg.Critic, config.Off)}}
	for _, other := range others {
		if other.written == config.Off && other.role != run.Lead {
			continue
		}
		if err := d.addSeat(other.role, other.written); err != nil {
			return err
		}
	}
	d.noteDiversity()
	return cmp.Or(d.seatExecutor(), d.assignLenses(), d.resolveProviders(ctx))
}

// seatCaller gives the calling agent its provider's worker seat, and returns the lead: that agent, or else the configured one.
func (d *draft) seatCaller() (lead string, err error) {
	if d.Caller == "" {
		return d.Config.Lead, nil
	}
	if host, valid := run.ParseSeat(d.Caller); !valid || host.Provider != d.Caller || !slices.Contains(d.machine.Names(), d.Caller) {
		return "", fault.Usage("--host %s names no provider", d.Caller).Next("choose one of %s", strings.Join(d.machine.Names(), ", "))
	}
	if asked, _ := run.ParseSeat(d.Config.Lead); d.LeadGiven && asked.Provider != d.Caller {
		return "", fault.Usage("the host, %s, takes the lead's seat, so --lead cannot be %s", d.Caller, d.Config.Lead).Next("leave out one of the two")
	}
	d.note("%s, the calling agent, answers in its own conversation. Its answers are validated like any other, but nothing audits what it does or sees.", d.Caller)
	i := slices.IndexFunc(d.spec.Seats, func(s run.Seat) bool { return s.Provider == d.Caller })
	if i < 0 {
		return d.Caller, nil
	}
	seat := &d.spec.Seats[i]
	seat.Runner, seat.Model, seat.Effort = run.RunnerNative, "", ""
	return seat.Name, nil
}

// vet resolves a seat's model, and refuses a seat that its model or its CLI cannot fill.
func (d *draft) vet(seat run.Seat) (run.Seat, error) {
	seat, err := d.catalogue.Resolve(seat)
	if err = cmp.Or(err, d.machine.Capabilities(seat.Provider).Fills(seat)); err != nil && seat.Runner != run.RunnerNative {
		return seat, fault.Usage("the %s %s: %w", seat.Role, seat.Written(), err).Next("choose another seat; see `synod models` and `synod doctor`")
	}
	return seat, nil
}

// seatExecutor takes one of the workers, and makes sure that another is left to verify.
// A final verification has one only to leave out whoever wrote the work.
func (d *draft) seatExecutor() error {
	workers, written := d.spec.Seats.In(run.Worker), d.Config.Executor
	switch {
	case !d.spec.Builds(), d.Type == run.TypePlanning:
		return nil
	case d.Type == run.TypeVerification:
		if _, seated := workers.Named(d.history.Executor()); written == "" && seated && len(workers) > 1 {
			written = d.history.Executor()
		}
		if written == "" {
			return nil
		}
	}
	i := slices.IndexFunc(workers, func(s run.Seat) bool { return written == "" && s.Runner != run.RunnerNative || s.Name == written })
	if i < 0 {
		i = slices.IndexFunc(workers, func(s run.Seat) bool { return s.Written() == written })
	}
	if i < 0 {
		return fault.Usage("the executor, %s, is none of the workers", written).Next("choose one of %s, or add it to --workers", strings.Join(workers.Names(), ", "))
	}
	if len(workers) < 2 {
		return fault.Usage("there is only one worker, and it may not verify its own work").Next("name two with --workers, even of one provider")
	}
	executor := workers[i]
	if executor.Role = run.Executor; executor.Runner == run.RunnerNative && d.Type != run.TypeVerification {
		return fault.Usage("the host cannot be the executor, whose changes must be audited").Next("name another worker with --executor")
	}
	executor, err := d.vet(executor)
	d.spec.Seats = append(d.spec.Seats, executor)
	return err
}

func (d *draft) workerList(ctx context.Context) ([]string, error) {
	if len(d.Config.Workers) > 0 {
		return d.Config.Workers, nil
	}
	return d.defaultWorkers(ctx)
}

func untrusted(what string) error {
	return fault.Usage("%s defines %s, and this repository is not trusted", config.ProjectPath(config.File), what).
		Next("read that file, then run `synod trust`")
}

func (d *draft) addSeat(role run.Role, written string) error {
	written = strings.TrimSpace(written)
	seat, named := d.spec.Seats.Named(written)
	if !named || role == run.Worker || role == run.Auditor {
		var valid bool
		if seat, valid = run.ParseSeat(written); !valid {
			return fault.Usage("%q is no seat", written).Next("write provider[:model][@effort], such as claude:opus@high")
		}
	}
	if seat.Role = role; role == run.Lead && d.Caller != "" {
		seat.Runner = run.RunnerNative
	} else if role == run.Critic {
		seat.Runner = run.RunnerCLI
	}
	seat, err := d.vet(seat)
	if err != nil {
		return err
	}
	// A lead or writer that is the same agent as a worker shares its name. A critic
	// never does, or its findings would count as that worker's vote.
	same := slices.IndexFunc(d.spec.Seats, func(s run.Seat) bool {
		return s.Provider == seat.Provider && s.Model == seat.Model && s.Effort == seat.Effort && s.Runner == seat.Runner
	})
	switch {
	case role == run.Worker || role == run.Critic || role == run.Auditor || same < 0:
		seat.Name = d.freeName(seat.Provider)
	case !named:
		seat.Name = d.spec.Seats[same].Name
	}
	d.spec.Seats = append(d.spec.Seats, seat)
	return nil
}

func (d *draft) freeName(providerName string) string {
	name := providerName
	for n := 2; slices.Contains(d.spec.Seats.Names(), name); n++ {
		name = fmt.Sprintf("%s-%d", providerName, n)
	}
	return name
}

func (d *draft) noteDiversity() {
	switch workers := d.spec.Seats.In(run.Worker); {
	case len(workers) == 1:
		d.note("There is only one worker, so nobody checks what it raises.")
	case !slices.ContainsFunc(workers, func(s run.Seat) bool { return s.Provider != workers[0].Provider }):
		d.note("There is only one provider, %s, in %d independent seats. No other vendor checked them, and they may share blind spots.",
			workers[0].Provider, len(workers))
	}
}

// assignLenses deals the lenses to the workers in turn, unless one is written SEAT=LENS.
func (d *draft) assignLenses() error {
	known, err := prompt.Lenses()
	if err != nil {
		return err
	}
	maps.Copy(known, d.Config.Lenses)
	workers, dealt := d.spec.Seats.In(run.Worker).Names(), 0
	d.spec.Lenses = map[string]string{}
	for _, written := range d.Lenses {
		name, lens, addressed := strings.Cut(written, "=")
		if !addressed {
			name, lens = workers[dealt%len(workers)], written
			dealt++
		}
		i := slices.IndexFunc(d.spec.Seats, func(s run.Seat) bool { return s.Name == name && (s.Role == run.Worker || s.Role == run.Critic) })
		if i < 0 {
			return fault.Usage("--lens %s: no worker is named %s", written, name).Next("choose one of %s", strings.Join(workers, ", "))
		}
		if known[lens] == "" {
			return fault.Usage("there is no lens %q", lens).
				Next("choose one of %s, or describe it under [lenses] in the config", strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		d.spec.Seats[i].Lens = strings.TrimPrefix(d.spec.Seats[i].Lens+","+lens, ",")
		d.spec.Lenses[name] = strings.TrimSpace(d.spec.Lenses[name] + "\n\n" + lens + ": " + known[lens])
	}
	return nil
}
