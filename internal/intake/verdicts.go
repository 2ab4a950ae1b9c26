package intake

import (
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/task"
)

// takeRejections gives the run the task's verdicts against earlier commits, and the waivers of their findings.
func (d *draft) takeRejections(ctx context.Context) {
	if d.Type == run.TypePlanning {
		return
	}
	buildSpec := d.spec.Build
	buildSpec.Rejections = d.history.Rejections(d.spec.Brief)
	var findings []string
	for i := range buildSpec.Rejections {
		rejection := &buildSpec.Rejections[i]
		if rejection.Tree == "" {
			rejection.Tree, _ = d.Source.Tree(ctx, rejection.Commit) // a lost commit is still reported
		}
		for _, finding := range rejection.Findings {
			findings = append(findings, finding.ID)
		}
	}
	for _, waiver := range d.history.Waivers() {
		_, known := run.Waived(buildSpec.Start.Waivers, waiver.Stage, waiver.ID)
		if slices.Contains(findings, waiver.ID) && !known {
			buildSpec.Start.Waivers = append(buildSpec.Start.Waivers, waiver)
		}
	}
}

// authors are those of some of the plan's stages or, if none is named, of all.
func (d *draft) authors(stages []string) run.Seats {
	return append(d.history.Under(d.history.Approval()).Authors(stages), d.authorsOfKept(stages)...)
}

// seatVerifier leaves a handoff one seat: the lead, or else the first worker, that did not write the work.
func (d *draft) seatVerifier(ctx context.Context) error {
	if d.Config.Lead != "" {
		if err := d.addSeat(run.Lead, d.Config.Lead); err != nil {
			return err
		}
	}
	candidates := slices.Concat(d.spec.Seats.In(run.Lead), d.spec.Seats.In(run.Worker))
	outsiders := task.Outsiders(candidates, d.authors(d.Group))
	verifier := slices.Concat(outsiders, candidates)[0]
	if d.Config.Lead != "" && verifier.Name != candidates[0].Name {
		d.note("The lead, %s, wrote the work, so %s verifies it.", candidates[0].Name, verifier.Name)
	}
	d.onlyAuthors = len(outsiders) == 0
	verifier.Role = run.Worker
	d.spec.Seats = run.Seats{verifier}
	return d.resolveProviders(ctx)
}

// excludeAuthors keeps from a final verification every worker that wrote some of the work, if another is left.
// It does so by giving them the executor's role.
func (d *draft) excludeAuthors(stages []string) {
	workers, authors := d.spec.Seats.In(run.Worker), d.authors(stages)
	outsiders := task.Outsiders(workers, authors).Names()
	if len(outsiders) == 0 {
		d.noteOwnWork(d.spec.Seats.Besides(run.Executor))
		return
	}
	if len(authors) == 0 {
		return
	}
	// The configured executor stays out as well, unless it is the only one that can verify.
	besides := d.spec.Seats.Besides(run.Executor).Names()
	verifiers := slices.DeleteFunc(slices.Clone(outsiders), func(name string) bool {
		return d.Config.Executor != "" && !slices.Contains(besides, name)
	})
	if len(verifiers) == 0 {
		verifiers = outsiders
	}
	d.spec.Seats = slices.DeleteFunc(d.spec.Seats, func(s run.Seat) bool { return s.Role == run.Executor })
	for _, worker := range workers {
		if !slices.Contains(verifiers, worker.Name) {
			worker.Role = run.Executor
			d.spec.Seats = append(d.spec.Seats, worker)
		}
	}
}

func (d *draft) noteOwnWork(verifiers run.Seats) {
	d.note("Every worker of this run wrote some of the work, so it is verified by an author, %s. "+
		"Add another with --workers.", strings.Join(verifiers.Names(), " and "))
}

// takePassed finds the commits for which a handoff needs no final verification of its own.
func (d *draft) takePassed(ctx context.Context) error {
	buildSpec := d.spec.Build
	option, err := d.folder.Option(buildSpec.Start.Approval)
	if err != nil {
		return err
	}
	demands := task.Demands{Base: buildSpec.Start.Base}
	demands.Checks, demands.Criteria = plan.Demands(d.spec, option, build.OfResult, "")
	if !d.onlyAuthors {
		demands.Authors = d.authors(d.spec.Policy.Group)
	}
	judgesBrief := slices.ContainsFunc(demands.Criteria, func(c run.Rule) bool { return c.ID == build.BriefCriterion })
	runs := slices.DeleteFunc(d.history.Under(buildSpec.Start.Approval), func(r *record.Record) bool {
		return judgesBrief && r.Brief != d.spec.Brief && r.Gate != run.GateFailed
	})
	for _, passed := range runs.Passed(demands) {
		tree, err := d.Source.Tree(ctx, passed.Commit)
		objections := plan.ObjectionsTo(buildSpec.Rejections, tree, demands.Criteria).IDs()
		standing := plan.Assess(build.State{Objections: objections}, buildSpec.Start.Waivers)
		if err == nil && standing.Unopposed() {
			buildSpec.Route.Verified = append(buildSpec.Route.Verified, passed.Commit)
			buildSpec.Passes = append(buildSpec.Passes, earlierPass(runs, passed))
			d.note("Commit %.10s has passed the final verification of run %s, and needs no other.",
				passed.Commit, passed.Run)
		}
	}
	if d.onlyAuthors {
		d.noteOwnWork(d.spec.Seats)
	}
	return nil
}

// earlierPass keeps what a pull request has to say of another run's final verification.
func earlierPass(runs task.History, passed task.Verified) build.EarlierPass {
	r := runs[slices.IndexFunc(runs, func(r *record.Record) bool { return r.ID == passed.Run })]
	pass := build.EarlierPass{Verification: *r.Verification, Run: r.ID, Criteria: r.Criteria}
	for _, receipt := range r.Receipts {
		if receipt.Commit == passed.Commit && receipt.Stage == "" {
			receipt.Output = ""
			pass.Receipts = append(pass.Receipts, receipt)
		}
	}
	return pass
}
