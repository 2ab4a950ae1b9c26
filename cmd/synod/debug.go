package main

import (
	"bytes"
	"io"
	"slices"

	"github.com/spf13/cobra"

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
		if !a.InputIsTerminal() && !slices.Contains(append(o.inputFiles, o.briefFile, o.rulesFile), stdinName) {
			if err := a.takeTrace(cmd); err != nil {
				return err
			}
		}
		return a.start(cmd.Context(), o, run.TypeErrorAnalysis, args)
	}
	return cmd
}

// takeTrace makes standard input an --input, unless there is nothing on it.
func (a *app) takeTrace(cmd *cobra.Command) error {
	trace, err := io.ReadAll(a.In)
	if err != nil || len(bytes.TrimSpace(trace)) == 0 {
		return err
	}
	a.In = bytes.NewReader(trace)
	return cmd.Flags().Set("input", stdinName)
}
