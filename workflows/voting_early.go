package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

// The first round of votes need not wait for the lead's grouping, if every claim is put to the vote by itself. A group
// then gets the votes on the claim that represents it, which is what the voters would have been shown.
// This needs no hasChange, since the input of no earlier history asks for it.

// groupAndVote is group that also holds the first round, where that is wanted and possible.
func (a analyser) groupAndVote(ctx workflow.Context) error {
	if !a.votesEarly() {
		return a.group(ctx)
	}
	single, err := a.casesOf(ctx, nil)
	if err != nil {
		return err
	}
	var groups [][]string
	var errGroups error
	grouping := workflow.NewWaitGroup(ctx)
	grouping.Go(ctx, func(ctx workflow.Context) { groups, errGroups = a.findGroups(ctx, true) })
	early := a.firstRound(ctx, single.cases)
	early.draft = &single
	answers := a.callVoters(ctx, early, 1)
	grouping.Wait(ctx)
	if errGroups != nil {
		return errGroups
	}
	grouped := single
	if len(groups) > 0 {
		grouped, err = a.casesOf(ctx, groups)
	}
	if err != nil {
		return err
	}
	grouped.putInto(a.Progress)
	a.Round = 1
	return a.finishEarlyRound(ctx, early, answers)
}

// votesEarly is false where the votes need something that follows the grouping, as the receipts of --repro do. Votes on
// duplicates cost tokens, so it is false under a budget too, and the calling agent can take only one call at a time.
func (a analyser) votesEarly() bool {
	policy := a.in.Policy
	leadGroups := policy.Grouping == run.GroupByLead && len(consensus.Groupable(a.Claims())) > 1
	hasNative := slices.ContainsFunc(a.in.Seats, func(seat run.Seat) bool { return seat.Runner == run.RunnerNative })
	return policy.EarlyVotes && leadGroups && !policy.Repro && !a.Budget.Set() && !hasNative
}

// finishEarlyRound gives the run's cases the votes on the single ones, and has votes on those that nobody was shown.
func (a analyser) finishEarlyRound(ctx workflow.Context, early round, answers []*callRequest) error {
	regrouping := consensus.Regroup(early.draft.cases, a.Cases)
	var corrections []analysis.Claim
	for _, req := range answers {
		regrouping.Cast(req.call, req.subject.Cases, req.reply.Ballots)
		corrections = append(corrections, req.reply.Claims...)
	}
	regrouping.DoubtRepeats()
	for i := range corrections {
		corrections[i].Corrects = regrouping.RepresentedBy(corrections[i].Corrects)
	}
	for i, gap := range a.Gaps {
		a.Gaps[i].Missed = regrouping.CasesOf(gap.Missed)
	}
	a.changed()

	var shown []string
	usedBatches := 0
	for _, seat := range a.in.Seats.In(run.Worker) {
		share := early.cases[seat.Name]
		shown = append(shown, share...)
		usedBatches = max(usedBatches, len(consensus.Batches(early.draft.cases, share)))
	}
	rest := a.firstRound(ctx, regrouping.NotAmong(shown))
	rest.firstBatch = usedBatches
	_, more := a.count(a.callVoters(ctx, rest, a.Round))
	return a.addCorrections(ctx, append(corrections, more...))
}
