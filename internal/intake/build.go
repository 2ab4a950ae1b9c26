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
	// After names the run from whose result a ship starts.
	After      string
	Plan       *Text
	Stage      string
	Checks     []string
	Criteria   []string
	Unattended bool
	Handoff    bool
	Group      []string
	OwnBudget  OwnBudget
	// TestsByGiven means that a test writer was asked for on this run.
	TestsByGiven bool
	// FixOf is the run whose findings a fix is about, and Findings are those.
	FixOf    *record.Record
	Findings []run.Statement
	// FindingsNamed means that the user chose them, so that none is left out.
	FindingsNamed bool
	// Adopt is the conversation that a supervised run forks, and Grant what the user allows the fork to do.
	Adopt    *provider.Conversation
	Grant    run.Grant
	Stepwise bool
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// startSteps has, for each type that does not simply begin at HEAD, the step that finds what it starts from.
var startSteps = map[string]func(*draft, context.Context) error{
	run.TypeImplementation: (*draft).takeStages,
	run.TypeVerification:   (*draft).takeResult,
	run.TypeFix:            (*draft).takeFindings,
	run.TypeHandoff:        (*draft).takeGroup,
	run.TypeRevise:         (*draft).takeRevision,
	run.TypeFollow:         (*draft).takeFollowed,
	run.TypeSupervise:      (*draft).takeObjective,
}

// takeBuild freezes what a run that plans, builds or verifies needs beside the rest of its spec.
func (d *draft) takeBuild(ctx context.Context) error {
	d.spec.Build = &frozen.BuildSpec{Protect: d.protected(), Slug: d.slug()}
	d.spec.Policy.FailOn = ""
	d.spec.Policy.OnLimit = cmp.Or(d.spec.Policy.OnLimit, run.LimitWait)
	checks, err := d.checks()
	if err != nil {
		return err
	}
	d.spec.Build.Checks = checks
	if err := d.takeTerms(ctx); err != nil {
		return err
	}
	if err := d.takeChecksOfFixedRun(ctx); err != nil {
		return err
	}
	takeStart := startSteps[d.Type]
	if takeStart == nil {
		takeStart = (*draft).takeHead
	}
	if err := takeStart(d, ctx); err != nil {
		return err
	}
	if err := d.takeBuiltStages(ctx); err != nil {
		return err
	}
	if err := d.continueOpened(ctx); err != nil {
		return err
	}
	if err := d.requireCheck(); err != nil {
		return err
	}
	d.takeRejections(ctx)
	if d.Type == run.TypeHandoff {
		if err := d.takePassed(ctx); err != nil {
			return err
		}
	}
	if d.Handoff {
		if err := d.takeRoute(ctx); err != nil {
			return err
		}
	}
	if err := d.refuseSnapshot(ctx); err != nil {
		return err
	}
	if err := d.freezeHooks(ctx); err != nil {
		return err
	}
	if err := store.WriteJSON(d.folder.Path(store.SetupFile), d.Config.Workspace.SetupConfig()); err != nil {
		return err
	}
	return d.takeGuidance(ctx)
}

// freezeHooks takes the commit hooks of a repository that the user trusts.
func (d *draft) freezeHooks(ctx context.Context) (err error) {
	if !config.Trusted(d.Home, d.project) {
		return nil
	}
	d.spec.Build.Hooks, err = d.Source.FreezeHooks(ctx, d.spec.Snapshot.Commit, d.folder.Path(store.HooksDir))
	return err
}

// slug makes part of a branch's name from the task's key or else its brief. It has only a-z, digits and dashes.
func (d *draft) slug() string {
	const maxLength = 32
	words := d.spec.Task[strings.LastIndex(d.spec.Task, ":")+1:]
	if d.Task == "" {
		words = d.spec.Brief
	}
	if d.Type == run.TypeFix || d.Type == run.TypeRevise {
		words = d.Type
	}
	slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(words), "-"), "-")
	if len(slug) > maxLength {
		slug = slug[:max(strings.LastIndex(slug[:maxLength+1], "-"), 0)]
	}
	return cmp.Or(slug, "work")
}

// protected lists the globs of the files that no agent may change.
func (d *draft) protected() []string {
	return append([]string{config.ProjectPath("**")}, d.Config.Workspace.Protect...)
}

// checks lists the project's and the request's. It refuses to go without those of a project that is not trusted.
func (d *draft) checks() ([]build.Check, error) {
	withheld := d.Config.Withheld
	withholdsWorkspace := config.Privileged{Workspace: withheld.Workspace}.String() != ""
	if len(withheld.Checks) > 0 || withholdsWorkspace {
		return nil, untrusted("checks or a workspace")
	}
	var checks []build.Check
	for _, name := range slices.Sorted(maps.Keys(d.Config.Checks)) {
		checks = append(checks, d.Config.Checks[name].Named(name))
	}
	checks = build.WithCommands(checks, d.Checks)
	for _, check := range checks {
		if strings.TrimSpace(check.Run) == "" {
			return nil, fault.Usage("the check %s has no command", cmp.Or(check.Name, "given with --check")).
				Next("give it one, or remove it")
		}
	}
	return checks, nil
}

// requireCheck takes a finding's proof for a check, but not its repro command, which nobody has seen pass.
func (d *draft) requireCheck() error {
	needed := d.Type == run.TypeFix || d.Type == run.TypeRevise || d.Type == run.TypeFollow ||
		d.spec.RunType().ChecksOnly() && d.Config.Workspace.Setup == ""
	hasCheck := slices.ContainsFunc(d.spec.Build.Checks, func(c build.Check) bool { return !c.Hook })
	if !needed || d.writesTests() || hasCheck || len(d.spec.Build.FrozenTests) > 0 {
		return nil
	}
	if slices.ContainsFunc(d.spec.Build.Retests, build.Retest.IsProof) {
		d.note("No check is configured, so only the findings' own tests are run. " +
			"A finding that has none rests on the verifiers' word.")
		return nil
	}
	return fault.Usage("no check is configured, and without one nothing can be verified").
		Next("add --check COMMAND, or [checks] to %s", config.ProjectPath(config.File))
}

// takeCommit makes a revision the run's snapshot.
func (d *draft) takeCommit(ctx context.Context, revision string) (err error) {
	if revision == "" {
		if _, hasHead := d.Source.Lookup(ctx, "HEAD"); !hasHead {
			return fault.Usage("the repository has no commit to start from").Next("make one")
		}
		if d.Source.Dirty(ctx) {
			d.note("The run starts from HEAD: your uncommitted work is not part of it.")
		}
	}
	d.spec.Snapshot, err = d.Source.SnapshotAt(ctx, cmp.Or(revision, "HEAD"))
	return err
}

// takeHead starts the run at HEAD, --at or --after, with the user's own plan if one is given.
func (d *draft) takeHead(ctx context.Context) error {
	if err := d.takeStartingCommit(ctx); err != nil {
		return err
	}
	start := &d.spec.Build.Start
	start.Base = d.spec.Snapshot.Commit
	if d.Plan == nil && d.spec.Policy.After != "" { // the awaited run may yet add the paths of the scope
		return nil
	}
	if d.Plan == nil {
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
