package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func newListCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "list",
		Short: "List the runs: those that wait for you, then the latest",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.list(cmd.Context()) },
	})
}

func (a *app) list(ctx context.Context) error {
	if a.json {
		records, err := a.ListRecords(ctx)
		if err != nil {
			return err
		}
		return printJSON(a, run.List[*record.Record](records))
	}
	rows, err := a.ListRows(ctx)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		a.Say("There is no run yet. Start one with `synod review`, or see `synod demo`.")
		return nil
	}
	return a.printTable(rows)
}
