package record

import (
	"fmt"
	"strings"

	"github.com/synod/synod/internal/run"
)

// Tally sums up the findings for a reader: "2 confirmed, 1 true but minor". Those that are set aside count under that
// heading only, where Counts has them under their status.
func (r *Record) Tally() string {
	var counts run.Counts
	aside := map[run.Aside]int{}
	for _, f := range r.Findings {
		if f.Aside == "" {
			counts.Add(f.Status)
		} else {
			aside[f.Aside]++
		}
	}
	var parts []string
	if counts != (run.Counts{}) || len(aside) == 0 {
		parts = append(parts, counts.String())
	}
	for _, reason := range run.Asides {
		if aside[reason] > 0 {
			parts = append(parts, fmt.Sprintf("%d true but %s", aside[reason], reason))
		}
	}
	return strings.Join(parts, ", ")
}
