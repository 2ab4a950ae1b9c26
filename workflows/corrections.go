package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

// addCorrections makes cases of the findings that the voters of this round have raised.
// It needs no hasChange, since no vote in the history of an earlier release has any.
func (a analyser) addCorrections(ctx workflow.Context, corrections []analysis.Claim) error {
	if len(corrections) == 0 {
		return nil
	}
	for i := range corrections {
		corrections[i].Round = a.Round
	}
	groups, err := a.groupCorrections(ctx, corrections)
	if err != nil {
		return err
	}
	rest := consensus.MergeRepeated(a.Cases, corrections, groups)
	if len(rest) == 0 {
		return nil
	}
	if a.outOfSeparations(a.Round + 1) {
		groups = nil
	}
	added := consensus.LedBySeverity(consensus.Group(rest, groups))
	identified, err := a.identify(ctx, added)
	if err != nil {
		return err
	}
	for i, identity := range identified.Identities {
		// An id comes from the quote, which a correction shares with the finding that it corrects.
		if slices.ContainsFunc(a.Cases, func(c analysis.Case) bool { return c.ID == identity.ID }) {
			identity = analysis.Identity{ID: added[i].ID, Dismissal: identity.Dismissal}
		}
		added[i].Identity = identity
	}
	consensus.MarkRepeats(added, identified.Repeats, a.in.Policy.FailOn)
	a.Cases = append(a.Cases, added...)
	a.changed()
	return nil
}

// outOfSeparations reports whether a gate could need a merged finding separated after that round, when its one round
// beyond the limit is used up. Nothing is merged then that might have to be.
func (a analyser) outOfSeparations(round int) bool {
	return a.in.Policy.FailOn != "" && round > a.in.Policy.Rounds
}

// groupCorrections groups by place and words, which costs no call.
func (a analyser) groupCorrections(ctx workflow.Context, corrections []analysis.Claim) ([][]string, error) {
	known := a.Cases
	if a.outOfSeparations(a.Round) {
		unconfirmed := func(c analysis.Case) bool { return consensus.Status(c) != run.Confirmed }
		known = slices.DeleteFunc(slices.Clone(known), unconfirmed)
	}
	claims := slices.Concat(consensus.MayRepeat(known, corrections), corrections)
	for i := range claims {
		claims[i].Worker = claims[i].ID // a voter has a new conversation, so it may repeat its own finding
	}
	draft := a.state()
	draft.Progress.Analyses = []analysis.Submission{{Claims: claims}}
	return retryAfterResume(ctx, a.runner, "", func() ([][]string, error) {
		return executeLocal(ctx, activities.Group, draft)
	})
}

// dueCorrections lists those of the last round, if there is a round left for them. A gate that depends on one is
// worth a round beyond the limit, but only one, so that corrections of corrections come to an end.
func (a analyser) dueCorrections() []analysis.Case {
	policy := a.in.Policy
	raised := consensus.RaisedIn(a.Cases, a.Round)
	gated := slices.ContainsFunc(raised, func(c analysis.Case) bool { return consensus.Gated(c, policy.FailOn) })
	if a.Round < policy.Rounds || a.Round == policy.Rounds && gated {
		return raised
	}
	return nil
}
