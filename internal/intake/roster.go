package intake

import (
	"cmp"
	"context"
	"errors"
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
	runType := d.spec.RunType()
	if len(runType.Roles) == 0 {
		return nil
	}
	if d.Caller != "" && (!runType.TakesFlag(run.FlagHost) || d.CI) {
		return fault.Usage("--host means nothing to this run, in which nobody waits for a calling agent").
			Next("leave it out")
	}
	if runType.InTurns {
		return d.seatSupervision(ctx)
	}
	if err := d.seatWorkers(ctx); err != nil {
		return err
	}
	if !runType.HasRole(run.Lead) {
		return d.seatVerifier(ctx)
	}
	if err := d.seatLeadWriterAndCritic(); err != nil {
		return err
	}
	if err := d.seatExecutor(); err != nil {
		return err
	}
	d.orderSeatsOfOneModel()
	d.noteDiversity()
	if err := d.seatTestWriter(); err != nil {
		return err
	}
	if err := d.assignLenses(); err != nil {
		return err
	}
	return d.resolveProviders(ctx)
}

func (d *draft) seatWorkers(ctx context.Context) error {
	workers, err := d.workerList(ctx)
	if err != nil {
		return err
	}
	for _, written := range workers {
		if err := d.addSeat(run.Worker, written); err != nil {
			return err
		}
	}
	return nil
}

// seatLeadWriterAndCritic gives the first two, by default, to the first worker that can run with its tools off.
func (d *draft) seatLeadWriterAndCritic() error {
	toolsOff := func(s run.Seat) bool { return d.machine.Capabilities(s.Provider).ToolsOff }
	byDefault := d.spec.Seats[max(slices.IndexFunc(d.spec.Seats, toolsOff), 0)].Name
	lead, err := d.seatCaller()
	if err != nil {
		return err
	}
	if err := d.addSeat(run.Lead, cmp.Or(lead, byDefault)); err != nil {
		return err
	}
	if err := d.addOptionalSeat(run.ReportWriter, cmp.Or(d.Config.ReportWriter, byDefault)); err != nil {
		return err
	}
	return d.addOptionalSeat(run.Critic, cmp.Or(d.Config.Critic, config.Off))
}

// addOptionalSeat adds nothing if the role is turned off, or the run's type does not have it.
func (d *draft) addOptionalSeat(role run.Role, written string) error {
	if written == config.Off || !d.spec.RunType().HasRole(role) {
		return nil
	}
	return d.addSeat(role, written)
}

// seatCaller gives the calling agent its provider's worker seat.
// It returns the lead: that agent, or else the configured one.
func (d *draft) seatCaller() (lead string, err error) {
	if d.Caller == "" {
		return d.Config.Lead, nil
	}
	providers := d.machine.Names()
	caller, valid := run.ParseSeat(d.Caller)
	if !valid || caller.Provider != d.Caller || !slices.Contains(providers, d.Caller) {
		return "", fault.Usage("--host %s names no provider", d.Caller).
			Next("choose one of %s", strings.Join(providers, ", "))
	}
	if asked, _ := run.ParseSeat(d.Config.Lead); d.LeadGiven && asked.Provider != d.Caller {
		return "", fault.Usage("the calling agent, %s, takes the lead's seat, so --lead cannot be %s",
			d.Caller, d.Config.Lead).Next("leave out one of the two")
	}
	d.note("%s, the calling agent, answers in its own conversation. Its answers are validated like any other, "+
		"but nothing checks what it does or sees.", d.Caller)
	i := slices.IndexFunc(d.spec.Seats, func(s run.Seat) bool { return s.Provider == d.Caller })
	if i < 0 {
		return d.Caller, nil
	}
	seat := &d.spec.Seats[i]
	seat.Runner = run.RunnerNative
	seat.Model, seat.Effort = "", ""
	return seat.Name, nil
}

// resolveSeat resolves a seat's model, and refuses a seat that its model or its CLI cannot fill.
func (d *draft) resolveSeat(seat run.Seat) (run.Seat, error) {
	seat, err := d.catalogue.Resolve(seat)
	if err == nil {
		err = d.machine.Capabilities(seat.Provider).Fills(seat)
	}
	if err != nil && seat.Runner != run.RunnerNative {
		return seat, fault.Usage("the %s %s: %w", seat.Role, seat.Written(), err).
			Next("choose another seat; see `synod models` and `synod doctor`")
	}
	return seat, nil
}

// seatExecutor takes one of the workers, and makes sure that another is left to verify.
// A final verification has one only to leave out whoever wrote the work.
func (d *draft) seatExecutor() error {
	if !d.spec.RunType().HasRole(run.Executor) {
		return nil
	}
	workers, written := d.spec.Seats.In(run.Worker), d.Config.Executor
	onlyVerifies := d.Type == run.TypeVerification
	if onlyVerifies && written == "" {
		written = d.history.Executor()
		if _, seated := workers.Named(written); !seated || len(workers) < 2 {
			return nil
		}
	}
	executor, found := findExecutor(workers, written)
	if !found {
		return fault.Usage("the executor, %s, is none of the workers", written).
			Next("choose one of %s, or add it to --workers", strings.Join(workers.Names(), ", "))
	}
	if len(workers) < 2 {
		return fault.Usage("there is only one worker, and it may not verify its own work").
			Next("name two with --workers, even of one provider")
	}
	if executor.Runner == run.RunnerNative && !onlyVerifies {
		return fault.Usage("the calling agent cannot be the executor, whose writes must be checked").
			Next("name another worker with --executor")
	}
	executor.Role = run.Executor
	executor, err := d.resolveSeat(executor)
	if err != nil {
		return err
	}
	d.spec.Seats = append(d.spec.Seats, executor)
	return nil
}

// findExecutor finds a worker by its name, or else as it was written. With no name it takes the first that is a CLI.
func findExecutor(workers run.Seats, written string) (run.Seat, bool) {
	if named, found := workers.Named(written); found {
		return named, true
	}
	for _, worker := range workers {
		if worker.Written() == written || written == "" && worker.Runner != run.RunnerNative {
			return worker, true
		}
	}
	return run.Seat{}, false
}

func (d *draft) workerList(ctx context.Context) ([]string, error) {
	if len(d.Config.Workers) > 0 {
		return d.Config.Workers, nil
	}
	return d.defaultWorkers(ctx)
}

// ErrUntrusted refuses a run that needs what only a trusted repository may configure.
var ErrUntrusted = errors.New("this repository is not trusted")

func untrusted(what string) error {
	return fault.Usage("%s defines %s, and %w", config.ProjectPath(config.File), what, ErrUntrusted).
		Next("read that file, then run `synod trust`")
}

func (d *draft) addSeat(role run.Role, written string) error {
	written = strings.TrimSpace(written)
	seat, named := d.spec.Seats.Named(written)
	if !named || role == run.Worker || role == run.Auditor {
		var valid bool
		seat, valid = run.ParseSeat(written)
		if !valid {
			return fault.Usage("%q is no seat", written).Next("write provider[:model][@effort], such as claude:opus@high")
		}
	}
	seat.Role = role
	if role == run.Lead && d.Caller != "" {
		seat.Runner = run.RunnerNative
	} else if role == run.Critic {
		seat.Runner = run.RunnerCLI
	}
	seat, err := d.resolveSeat(seat)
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

// orderSeatsOfOneModel puts the second seat of a default roster with one model after the first, since side by side the
// two would raise the same findings. The roles that copy a worker's seat must be filled before.
func (d *draft) orderSeatsOfOneModel() {
	workers := d.spec.Seats.In(run.Worker)
	byDefault := len(d.Config.Workers) == 0
	analyses := !d.spec.RunType().Builds() || d.spec.RunType().Plans
	if byDefault && analyses && len(workers) == 2 && workers.Models() == 1 {
		second := slices.Index(d.spec.Seats, workers[1])
		d.spec.Seats[second].After = workers[0].Name
	}
}

func (d *draft) noteDiversity() {
	workers := d.spec.Seats.In(run.Worker)
	switch {
	case len(workers) == 1:
		d.note("There is only one worker, so no other agent checks what it raises.")
	case workers[1].After != "":
		d.note("There is only one provider, %s, so its second seat looks for what the first has missed. "+
			"No other vendor checked them, and they may share blind spots.", workers[0].Provider)
	case !slices.ContainsFunc(workers, func(s run.Seat) bool { return s.Provider != workers[0].Provider }):
		d.note("There is only one provider, %s, in %d independent seats. "+
			"No other vendor checked them, and they may share blind spots.", workers[0].Provider, len(workers))
	}
}

// assignLenses deals the lenses to the workers in turn, unless one is written SEAT=LENS.
func (d *draft) assignLenses() error {
	known, err := prompt.Lenses()
	if err != nil {
		return err
	}
	maps.Copy(known, d.Config.Lenses)
	workers := d.spec.Seats.In(run.Worker).Names()
	dealt := 0
	d.spec.Lenses = map[string]string{}
	for _, written := range d.Lenses {
		name, lens, addressed := strings.Cut(written, "=")
		if !addressed {
			name, lens = workers[dealt%len(workers)], written
			dealt++
		}
		i := slices.IndexFunc(d.spec.Seats, func(s run.Seat) bool {
			return s.Name == name && (s.Role == run.Worker || s.Role == run.Critic)
		})
		if i < 0 {
			return fault.Usage("--lens %s: no worker is named %s", written, name).
				Next("choose one of %s", strings.Join(workers, ", "))
		}
		if known[lens] == "" {
			names := strings.Join(slices.Sorted(maps.Keys(known)), ", ")
			return fault.Usage("there is no lens %q", lens).
				Next("choose one of %s, or describe it under [lenses] in the config", names)
		}
		d.spec.Seats[i].Lens = strings.TrimPrefix(d.spec.Seats[i].Lens+","+lens, ",")
		d.spec.Lenses[name] = strings.TrimSpace(d.spec.Lenses[name] + "\n\n" + lens + ": " + known[lens])
	}
	return nil
}
