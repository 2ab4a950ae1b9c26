package intake

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// BuildRequest is what a Request adds for a run that plans, builds or verifies.
type BuildRequest struct {
	Plan       *Text
	Stage      string
	Checks     []string
	Criteria   []string
	Unattended bool
	Handoff    bool
	Group      []string
	OwnBudget  OwnBudget
	// FixOf is the run whose findings a fix is about, and Findings are those.
	FixOf    *record.Record
	Findings []run.Statement
	// FindingsNamed means that the user chose them, so that none is left out.
	FindingsNamed bool
	// Adopt is the conversation that a supervised run forks, and Grant the user's word on what the fork may do.
	Adopt    *provider.Conversation
	Grant    run.Grant
	Stepwise bool
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// refuseStrayFlags names a flag that this type would silently ignore.
func (d *draft) refuseStrayFlags() error {
	is := func(types ...string) bool { return slices.Contains(types, d.Type) }
	plans, builds := is(run.TypePlanning, run.TypeShip), d.spec.Builds()
	for _, flag := range []struct {
		name        string
		given, fits bool
	}{
		{"--plan", d.Plan != nil, plans},
		{"--unattended", d.Unattended, builds},
		{"--stage", d.Stage != "", is(run.TypeImplementation, run.TypeVerification)},
		{"--criterion", len(d.Criteria) > 0, plans || is(run.TypeVerification, run.TypeSupervise)},
		{"--check", len(d.Checks) > 0, builds},
		{"--base", d.Base != "", d.spec.Type.Subject == run.SubjectChange || is(run.TypeVerification) || d.spec.Policy.Handoff},
		{"--stages", len(d.Group) > 0, is(run.TypeHandoff)},
		{"--ci", d.CI, !d.spec.Policy.Handoff},
		{"--ci without --unattended", d.CI && !d.Unattended, !plans},
		{"--at", d.At != "", !is(run.TypeImplementation, run.TypeFix, run.TypeHandoff)},
		{"--path", len(d.Paths) > 0, !builds || plans},
		{"--repro", d.Repro, !builds},
		{"--no-auto-continue", d.Stepwise, !d.Unattended && !d.CI},
	} {
		if flag.given && !flag.fits {
			return fault.Usage("%s means nothing to %s", flag.name, d.Type).Next("leave it out")
		}
	}
	return nil
}

func (d *draft) takeBuild(ctx context.Context) error {
	buildSpec := &frozen.BuildSpec{Protect: append([]string{config.ProjectPath("**")}, d.Config.Workspace.Protect...), Slug: d.slug()}
	d.spec.Build, d.spec.Policy.FailOn, d.spec.Policy.OnLimit = buildSpec, "", cmp.Or(d.spec.Policy.OnLimit, run.LimitWait)
	if err := d.takeChecks(); err != nil {
		return err
	}
	if err := d.takeTerms(ctx); err != nil {
		return err
	}
	if err := d.takeChecksOfBuild(ctx); err != nil {
		return err
	}
	if err := d.requireCheck(); err != nil {
		return err
	}
	take := map[string]func(context.Context) error{
		run.TypeImplementation: d.takeStages, run.TypeVerification: d.takeResult, run.TypeFix: d.takeFindings, run.TypeHandoff: d.takeGroup,
		run.TypeSupervise: d.takeObjective,
	}[d.Type]
	if take == nil {
		take = d.takeStart
	}
	if err := take(ctx); err != nil {
		return err
	}
	d.takeRejections(ctx)
	var err error
	if d.Type == run.TypeHandoff {
		err = d.takePassed(ctx)
	}
	if err == nil && d.Handoff {
		err = d.takeRoute(ctx)
	}
	if err == nil && config.Trusted(d.Home, d.project) {
		buildSpec.Hooks, err = d.Source.FreezeHooks(ctx, d.spec.Snapshot.Commit, d.folder.Path(store.HooksDir))
	}
	if err != nil {
		return err
	}
	return cmp.Or(store.WriteJSON(d.folder.Path(store.SetupFile), d.Config.Workspace.SetupConfig()), d.takeGuidance(ctx))
}

// slug makes part of a branch's name from the task's key or else its brief. Whatever they hold, it is plain.
func (d *draft) slug() string {
	const maxLength = 32
	words := d.spec.Task[strings.LastIndex(d.spec.Task, ":")+1:]
	if d.Task == "" {
		words = d.spec.Brief
	}
	if d.Type == run.TypeFix {
		words = d.Type
	}
	slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(words), "-"), "-")
	if len(slug) > maxLength {
		slug = slug[:max(strings.LastIndex(slug[:maxLength+1], "-"), 0)]
	}
	return cmp.Or(slug, "work")
}

// takeChecks refuses to build without the project's own checks, where an analysis would only note their absence.
func (d *draft) takeChecks() error {
	if withheld := d.Config.Withheld; len(withheld.Checks) > 0 || (config.Privileged{Workspace: withheld.Workspace}).String() != "" {
		return untrusted("checks or a workspace")
	}
	buildSpec := d.spec.Build
	for _, name := range slices.Sorted(maps.Keys(d.Config.Checks)) {
		c := d.Config.Checks[name]
		buildSpec.Checks = append(buildSpec.Checks, build.Check{Name: name, Run: c.Run, Paths: c.Paths, Parallel: c.Parallel, Timeout: c.Timeout.Duration})
	}
	buildSpec.Checks = build.WithCommands(buildSpec.Checks, d.Checks)
	for _, check := range buildSpec.Checks {
		if strings.TrimSpace(check.Run) == "" {
			return fault.Usage("the check %s has no command", check.Name).Next("give it one, or remove it")
		}
	}
	return nil
}

func (d *draft) requireCheck() error {
	needed := d.Type == run.TypeFix || d.Type == run.TypeCheck && d.Config.Workspace.Setup == ""
	if needed && len(d.spec.Build.Checks) == 0 {
		return fault.Usage("no check is configured, and without one nothing can be verified").
			Next("add --check COMMAND, or [checks] to %s", config.ProjectPath(config.File))
	}
	return nil
}

// takeCommit makes a revision the run's snapshot.
func (d *draft) takeCommit(ctx context.Context, revision string) (err error) {
	if revision == "" {
		if _, born := d.Source.Lookup(ctx, "HEAD"); !born {
			return fault.Usage("the repository has no commit to start from").Next("make one")
		}
		if d.Source.Dirty(ctx) {
			d.note("The run starts from HEAD: your uncommitted work is not part of it.")
		}
	}
	d.spec.Snapshot, err = d.Source.SnapshotAt(ctx, cmp.Or(revision, "HEAD"))
	return err
}

// takeStart is for the types that begin at HEAD.
func (d *draft) takeStart(ctx context.Context) error {
	if err := d.takeCommit(ctx, d.At); err != nil {
		return err
	}
	start := &d.spec.Build.Start
	if start.Base = d.spec.Snapshot.Commit; d.Plan == nil {
		return d.checkScope(ctx)
	}
	own, err := plan.Parse(d.Plan.Content)
	if err != nil {
		return fault.Usage("%s: %w", d.Plan.Name, err).Next("correct the plan; docs/building.md has its format")
	}
	if err := d.secrets.ConcealPlan(ctx, &own, nil); err != nil {
		return err
	}
	start.Draft, err = store.PutByContent(d.folder, store.PlansDir, own)
	return err
}
