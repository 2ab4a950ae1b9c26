package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/setup"
	"github.com/synod/synod/internal/workspace"
)

type doctorOptions struct {
	cmd  *cobra.Command
	live bool
}

func newDoctorCommand(a *app) *cobra.Command {
	var o doctorOptions
	o.cmd = &cobra.Command{
		Use:   "doctor",
		Short: "Check git, the providers, the sandbox and the server, and say how to fix each",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context(), o) },
	}
	flags := o.cmd.Flags()
	flags.BoolVar(&o.live, "live", false,
		"also make one small paid call for each seat, which must read a file, use git and quote")
	flags.String("workers", "", "with --live, call these `SEATS` instead of the roster")
	return a.jsonFlag(o.cmd)
}

func (a *app) doctor(ctx context.Context, o doctorOptions) error {
	if o.cmd.Flags().Changed("workers") && !o.live {
		return fault.Usage("--workers has no effect without --live").Next("add --live, or leave it out")
	}
	home, err := a.LocateHome()
	if err != nil {
		return err
	}
	machine, err := a.Machine(ctx)
	if err != nil {
		return a.printHealth([]setup.Finding{setup.Fault("config", setup.Broken, err)})
	}
	findings := slices.Concat(setup.Examine(ctx, home, machine), setup.OutdatedInstalls(machine.Shell))
	findings = append(findings, setup.InstalledHooks(machine.Shell)...)
	findings = append(findings, a.examineGitHook(ctx)...)
	if !o.live {
		return a.printHealth(findings)
	}
	called, err := a.callSeats(ctx, o, machine)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		called = []setup.Finding{setup.Fault("live", setup.Broken, err)}
	}
	return a.printHealth(append(findings, called...))
}

// callSeats carries out the live check.
func (a *app) callSeats(ctx context.Context, o doctorOptions, machine intake.Machine) ([]setup.Finding, error) {
	settings, err := a.Configure(workspace.Open(a.Here(ctx)), intake.Request{}, commandLine(o.cmd, nil))
	if err != nil {
		return nil, err
	}
	machine.Config = settings.Config
	seats, err := setup.LiveSeats(ctx, machine)
	if err != nil {
		return nil, err
	}
	live, err := setup.PrepareLive(ctx, settings, machine, seats)
	if err != nil {
		return nil, err
	}
	a.Say("Making one small paid call to each of these seats: %s. They see a sample repository, and none of your code.",
		strings.Join(seats, ", "))
	record, err := a.review(ctx, live.Request)
	if err != nil {
		return nil, err
	}
	return live.Findings(record), nil
}

// printHealth fails if a part is broken.
func (a *app) printHealth(findings []setup.Finding) (err error) {
	var rows [][]string
	for _, f := range findings {
		rows = append(rows, []string{string(f.Health), f.Part, f.Detail})
		if f.Fix != "" {
			rows = append(rows, []string{"", "", "→ " + f.Fix})
		}
	}
	if a.json {
		err = printJSON(a, findings)
	} else {
		err = a.printTable(rows)
	}
	if err == nil && slices.ContainsFunc(findings, func(f setup.Finding) bool { return f.Health == setup.Broken }) {
		return ExitFailed
	}
	return err
}
