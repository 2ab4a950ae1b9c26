package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// seatRow is one agent with all its roles.
type seatRow struct {
	Name, Roles, Model string
	Sandbox            run.SandboxKind
	ToolCalls          string
	run.Spending
}

func seatRows(r *record.Record) []seatRow {
	var rows []seatRow
	for _, seat := range r.Seats {
		role := string(seat.Role)
		if seat.Lens != "" && (seat.Role == run.Worker || seat.Role == run.Critic) {
			role += " (" + seat.Lens + ")"
		}
		if i := slices.IndexFunc(rows, func(row seatRow) bool { return row.Name == seat.Name }); i >= 0 {
			rows[i].Roles += ", " + role
		} else {
			tools := toolCalls(r.ToolUse(seat.Name))
			rows = append(rows, seatRow{seat.Name, role, seat.Written(), seat.Sandbox, tools, r.Spending(seat.Name)})
		}
	}
	return append(rows, seatRow{Name: "total", ToolCalls: toolCalls(r.ToolUse()), Spending: r.Spending()})
}

// Tokens never shows what is unknown as zero.
func Tokens(s run.Spending) string {
	return known(fmt.Sprintf("%d in, %d out", s.InputTokens, s.OutputTokens), s.WithoutTokens, s.Calls)
}

// Cost is in dollars, as the providers reported it. An estimate is marked as one.
func Cost(s run.Spending) string {
	var parts []string
	if s.WithoutCost < s.Calls {
		parts = append(parts, fmt.Sprintf("$%.4f", s.CostUSD))
	}
	if s.Estimated > 0 {
		parts = append(parts, fmt.Sprintf("about $%.4f", s.EstimatedUSD))
	}
	return known(strings.Join(parts, " + "), s.WithoutCost-s.Estimated, s.Calls)
}

func known(figure string, unknown, calls int) string {
	switch {
	case calls == 0:
		return "–"
	case unknown == calls:
		return "unknown"
	case unknown > 0:
		return fmt.Sprintf("%s + %s unknown", figure, text.Count(unknown, "call"))
	default:
		return figure
	}
}
