package cli

import (
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
)

// part has the flags with which diff and apply choose among a run's work.
type part struct{ client.Part }

func (p *part) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.Stage, "stage", "", "only the stage with this `ID`, verified or not")
	cmd.Flags().StringSliceVar(&p.Findings, "finding", nil,
		"the test and the fix of the proven finding with this `ID` (repeatable)")
}
