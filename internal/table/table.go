// Package table lays out rows of text in columns, for the commands and the MCP server.
package table

import (
	"bufio"
	"io"
	"text/tabwriter"
	"time"

	"github.com/synod/synod/internal/text"
)

// Write aligns the rows' cells. Each cell is put on one line, without control characters.
func Write(w io.Writer, rows [][]string) error {
	out := bufio.NewWriter(w)
	aligned := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			end := "\t"
			if i == len(row)-1 {
				end = "\n"
			}
			_, _ = io.WriteString(aligned, text.Line(cell)+end) // Flush reports a failure
		}
	}
	if err := aligned.Flush(); err != nil {
		return err
	}
	return out.Flush()
}

// Time is a moment as lists show it: in local time, to the minute.
func Time(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }
