package acceptance

import (
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

// Waived returns the suites, each released if the user has waived its check for the stage.
func Waived(suites []build.Acceptance, waivers []run.Waiver, stage string) []build.Acceptance {
	suites = slices.Clone(suites)
	for i := range suites {
		waiver, _ := run.Waived(waivers, stage, suites[i].Check)
		suites[i].Released = waiver.Reason
	}
	return suites
}
