package report

import (
	"fmt"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// toolCalls is a cell of the table of seats. It never shows what is unknown as zero.
func toolCalls(use *run.ToolUse) string {
	switch {
	case use == nil:
		return "–"
	case use.Denied+use.Failed == 0:
		return fmt.Sprint(use.Calls)
	default:
		return fmt.Sprintf("%d (%d denied, %d failed)", use.Calls, use.Denied, use.Failed)
	}
}

// ToolTrouble has a sentence for each seat of whose tool calls some were denied or failed.
func ToolTrouble(r *record.Record) []string {
	var lines []string
	for _, seat := range text.Union(nil, r.Seats.Names()) {
		use := r.ToolUse(seat)
		if use == nil || use.Denied+use.Failed == 0 {
			continue
		}
		made := text.Count(use.Calls, "tool call")
		lines = append(lines, fmt.Sprintf("%s made %s: %d denied, %d failed.", seat, made, use.Denied, use.Failed))
	}
	return lines
}
