package console

import (
	"slices"

	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// maxEarlyFindings bounds the findings that are listed before the report.
const maxEarlyFindings = 20

// observeSettled shows the findings while the summary is written, since that cannot change them.
func (p *Progress) observeSettled(r *record.Record) {
	shown := p.settled
	p.settled = slices.ContainsFunc(r.Active, func(call record.ActiveCall) bool { return call.Kind == run.KindReport })
	if shown || !p.settled {
		return
	}
	p.event(self, "the findings are settled: %s", r.Tally())
	lines := report.StandingLines(r)
	for _, line := range lines[:min(len(lines), maxEarlyFindings)] {
		p.event(self, "%s", line)
	}
	if more := len(lines) - maxEarlyFindings; more > 0 {
		p.event(self, "and %s", text.Count(more, "more finding"))
	}
	if r.GateWillFail {
		p.event(self, "the gate will fail")
	}
}
