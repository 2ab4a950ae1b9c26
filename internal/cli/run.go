package cli

import (
	"github.com/spf13/cobra"
)

func newRunCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run TYPE [BRIEF]",
		Short: "Run a task of any type",
		Long: "Run a task of any type:\n\n" +
			"  review                  find the defects that a change brings in\n" +
			"  requirements-discovery  turn a vague request into requirements, gaps and acceptance criteria\n" +
			"  error-analysis          weigh the competing root causes of a failure\n" +
			"  improvement-discovery   rank what is worth improving by impact and effort\n" +
			"  implementation-planning draft a graph of stages, and wait for your approval\n" +
			"  implementation          build the task's approved plan, or one --stage of it\n" +
			"  final-verification      judge the task's result, one --stage, or any branch against a brief\n" +
			"  release-handoff         turn verified stages into a pull request\n\n" +
			"A project adds its own under .synod/types/.",
		Args: cobra.RangeArgs(1, 2),
	}
	o := a.startFlags(cmd)
	o.changeFlags()
	o.planFlags()
	o.checkFlag()
	o.groupFlag()
	cmd.Flags().StringVar(&o.request.Stage, "stage", "", "the stage's `ID`, or auto for the next ready one (default all)")
	o.criterionFlag()
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.start(cmd.Context(), o, args[0], args[1:]) }
	return cmd
}
