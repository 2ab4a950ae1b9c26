package intake

import (
	"context"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

func (d *draft) takeStartingCommit(ctx context.Context) error {
	if d.After == "" {
		return d.takeCommit(ctx, d.At)
	}
	return d.takeAfter(ctx)
}

// takeAfter starts the run from another's result. If that run is still open, HEAD stands in until it has ended.
func (d *draft) takeAfter(ctx context.Context) error {
	if d.At != "" {
		return fault.Usage("--after and --at both say where the work starts").Next("leave one of them out")
	}
	awaited, err := d.findAwaited()
	if err != nil {
		return err
	}
	d.spec.Build.After = awaited.ID
	d.note("The work builds on the result of run %s. Its branch holds that run's commits too, and so will its pull "+
		"request, unless the base has them by then. To show only the new work, push that run's branch, and hand off "+
		"with it as --base.", awaited.ID)
	if awaited.State.Closed() {
		return d.takeResultOf(ctx, awaited)
	}
	if d.pooled() || awaited.Pool != "" {
		return fault.Usage("run %s is open, and --after cannot wait if either run is on a pool", awaited.ID).
			Next("wait for it with `synod watch %s`, and start this one then", awaited.ID)
	}
	if err := d.refuseUnpublishable(ctx, awaited.Snapshot.Commit); err != nil {
		return err
	}
	d.spec.Policy.After = awaited.ID
	return d.takeCommit(ctx, "HEAD")
}

func (d *draft) findAwaited() (*record.Record, error) {
	folder, err := d.Home.Find(d.After)
	if d.After == store.LastRun {
		folder, err = d.Home.Last(d.spec.Repository)
	}
	if err != nil {
		return nil, err
	}
	awaited, err := folder.Recent()
	switch {
	case err != nil:
		return nil, err
	case !awaited.RunType().MakesBranch:
		return nil, fault.Usage("run %s is of the type %s, which has no result to build on", awaited.ID, awaited.Type).
			Next("name a run that builds something; `synod list` shows the runs")
	case awaited.Repository.GitDir != d.spec.Repository.GitDir:
		return nil, fault.Usage("run %s belongs to another repository, %s", awaited.ID, awaited.Repository.Root).
			Next("start this one there, or name another run")
	default:
		return awaited, nil
	}
}

func (d *draft) takeResultOf(ctx context.Context, ended *record.Record) error {
	if why := ended.WhyNotToBuildOn(); why != "" {
		return fault.Usage("there is nothing to build on, since %s", why).Next("see `synod report %s`", ended.ID)
	}
	if err := d.Source.Recover(ctx, d.Home.Run(ended.ID)); err != nil {
		return err
	}
	if !d.Source.Has(ctx, ended.Commit) {
		return fault.Usage("this repository lacks commit %.10s, the result of run %s", ended.Commit, ended.ID).
			Next("fetch it; for a run on a pool, `synod diff %s` does so", ended.ID)
	}
	if err := d.refuseUnpublishable(ctx, ended.Commit); err != nil {
		return err
	}
	return d.takeCommit(ctx, ended.Commit)
}

// refuseUnpublishable keeps a run from paying for work that its handoff would refuse.
func (d *draft) refuseUnpublishable(ctx context.Context, commit string) error {
	if !d.Handoff {
		return nil
	}
	return d.Source.CheckPublishable(ctx, commit, "HEAD")
}
