package cli

import (
	"fmt"
	"strings"

	"github.com/synod/synod/internal/analysis/eval"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/text"
)

func forecastLine(f eval.Forecast) string {
	return fmt.Sprintf("Reviewing %s with %s takes at most %s; one that fails is tried up to %s.",
		text.Count(len(f.Cases), "case"), strings.Join(f.Seats, ", "),
		text.Count(f.Calls.Most, "call"), text.Count(f.Calls.Tries, "time"))
}

func (a *app) printForecast(f eval.Forecast) error {
	if a.json {
		return printJSON(a, f)
	}
	a.Print("%s", forecastLine(f))
	return nil
}

func (a *app) printTally(tally eval.Tally) error {
	if a.json {
		return printJSON(a, tally)
	}
	if err := a.printTable(scoreRows(tally.Scores)); err != nil {
		return err
	}
	a.Print("\nWhat each seat added to those above it, in findings that stand, and what all its calls cost:")
	return a.printTable(additionRows(tally.Added))
}

func scoreRows(scores []*eval.Score) [][]string {
	rows := [][]string{{"WHO", "FINDINGS", "RIGHT", "PRECISION", "RECALL", "WRONG", "CALLS", "TOKENS", "COST"}}
	for _, s := range scores {
		rows = append(rows, cells(
			s.Name, s.Findings, outOf(s.Right, s.Issues), percent(s.Precision), percent(s.Recall),
			outOf(s.Wrong, s.WrongClaims), s.Calls, report.Tokens(s.Spending), report.Cost(s.Spending),
		))
	}
	return rows
}

func additionRows(additions []*eval.Addition) [][]string {
	signed := func(n int) string { return fmt.Sprintf("%+d", n) }
	rows := [][]string{{"SEAT", "FINDINGS", "RIGHT", "WRONG", "CALLS", "TOKENS", "COST"}}
	for _, added := range additions {
		rows = append(rows, cells(
			added.Seat, signed(added.Findings), signed(added.Right), signed(added.Wrong),
			added.Calls, report.Tokens(added.Spending), report.Cost(added.Spending),
		))
	}
	return rows
}

func outOf(part, whole int) string { return fmt.Sprintf("%d of %d", part, whole) }

func percent(share *float64) string {
	if share == nil {
		return "–"
	}
	return fmt.Sprintf("%.1f%%", 100**share)
}
