package intake

import (
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

func (d *draft) loadType(context.Context) error {
	loaded, err := prompt.Catalogue{Project: d.project}.Load(d.Type)
	if err != nil {
		return err
	}
	if len(loaded.Overrides) > 0 {
		d.note("The project's own files shaped the prompts: %s.", strings.Join(loaded.Overrides, ", "))
	}
	d.spec.Type = loaded.Type
	d.spec.Templates, err = store.PutJSON(d.folder, store.TemplatesFile, loaded.Templates)
	return err
}

// readProject freezes the rules, the checks that a review runs, the dismissals and what earlier reviews knew.
func (d *draft) readProject(ctx context.Context) (err error) {
	if d.Config.Withheld.String() != "" {
		d.note("%s names programs or servers. They were ignored, since you have not run `synod trust` on it as it is now.",
			config.ProjectPath(config.File))
	}
	if disarmed := d.spec.Repository.Disarmed; len(disarmed) > 0 {
		d.note("The repository's git config names programs, as under %s. They do not run until you run `synod trust`.",
			text.Line(disarmed[0].Key))
	}
	if d.spec.Builds() {
		return nil
	}
	// Readers get no included file: it would be a secret, and their quotes go into the report.
	if w := d.Config.Workspace; w.Setup != "" {
		d.spec.Policy.Furnish = true
		setup := run.SetupConfig{Setup: w.Setup, SetupInputs: w.SetupInputs}
		if err := store.WriteJSON(d.folder.Path(store.SetupFile), setup); err != nil {
			return err
		}
	}
	if err := d.readRules(); err != nil {
		return err
	}
	if d.spec.Unchanged() && d.spec.Rules != nil {
		d.spec.Rules.Rules = nil // no seat will judge them
	}
	if err := d.scopeRules(ctx); err != nil || d.Isolated {
		return err
	}
	if err := d.takeLinters(); err != nil {
		return err
	}
	d.spec.Dismissals, err = d.project.Dismissals()
	if err != nil {
		return err
	}
	d.spec.Dismissals = append(d.spec.Dismissals, d.Pull.Dismissals()...)
	if err := d.readForChange(ctx); err != nil {
		return err
	}
	return d.takeMemory(ctx)
}

// readForChange does what only the review of a change needs.
func (d *draft) readForChange(ctx context.Context) error {
	if d.spec.Change == nil {
		return nil
	}
	inProjectDir := func(f run.ChangedFile) bool { return strings.HasPrefix(f.Path, config.ProjectDir+"/") }
	if slices.ContainsFunc(d.spec.Change.Files, inProjectDir) {
		d.note("The change touches %s/, which holds the settings, rules and prompts of reviews. Read that part yourself.",
			config.ProjectDir)
	}
	return d.recall(ctx)
}

// recall freezes the findings and the proofs of earlier reviews.
func (d *draft) recall(ctx context.Context) (err error) {
	branch := lineage.BranchOf(d.Home, d.spec)
	switch {
	case d.Previous != nil:
		d.spec.Previous, err = branch.WithUnposted(run.Clone(d.Previous))
	case d.spec.Policy.FailOn == "":
		d.spec.Previous, err = branch.Previous(nil)
	default:
		d.spec.Previous, err = branch.Previous(d.sameCode(ctx))
	}
	if err == nil && d.baseline != nil {
		err = d.buildOnBaseline(ctx, branch)
	}
	if err != nil {
		return err
	}
	if d.spec.Previous == nil {
		return nil
	}
	return d.takeEarlierProofs(ctx, branch)
}

// sameCode returns a test for whether an earlier review saw this run's files, or a commit of its change.
func (d *draft) sameCode(ctx context.Context) func(*record.Record) bool {
	commit := d.spec.Snapshot.Commit
	return func(r *record.Record) bool {
		if r.Type != d.spec.Type.Name {
			return false
		}
		reviewed := r.Snapshot.Commit
		inChange := d.Source.Descends(ctx, commit, reviewed) && !d.Source.Descends(ctx, d.spec.Base(), reviewed)
		return inChange || d.Source.SameTree(ctx, commit, reviewed)
	}
}
