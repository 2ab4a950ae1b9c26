package workflows

import (
	"cmp"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

// settlesEveryFinding is false for a run that an earlier release had brought past the point of asking.
func settlesEveryFinding(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "settle-every-finding", workflow.DefaultVersion, 1) == 1
}

func (d deliberation) group(ctx workflow.Context) error {
	groups, err := d.findGroups(ctx)
	if err != nil {
		return err
	}
	cases := consensus.Group(d.Claims(), groups)
	if len(groups) > 0 && settlesEveryFinding(ctx) {
		cases = consensus.LedBySeverity(cases)
	}
	// The cases are published only once they have their lasting ids.
	identified, err := d.identify(ctx, cases)
	if err != nil {
		return err
	}
	for i, identity := range identified.Identities {
		cases[i].Identity = identity
	}
	if len(groups) > 0 && settlesEveryFinding(ctx) {
		consensus.MarkRepeats(cases, identified.Repeats, d.in.Policy.FailOn)
	}
	if len(identified.Again) > 0 && settlesEveryFinding(ctx) {
		cases = consensus.Joined(cases, identified.Again)
	}
	d.Cases, d.Earlier, d.Unseen = cases, identified.Earlier, identified.Unseen
	return nil
}

func (d deliberation) findGroups(ctx workflow.Context) ([][]string, error) {
	if len(consensus.Groupable(d.Claims())) < 2 {
		return nil, nil
	}
	if d.in.Policy.Grouping == run.GroupByLead {
		e := &callRequest{seat: d.living(run.Lead), subject: activities.CallSubject{Kind: run.KindGroup}}
		if d.alone(ctx, e) {
			return e.reply.Groups, nil
		}
	}
	return retryAfterResume(ctx, d.runner, "", func() ([][]string, error) {
		return locally(ctx, activities.Group, d.state())
	})
}

func (d deliberation) identify(ctx workflow.Context, cases []analysis.Case) (activities.Identified, error) {
	draft := d.state()
	draft.Progress.Cases = cases
	return retryAfterResume(ctx, d.runner, "", func() (activities.Identified, error) {
		if d.readsCodeOnHost(ctx) {
			return executeWithState(ctx, activities.IdentifyOnHost, draft, nil)
		}
		return locally(ctx, activities.Identify, draft)
	})
}

// separate makes a case of each serious finding that was merged into one which did not hold, and returns those.
// Only a gate is worth a round beyond the limit.
func (d deliberation) separate(ctx workflow.Context) ([]analysis.Case, error) {
	policy := d.in.Policy
	if policy.FailOn == "" && d.Round >= policy.Rounds {
		return nil, nil
	}
	kept, separated := consensus.Separate(d.Cases, cmp.Or(policy.FailOn, run.High))
	if len(separated) == 0 || !settlesEveryFinding(ctx) {
		return nil, nil
	}
	identified, err := d.identify(ctx, separated)
	if err != nil {
		return nil, err
	}
	for i, identity := range identified.Identities {
		if slices.ContainsFunc(kept, func(other analysis.Case) bool { return other.ID == identity.ID }) {
			identity.ID = separated[i].ID
		}
		separated[i].Identity = identity
	}
	d.Cases = slices.Concat(kept, separated)
	d.changed()
	return separated, nil
}
