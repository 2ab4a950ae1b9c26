package report

import (
	"slices"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// maxEarlyFindings bounds the findings that are listed before the report.
const maxEarlyFindings = 20

// SettledLines tells the findings while the summary is written, since that cannot change them. At any other time it is
// empty.
func SettledLines(r *record.Record) []string {
	if !slices.ContainsFunc(r.Active, func(call record.ActiveCall) bool { return call.Kind == run.KindReport }) {
		return nil
	}
	standing := StandingLines(r)
	lines := []string{"the findings are settled: " + r.Tally()}
	lines = append(lines, standing[:min(len(standing), maxEarlyFindings)]...)
	if more := len(standing) - maxEarlyFindings; more > 0 {
		lines = append(lines, "and "+text.Count(more, "more finding"))
	}
	if r.GateWillFail {
		lines = append(lines, "the gate will fail")
	}
	return lines
}
