package cli

import (
	"fmt"
	"io"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/table"
)

func printJSON[T any](a *app, value T) error {
	data, err := store.Encode(value)
	if err == nil {
		_, err = a.Out.Write(data)
	}
	return err
}

func (a *app) printReport(r *record.Record, format report.Format) error {
	return a.printFiltered(r, format, report.Filter{})
}

func (a *app) printScreen(r *record.Record, filter report.Filter) error {
	_, err := io.WriteString(a.Out, report.Screen(r, filter, a.OutputTerminal()))
	return err
}

func (a *app) printFiltered(r *record.Record, format report.Format, filter report.Filter) error {
	data, err := report.RenderFiltered(r, format, filter)
	if format == report.Markdown && a.OutputIsTerminal() {
		data = []byte(report.Unescaped(string(data)))
	}
	if err == nil {
		_, err = a.Out.Write(data)
	}
	return err
}

func (a *app) printTable(rows [][]string) error { return table.Write(a.Out, rows) }

// acknowledge ends a command that has steered a run.
func (a *app) acknowledge(r *client.Run, what string) error {
	current, err := r.Record()
	if err != nil {
		return err
	}
	a.Say("%s\nNext: %s", what, current.Next())
	if a.json {
		return a.printReport(current, report.JSON)
	}
	return nil
}

// cells makes a table's row from values of any type.
func cells(values ...any) []string {
	row := make([]string, len(values))
	for i, value := range values {
		row[i] = fmt.Sprint(value)
	}
	return row
}
