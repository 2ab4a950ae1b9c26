package workflows

import (
	"cmp"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// settlesEveryFinding is false for a run that an earlier release had brought past the point of asking.
func settlesEveryFinding(ctx workflow.Context) bool {
	return hasOlderChange(ctx, "settle-every-finding")
}

// draftCases are cases with their lasting ids, and what was found out with those.
type draftCases struct {
	cases   []analysis.Case
	earlier run.Ref
	unseen  analysis.Unseen
}

func (d draftCases) putInto(p *state.Progress) {
	p.Cases = d.cases
	p.Earlier = d.earlier
	p.Unseen = d.unseen
}

func (a analyser) group(ctx workflow.Context) error {
	groups, err := a.findGroups(ctx, false)
	if err != nil {
		return err
	}
	// The cases are published only once they have their lasting ids.
	draft, err := a.casesOf(ctx, groups)
	if err != nil {
		return err
	}
	draft.putInto(a.Progress)
	return nil
}

// casesOf makes a case of each group, of each claim that is in none, and of the earlier findings that come back.
func (a analyser) casesOf(ctx workflow.Context, groups [][]string) (draftCases, error) {
	cases := consensus.Group(a.Claims(), groups)
	if len(groups) > 0 && settlesEveryFinding(ctx) {
		cases = consensus.LedBySeverity(cases)
	}
	identified, err := a.identify(ctx, cases)
	if err != nil {
		return draftCases{}, err
	}
	for i, identity := range identified.Identities {
		cases[i].Identity = identity
	}
	if len(groups) > 0 && settlesEveryFinding(ctx) {
		consensus.MarkRepeats(cases, identified.Repeats, a.in.Policy.FailOn)
	}
	if len(identified.Again) > 0 && settlesEveryFinding(ctx) {
		cases = consensus.Joined(cases, identified.Again)
	}
	consensus.Inherit(cases, identified.Proofs) // this needs no hasChange, since no earlier history has any
	return draftCases{cases, identified.Earlier, identified.Unseen}, nil
}

func (a analyser) findGroups(ctx workflow.Context, besideVotes bool) ([][]string, error) {
	if len(consensus.Groupable(a.Claims())) < 2 {
		return nil, nil
	}
	if a.in.Policy.Grouping == run.GroupByLead {
		req := newRequest(a.availableSeat(run.Lead), run.KindGroup)
		req.concurrent = besideVotes
		if a.askAlone(ctx, req) {
			return req.reply.Groups, nil
		}
	}
	return retryAfterResume(ctx, a.runner, "", func() ([][]string, error) {
		return executeLocal(ctx, activities.Group, a.state())
	})
}

func (a analyser) identify(ctx workflow.Context, cases []analysis.Case) (activities.Identified, error) {
	draft := a.state()
	draft.Progress.Cases = cases
	return retryAfterResume(ctx, a.runner, "", func() (activities.Identified, error) {
		if a.readsCodeOnHost(ctx) {
			return executeWithState(ctx, activities.IdentifyOnHost, draft, nil)
		}
		return executeLocal(ctx, activities.Identify, draft)
	})
}

// separate makes a case of each serious finding that was merged into one which did not hold, and returns those.
// One that proves to be an earlier finding which has been confirmed again joins that instead.
// Only a gate is worth a round beyond the limit.
func (a analyser) separate(ctx workflow.Context) ([]analysis.Case, error) {
	policy := a.in.Policy
	if policy.FailOn == "" && a.Round >= policy.Rounds {
		return nil, nil
	}
	threshold := cmp.Or(policy.FailOn, run.High)
	kept, separated := consensus.Separate(a.Cases, threshold)
	if len(separated) == 0 || !settlesEveryFinding(ctx) {
		return nil, nil
	}
	identified, err := a.identify(ctx, separated)
	if err != nil {
		return nil, err
	}
	for i, identity := range identified.Identities {
		separated[i].Identity = identity
	}
	var added []analysis.Case
	for _, c := range separated {
		taken := slices.IndexFunc(kept, func(other analysis.Case) bool { return other.ID == c.ID })
		if taken >= 0 && consensus.ConfirmedAgain(kept[taken], threshold) && hasOlderChange(ctx, "join-separated") {
			c.Members[0].Apart = true
			kept[taken].Members = slices.Concat(kept[taken].Members, c.Members)
			continue
		}
		if taken >= 0 {
			c.ID = c.Members[0].ID
		}
		added = append(added, c)
	}
	a.Cases = slices.Concat(kept, added)
	a.changed()
	return added, nil
}
