package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/demo"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

func newDemoCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:       "demo [review|ship|supervise]",
		Short:     "See a whole run on a sample repository, with scripted agents and at no cost",
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{run.TypeReview, run.TypeShip, run.TypeSupervise},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.demo(cmd.Context(), append(args, run.TypeReview)[0])
		},
	})
}

func (a *app) demo(ctx context.Context, taskType string) error {
	home, err := a.LocateHome()
	if err != nil {
		return err
	}
	prepare := map[string]func(context.Context, store.Home, proc.Environment) (intake.Request, error){
		run.TypeReview: demo.Request, run.TypeShip: demo.ShipRequest, run.TypeSupervise: demo.SuperviseRequest,
	}[taskType]
	request, err := prepare(ctx, home, a.Shell)
	if err != nil {
		return err
	}
	r, err := a.Start(ctx, request)
	if err != nil {
		return err
	}
	defer r.Close()
	a.Introduce(r.Spec)
	a.autoApprove = func(ctx context.Context) error {
		a.Say("There is no terminal to ask on, so the demo approves the plan for you.")
		return r.Approve(ctx, control.Approve{})
	}
	return a.followOwnThen(ctx, r, func(current *record.Record) error {
		succeeded := exitFor(current) == ExitOK
		if succeeded && a.endsOnScreen() {
			a.describeDemo(r, request)
			_, err := io.WriteString(a.Out, "\n"+report.DemoScreen(current, a.OutputTerminal()))
			return err
		}
		err := a.conclude(current)
		if errors.Is(err, ExitOK) {
			a.describeDemo(r, request)
		}
		return err
	})
}

func (a *app) describeDemo(r *client.Run, request intake.Request) {
	a.Say("\nThe sample repository: %s", r.Spec.Repository.Root)
	if request.Prove {
		a.Say("`synod apply` takes the proven fixes if you run it there.")
	}
	a.Say("The same report as a page: %s", report.File(r.Folder, report.HTML))
	a.Say("The run in the Temporal Web UI: synod ui %s", r.ID)
	a.Say("The daemon exits when it has been idle for 30 minutes, or when you run `synod server stop`.")
}
