package recorder

import (
	"slices"

	"github.com/synod/synod/internal/run"
)

// declinedFor is what a call is told of the user's rejections in earlier runs.
// A verifier judges the work by the approved plan, so what was said of other plans is not for it.
func (t *Texts) declinedFor(kind run.Kind) []run.Declined {
	switch {
	case kind == run.KindVerify:
		return slices.DeleteFunc(slices.Clone(t.Spec.Declined), func(d run.Declined) bool {
			return d.What == run.ProposedPlan
		})
	case kind.Analyses(), slices.Contains(workKinds, kind):
		return t.Spec.Declined
	default:
		return nil
	}
}

var workKinds = []run.Kind{run.KindPlan, run.KindAttack, run.KindTests, run.KindExecute, run.KindOpinion}
