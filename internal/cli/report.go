package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/report"
)

func newReportCommand(a *app) *cobra.Command {
	var format string
	var schema bool
	show := a.onRun(func(_ context.Context, r *client.Run, _ []string) error {
		current, err := r.Record()
		if err != nil {
			return err
		}
		if a.json {
			format = string(report.JSON)
		}
		return a.printReport(current, report.Format(format))
	})
	cmd := &cobra.Command{
		Use:   "report [RUN]",
		Short: "Print a run's report",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !schema {
				return show(cmd, args)
			}
			_, err := a.Out.Write(report.JSONSchema())
			return err
		},
	}
	cmd.Flags().StringVar(&format, "format", string(report.Markdown), "the `FORMAT`: md, json, html or sarif")
	cmd.Flags().BoolVar(&schema, "schema", false, "print the JSON Schema of the json format instead")
	return a.jsonFlag(cmd)
}
