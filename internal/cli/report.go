package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/store"
)

// openedPage is the page that --open writes in a run's folder. The saved report stays whole, whatever the filter.
const openedPage = "opened.html"

type reportOptions struct {
	format, severity string
	statuses         []string
	schema, open     bool
	// formatGiven tells --format md, which is Markdown on a terminal too, from the default.
	formatGiven bool
}

func newReportCommand(a *app) *cobra.Command {
	var o reportOptions
	show := a.onRun(func(ctx context.Context, r *client.Run, _ []string) error { return a.report(ctx, r, o) })
	cmd := &cobra.Command{
		Use:   "report [RUN]",
		Short: "Print a run's report",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !o.schema {
				o.formatGiven = cmd.Flags().Changed("format")
				return show(cmd, args)
			}
			_, err := a.Out.Write(report.JSONSchema())
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.format, "format", string(report.Markdown), "the `FORMAT`: md, json, html or sarif")
	flags.StringVar(&o.severity, "severity", "",
		"show only findings at or above this `LEVEL`: low, medium, high or critical")
	flags.StringSliceVar(&o.statuses, "status", nil,
		"show only findings with a status in this `LIST`: "+strings.Join(report.FilterStatuses(), ", "))
	flags.BoolVar(&o.open, "open", false, "open the HTML page in the browser")
	flags.BoolVar(&o.schema, "schema", false, "print the JSON Schema of the json format instead")
	return a.jsonFlag(cmd)
}

// chosenFormat refuses --open beside a format that no browser would get.
func (o reportOptions) chosenFormat(asJSON bool) (report.Format, error) {
	format := report.Format(o.format)
	if asJSON {
		format = report.JSON
	}
	switch {
	case !o.open:
		return format, nil
	case asJSON, o.formatGiven && format != report.HTML:
		return "", fault.Usage("--open shows the HTML page, and cannot give %s", format).Next("leave out one of the two")
	default:
		return report.HTML, nil
	}
}

func (a *app) report(ctx context.Context, r *client.Run, o reportOptions) error {
	filter, err := report.NewFilter(o.severity, o.statuses)
	if err != nil {
		return err
	}
	format, err := o.chosenFormat(a.json)
	if err != nil {
		return err
	}
	current, err := r.Record()
	if err != nil {
		return err
	}
	if format == report.Markdown && !o.formatGiven && a.OutputIsTerminal() {
		return a.printScreen(current, filter)
	}
	if !o.open {
		return a.printFiltered(current, format, filter)
	}
	page, err := report.RenderFiltered(current, format, filter)
	if err != nil {
		return err
	}
	file := r.Path(openedPage)
	if err := store.Write(file, page); err != nil {
		return err
	}
	a.Print("%s", file)
	if startBrowser(ctx, file) != nil {
		a.Say("Open that file in a browser.")
	}
	return nil
}
