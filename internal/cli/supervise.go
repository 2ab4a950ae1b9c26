package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
)

func newSuperviseCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "supervise OBJECTIVE",
		Short: "Keep one agent working until the job is provably done",
		Args:  cobra.MaximumNArgs(1),
	}
	o := &startOptions{cmd: cmd}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.request.Criteria, "criterion", nil,
		"a `TEXT` that an audit must find true, beside the objective (repeatable)")
	o.checkFlag()
	addFlagsFor(cmd, new(config.Config).SupervisionSettings())
	flags.BoolVar(&o.request.Stepwise, "no-auto-continue", false, "wait for a resume after each turn")
	flags.BoolVar(&o.request.Unattended, "unattended", false, "never wait for the answer to a question; needs a sandbox")
	flags.BoolVar(&o.request.Handoff, "handoff", false,
		"start from HEAD, and end with a pull request once you approve the push")
	flags.StringVar(&o.request.Base, "base", "",
		"the `BRANCH` for that pull request (default: the remote's default branch)")
	adopt := flags.String("adopt", "", "carry on in a fork of your own conversation `ID`; last means the latest")
	access := flags.String("access", "",
		"with --adopt, the fork's access `LEVEL`: read, edit or full (default: the original's)")
	a.addStartFlags(o)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o.request.Grant = run.Grant(*access)
		known := slices.Contains([]run.Grant{run.GrantRead, run.GrantEdit, run.GrantFull}, o.request.Grant)
		if *access != "" && (*adopt == "" || !known) {
			return fault.Usage("--access is read, edit or full, and is for --adopt").Next("see `synod supervise --help`")
		}
		if *adopt == "" {
			return a.start(cmd.Context(), o, run.TypeSupervise, args)
		}
		return a.adopt(cmd.Context(), o, *adopt, args)
	}
	return cmd
}

func (a *app) adopt(ctx context.Context, o *startOptions, id string, objective []string) error {
	source, err := a.Source(ctx)
	if err != nil {
		return err
	}
	adopted, err := intake.Adoptable(ctx, source, a.Shell, id)
	if err != nil {
		return err
	}
	asked, _ := run.ParseSeat(o.cmd.Flag("executor").Value.String())
	if asked.Provider != "" && asked.Provider != adopted.Provider {
		return fault.Usage("the conversation is %s's, so %s cannot carry it on", adopted.Provider, asked.Provider).
			Next("leave out --executor")
	}
	o.request.Adopt = adopted
	if len(objective) == 0 && o.briefFile == "" && o.issue == 0 {
		objective = []string{intake.Objective(adopted)}
	}
	if err := o.cmd.Flags().Set("adopt", adopted.ID); err != nil { // `last` would not repeat the run
		return err
	}
	return a.startIn(ctx, source, o, run.TypeSupervise, objective)
}
