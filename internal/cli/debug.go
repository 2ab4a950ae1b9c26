package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
)

func newDebugCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "debug [BRIEF]",
		Short: "Find the root cause of a failure, from a trace on standard input",
		Args:  cobra.MaximumNArgs(1),
	}
	o := a.startFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o.takesTrace = !a.InputIsTerminal() && !slices.ContainsFunc(append(o.inputFiles, o.briefFile, o.rulesFile), isStdin)
		return a.start(cmd.Context(), o, run.TypeErrorAnalysis, args)
	}
	return cmd
}

func isStdin(file string) bool { return file == stdinName || file == "/dev/stdin" }

// takeTrace makes standard input an --input, unless there is nothing on it.
func (a *app) takeTrace(ctx context.Context, o *startOptions, request *intake.Request) error {
	trace, err := a.readForRun(ctx, request, stdinName, intake.InputLimit)
	if err != nil || strings.TrimSpace(trace) == "" {
		return err
	}
	request.Inputs = append(request.Inputs, intake.Text{Name: client.StdinInput, Content: trace})
	return o.cmd.Flags().Set("input", stdinName) // for the command that repeats the run
}
