package console

import (
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run/record"
)

// observeSettled shows the findings once, when the summary begins to be written.
func (p *Progress) observeSettled(r *record.Record) {
	lines := report.SettledLines(r)
	if !p.settled {
		for _, line := range lines {
			p.event(self, "%s", line)
		}
	}
	p.settled = len(lines) > 0
}
