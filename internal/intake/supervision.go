package intake

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis/evidence"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/supervise/journal"
)

// seatSupervision seats an executor and an auditor, which is never the same seat.
func (d *draft) seatSupervision(ctx context.Context) error {
	executor, auditor := d.Config.Executor, d.Config.Auditor
	if adopted := d.Adopt; adopted != nil {
		asked, _ := run.ParseSeat(executor)
		if asked.Provider != adopted.Provider {
			asked = run.Seat{Provider: adopted.Provider}
		}
		if _, valid := run.ParseSeat(adopted.Provider + ":" + adopted.Model); valid {
			asked.Model = cmp.Or(asked.Model, adopted.Model)
		}
		executor = asked.Written()
	}
	if executor == "" || auditor == "" || len(d.Config.Workers) > 0 {
		workers, err := d.workerList(ctx)
		if err != nil {
			return err
		}
		executor, auditor = chooseSupervisors(workers, executor, auditor)
	}
	if err := d.addSeat(run.Executor, executor); err != nil {
		return err
	}
	if auditor != config.Off {
		if err := d.addSeat(run.Auditor, auditor); err != nil {
			return err
		}
		if seats := d.spec.Seats; seats[0].Provider == seats[1].Provider {
			d.note("The auditor is another seat of the executor's provider, %s, and they may share blind spots.",
				seats[0].Provider)
		}
	}
	if err := d.seatTestWriter(); err != nil {
		return err
	}
	return d.resolveProviders(ctx)
}

// chooseSupervisors fills the gaps from the workers, with an auditor of another provider where there is one.
func chooseSupervisors(workers []string, executor, auditor string) (string, string) {
	providerOf := func(written string) string {
		seat, _ := run.ParseSeat(strings.TrimSpace(written))
		return seat.Provider
	}
	other := func(than string) string {
		if i := slices.IndexFunc(workers, func(w string) bool { return providerOf(w) != providerOf(than) }); i >= 0 {
			return workers[i]
		}
		return workers[max(slices.IndexFunc(workers, func(w string) bool { return w != than }), 0)]
	}
	executor = cmp.Or(executor, other(auditor))
	return executor, cmp.Or(auditor, other(executor))
}

// takeObjective freezes the contract over the working tree as it is.
func (d *draft) takeObjective(ctx context.Context) (err error) {
	buildSpec := d.spec.Build
	if slices.ContainsFunc(d.Criteria, func(c string) bool { return strings.TrimSpace(c) == "" }) {
		return fault.Usage("a --criterion has no text").Next("give it one, or leave it out")
	}
	unchecked := len(buildSpec.Checks) == 0 && !d.writesTests()
	if unchecked && d.spec.Policy.Unattended {
		return fault.Usage("with no check the work needs your approval, and this run is to wait for nobody").
			Next("add --check COMMAND")
	}
	if err := d.takeStartOfTurns(ctx); err != nil {
		return err
	}
	if d.spec.Snapshot.Commit != d.spec.Snapshot.Head {
		d.note("The work builds on your uncommitted and untracked files, so its branch holds those too. " +
			"Take it with `synod apply`; do not push it.")
	}
	if unchecked {
		d.note("There is no check, so the run will wait for your approval before it is done.")
	}
	contract := supervise.Contract{
		Objective: cmp.Or(d.spec.Brief, inputObjective), Criteria: run.Numbered(d.Criteria),
		Checks: buildSpec.Checks, Rules: buildSpec.ProjectRules(),
	}
	buildSpec.Rules = nil // the contract has them, and can be amended
	d.adopt()
	policy := &d.spec.Policy
	policy.MaxTurns = d.Config.MaxTurns.Value
	policy.IdleTurns = d.Config.IdleTurns.Value
	policy.DriftEvery = d.Config.DriftEvery.Value
	policy.Stepwise = d.Stepwise
	buildSpec.Start.Base = d.spec.Snapshot.Commit
	buildSpec.Start.Contract, err = store.PutByContent(d.folder, store.PlansDir, contract)
	return err
}

// takeStartOfTurns starts from the working tree or, if the work is to be pushed, from a commit of the user's own.
func (d *draft) takeStartOfTurns(ctx context.Context) error {
	if !d.Handoff {
		return d.takeSnapshot(ctx)
	}
	if d.Adopt != nil && d.At == "" && d.Source.Dirty(ctx) {
		return fault.Usage("the conversation's uncommitted work cannot be part of a pull request").
			Next("commit it first, or leave out --handoff")
	}
	return d.takeCommit(ctx, d.At)
}

// refuseSnapshot refuses, before any turn is paid for, a start that could never be pushed.
func (d *draft) refuseSnapshot(ctx context.Context) error {
	route := d.spec.Build.Route
	if route == nil || !d.spec.RunType().InTurns {
		return nil
	}
	return d.Source.CheckPublishable(ctx, d.spec.Snapshot.Commit, route.BaseCommit)
}

func (d *draft) adopt() {
	if d.Adopt == nil {
		return
	}
	grant := cmp.Or(d.Grant, d.Adopt.Grant)
	d.spec.Build.Adopted = &supervise.Adoption{ID: d.Adopt.ID, Dir: d.Adopt.Dir, Grant: grant, Total: d.Adopt.Total}
	d.note("The executor's conversation is a fork of %s, which stays as it is.", d.Adopt.ID)
	switch {
	case d.Grant != "":
	case grant == run.GrantRead:
		d.note("That conversation could change no file without asking, so neither can the fork. " +
			"`--access edit` or `--access full` lets it.")
	case grant == run.GrantEdit:
		d.note("Like the original, the fork may edit files, and run only the commands that your settings allow. " +
			"`--access full` lets it run any.")
	}
}

// ageDeadEnds gives the run what its task has ruled out, judged against the code that it starts from.
func (d *draft) ageDeadEnds(ctx context.Context) error {
	d.spec.RuledOut = d.history.RuledOut()
	if len(d.spec.RuledOut) == 0 {
		return nil
	}
	objects, err := d.Source.Objects(ctx)
	if err != nil {
		return err
	}
	now := d.spec.Snapshot.Commit
	library := evidence.New(objects, d.spec)
	library.Secrets = d.secrets.Known
	library.At(now, "")
	journal.Age(d.spec.RuledOut, library.Find, func(commit string) bool { return d.Source.SameTree(ctx, commit, now) })
	return objects.Close()
}
