package main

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
			"  improvement-discovery   rank what is worth improving by impact and effort\n\n" +
			"A project adds its own under .synod/types/.",
		Example: "  synod run requirements-discovery 'let teams share dashboards' --task sharing\n" +
			"  synod run improvement-discovery --scope 'billing/**' --lens tests,performance",
		Args: cobra.RangeArgs(1, 2),
	}
	o := a.startFlags(cmd)
	o.changeFlags()
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.start(cmd.Context(), o, args[0], args[1:]) }
	return cmd
}
