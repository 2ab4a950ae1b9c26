package gate

import (
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/text"
)

// OfBase is the obligation that a run gets once its handoff has tried the result against the base.
func OfBase(p *state.Progress) []run.Obligation {
	merge := p.Parcel.Merge
	if merge == nil {
		return nil
	}
	o := obligation(run.BaseMerges, "The result merges into the base as that is now, and the checks pass on the merge.")
	var failed, waived []string
	passed := false
	for _, result := range merge.Checks {
		switch {
		case result.Passed:
			passed = passed || !result.Hook
		case isWaived(p, result.Check):
			waived = append(waived, result.Check)
		default:
			failed = append(failed, result.Check)
		}
	}
	switch {
	case len(merge.Conflicts) > 0:
		o.fails("It conflicts with %s at %.10s, in %s.", merge.Name, merge.Base, text.Capped(merge.Conflicts, maxNamed))
	case len(failed) > 0:
		o.fails("The %s failed on the merge with %s at %.10s.", checks(failed), merge.Name, merge.Base)
	case merge.Obstacle != "":
		o.lacks("The checks could not run on the merge with %s at %.10s: %s.", merge.Name, merge.Base, merge.Obstacle)
	case merge.Commit == "":
	case !merge.Checked:
		o.lacks("Not every check has run on the merge with %s at %.10s.", merge.Name, merge.Base)
	case passed:
		o.remarks("%s has moved to %.10s, so the checks ran on the merge too.", merge.Name, merge.Base)
	default: // the result's own obligations say whether it may go without a check
		o.remarks("%s has moved to %.10s. It merges cleanly, and no check has passed on that.", merge.Name, merge.Base)
	}
	if len(waived) > 0 {
		o.remarks("You waived the %s, which failed on the merge.", checks(waived))
	}
	return []run.Obligation{o.Obligation}
}
