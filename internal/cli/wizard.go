package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"charm.land/huh/v2"
	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// choices are the wizard's answers.
type choices struct {
	command, brief, check string
	seats                 []string
	// defaults are the providers of the default roster, unless the config names the workers.
	defaults []string
}

func (c choices) args() []string {
	args := strings.Fields(c.command)
	switch {
	case len(c.seats) > 1:
		args = append(args, "--workers", strings.Join(c.seats, ","))
	case slices.Equal(c.seats, c.defaults): // only the default roster puts a model's second seat after its first
	default: // a run needs two seats, so that each checks the other
		args = append(args, "--workers", c.seats[0]+","+c.seats[0])
	}
	if c.builds() && strings.TrimSpace(c.check) != "" {
		args = append(args, "--check", c.check)
	}
	if brief := strings.TrimSpace(c.brief); strings.HasPrefix(brief, "-") {
		args = append(args, "--", brief)
	} else if brief != "" {
		args = append(args, brief)
	}
	return args
}

func (c choices) builds() bool { return c.command == run.TypeShip || c.command == run.TypeSupervise }

// runWizard asks what to do, previews it, and starts it on a yes.
func (a *app) runWizard(ctx context.Context) error {
	if _, err := a.Source(ctx); err != nil {
		return err
	}
	machine, err := a.Machine(ctx)
	if err != nil {
		return err
	}
	offered := text.Union(machine.Config.Workers, machine.Installed())
	if len(offered) == 0 {
		return fault.Usage("no agent is installed").Next("see `synod doctor`, or a run with scripted agents: `synod demo`")
	}
	c := choices{command: run.TypeReview, seats: machine.Workers(ctx)}
	if len(machine.Config.Workers) == 0 {
		c.defaults = slices.Clone(c.seats)
	}
	if err := a.fill(ctx, c.questions(offered)...); err != nil {
		return err
	}
	args := c.args()
	a.wizard = true
	dryRun := slices.Insert(slices.Clone(args), len(strings.Fields(c.command)), "--dry-run")
	if err := a.command(ctx, dryRun...); err != nil {
		a.Say("The command would be: %s", shellquote.Join(append([]string{"synod"}, args...)...))
		return err
	}
	var start bool
	if err := a.fill(ctx, huh.NewGroup(huh.NewConfirm().Title("Start it?").Value(&start))); err != nil || !start {
		a.Say("Nothing was started.")
		return err
	}
	return a.command(ctx, args...)
}

func (c *choices) questions(seats []string) []*huh.Group {
	roster := huh.NewMultiSelect[string]().Title("Who takes part?").Options(huh.NewOptions(seats...)...)
	return []*huh.Group{
		huh.NewGroup(huh.NewSelect[string]().Title("What shall the agents do?").Value(&c.command).Options(
			huh.NewOption("Review my change", run.TypeReview),
			huh.NewOption("Keep working until a job is provably done", run.TypeSupervise),
			huh.NewOption("Plan a feature, and build it in stages", run.TypeShip),
			huh.NewOption("Find the cause of a failure", "run "+run.TypeErrorAnalysis),
			huh.NewOption("Work out what a request needs", "run requirements-discovery"),
			huh.NewOption("Find what is worth improving", "run improvement-discovery"),
		)),
		huh.NewGroup(huh.NewInput().Title("What is it about?").Value(&c.brief).Validate(func(brief string) error {
			if strings.TrimSpace(brief) == "" && c.command != run.TypeReview && c.command != "run improvement-discovery" {
				return errors.New("say it in a sentence")
			}
			return nil
		})),
		huh.NewGroup(huh.NewInput().Title("Which command proves it, beside the configured checks?").Value(&c.check)).
			WithHideFunc(func() bool { return !c.builds() }),
		huh.NewGroup(roster.Value(&c.seats).Height(len(seats) + 1).Validate(func(chosen []string) error {
			if len(chosen) == 0 {
				return errors.New("choose at least one")
			}
			return nil
		})),
	}
}

func (a *app) fill(ctx context.Context, groups ...*huh.Group) error {
	err := huh.NewForm(groups...).WithInput(a.In).WithOutput(a.Err).RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) {
		return ExitFailed
	}
	return err
}
