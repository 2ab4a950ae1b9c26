package intake

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/secret/gather"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/text"
)

// takeSecrets finds the run's secrets, and takes them out of the request before anything of that is stored.
func (d *draft) takeSecrets(ctx context.Context, history task.History) error {
	d.secrets = gather.Find(ctx, d.Home, d.Source.Root, d.Shell, d.Config)
	earlier := slices.Clone(history)
	if d.FixOf != nil {
		earlier = append(earlier, d.FixOf)
	}
	for _, record := range earlier {
		if err := d.secrets.Inherit(d.Home.Run(record.ID)); err != nil {
			return err
		}
	}
	checks, err := d.secrets.ConcealGiven(ctx, d.Checks)
	if err != nil {
		return err
	}
	d.givenChecks = d.Checks
	d.Checks = checks
	if err := d.concealConfig(ctx); err != nil {
		return err
	}
	d.Brief = text.Uncoloured(d.Brief)
	if name, found := d.secrets.Known.Find([]byte(d.Brief)); found {
		d.note("The brief holds the secret %s, so the agents get stars in its place.", name)
	}
	d.Brief = d.secrets.Known.Text(d.Brief)
	if err := secret.Within(d.secrets.Known, &d.Directives); err != nil {
		return err
	}
	if err := secret.Within(d.secrets.Known, &d.Criteria); err != nil {
		return err
	}
	return secret.Within(d.secrets.Known, &d.Findings)
}

// concealConfig takes the secrets out of the commands that the run copies from the config.
func (d *draft) concealConfig(ctx context.Context) (err error) {
	conceal := d.secrets.Conceal
	if d.pooled() { // what the config spells out reaches the hosts in no other way
		conceal = d.secrets.ConcealKnown
	}
	d.Config.Checks = maps.Clone(d.Config.Checks)
	for name, check := range d.Config.Checks {
		check.Run, err = conceal(ctx, check.Run)
		if err != nil {
			return err
		}
		d.Config.Checks[name] = check
	}
	d.Config.Workspace.Setup, err = conceal(ctx, d.Config.Workspace.Setup)
	if err != nil {
		return err
	}
	d.spec.Notify, err = conceal(ctx, d.spec.Notify)
	return err
}

// concealCarried takes the secrets out of checks that an earlier run has stored as they were typed.
// Each keeps its id, since waivers refer to that.
func (d *draft) concealCarried(ctx context.Context, checks []build.Check) ([]build.Check, error) {
	var carried task.Terms
	for _, check := range checks {
		concealed, err := d.secrets.ConcealKnown(ctx, check.Run)
		if err != nil {
			return nil, err
		}
		if concealed != check.Run && check.Name == "" {
			check.FormerID = check.ID()
		}
		check.Run = concealed
		carried.AddChecks([]build.Check{check})
	}
	return carried.Checks, nil
}

// requireSecrets refuses a run whose commands could not be filled in.
func (d *draft) requireSecrets(context.Context) error {
	buildSpec := d.spec.Build
	if buildSpec == nil {
		return nil
	}
	option, err := d.folder.Option(buildSpec.Start.Approval)
	if err != nil {
		return err
	}
	checks, _ := plan.Demands(d.spec, option, build.OfResult, "")
	checks = slices.DeleteFunc(checks, func(check build.Check) bool {
		waived := slices.ContainsFunc(buildSpec.Start.Waivers, func(w run.Waiver) bool { return w.ID == check.ID() })
		return waived || build.IsRetest(check.ID()) // a model's command gets no secret
	})
	given, err := store.GetJSON[build.Plan](d.folder, buildSpec.Start.Draft)
	if err != nil {
		return err
	}
	commands := slices.Concat(plan.Commands(checks), given.StageChecks(), []string{d.Config.Workspace.Setup})
	if d.pooled() {
		names := text.Union(nil, secret.References(strings.Join(commands, "\n")))
		if len(names) > 0 {
			d.note("No secret is sent to the pool. Its hosts need their own value of %s.", strings.Join(names, ", "))
		}
		return d.secrets.RequireShared(commands)
	}
	for _, command := range commands {
		if err := d.secrets.Require(command); err != nil {
			return err
		}
	}
	return nil
}

// hideInSpec covers the texts that come from files, earlier runs and the forge. Paths and programs must stay usable.
func (d *draft) hideInSpec(context.Context) error {
	spec, known := d.spec, d.secrets.Known
	spec.Command = d.hideInCommandLine(d.Command(d.folder, spec))
	if spec.Pool != nil {
		spec.Pool.Remote = secret.WithoutPassword(spec.Pool.Remote)
	}
	spec.Brief = known.Text(spec.Brief)
	failures := []error{
		secret.Within(known, &spec.Directives),
		secret.Within(known, &spec.Notes),
		secret.Within(known, &spec.Answers),
		secret.Within(known, &spec.Results),
		secret.Within(known, &spec.Previous),
		secret.Within(known, &spec.Dismissals),
		secret.Within(known, &spec.RuledOut),
		secret.Within(known, &spec.Declined),
		secret.Within(known, &spec.Pull),
	}
	if spec.Build != nil && spec.Build.Route != nil {
		spec.Build.Route.Template = known.Text(spec.Build.Route.Template)
	}
	return errors.Join(failures...)
}

// hideInCommandLine gives the checks their references, with which the line still repeats the run.
func (d *draft) hideInCommandLine(line string) string {
	words, err := shellquote.Split(line)
	if err != nil {
		return d.secrets.Known.Text(line)
	}
	hidden := make([]string, len(words))
	for i, word := range words {
		hidden[i] = d.secrets.Known.Text(word)
		if given := slices.Index(d.givenChecks, word); given >= 0 {
			hidden[i] = d.Checks[given]
		}
	}
	if slices.Equal(hidden, words) {
		return line
	}
	return shellquote.Join(hidden...)
}
