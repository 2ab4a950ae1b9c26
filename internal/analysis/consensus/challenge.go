package consensus

import (
	"slices"

	"github.com/synod/synod/internal/analysis"
)

// Unanimous lists the cases on which each of the workers holds a position, so that none of them would get it in
// round 1. Agreement is no check: seats of one model raise the same findings, also the wrong ones.
func Unanimous(cases []analysis.Case, workers []string) []string {
	return votableIDs(cases, func(c analysis.Case) bool {
		lacksPosition := func(worker string) bool { return !holdsPosition(c, worker) }
		return !slices.ContainsFunc(workers, lacksPosition)
	})
}

func holdsPosition(c analysis.Case, worker string) bool {
	return slices.ContainsFunc(Positions(c), func(p Position) bool { return p.Worker == worker })
}
