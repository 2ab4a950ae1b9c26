package recorder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

// CallInput is what a call of that kind is about. cases selects the findings for a vote.
func (t *Texts) CallInput(kind run.Kind, cases []string, note string) agent.CallInput {
	input := agent.CallInput{Brief: t.Spec.Brief, Answers: t.Answers(), Note: note, Declined: t.declinedFor(kind)}
	if kind.Analyses() || kind == run.KindPlan || kind == run.KindExecute {
		input.RuledOut = t.Spec.RuledOut
	}
	switch kind {
	case run.KindCritic, run.KindGroup:
		for _, claim := range consensus.Groupable(t.Progress.Claims()) {
			input.Findings = append(input.Findings, t.Statement(claim).Item())
		}
	case run.KindReverify:
		for _, c := range t.Progress.Cases {
			if slices.Contains(cases, c.ID) {
				input.Findings = append(input.Findings, t.ballotItem(c))
			}
		}
	case run.KindProve:
		t.addFindingToProve(&input, cases)
	case run.KindAttack, run.KindTests, run.KindExecute, run.KindVerify, run.KindOpinion:
		input.Order = t.buildInput(kind)
		if t.Progress.Build.Purpose == build.OfContract {
			t.addTurnInput(&input, kind)
		}
	case run.KindReport, run.KindPlan:
		if kind == run.KindPlan {
			input.Order = t.buildInput(kind)
		}
		for _, finding := range t.findings() {
			if finding.Status.Stands() || finding.Status == run.Refuted {
				item := finding.Settled()
				item.Receipt = finding.Receipt
				item.Proven = finding.Proven()
				input.Findings = append(input.Findings, item)
			}
		}
		return input
	}
	// Ids are digests, so their order gives no author away.
	slices.SortFunc(input.Findings, func(a, b run.Item) int { return cmp.Compare(a.ID, b.ID) })
	return input
}

// ballotItem shows a case as its representative worded it, which says nothing of how many raised it.
func (t *Texts) ballotItem(c analysis.Case) run.Item {
	item := t.Statement(c.Members[0]).Item()
	item.ID = c.ID
	item.Receipt = t.receipts[c.ID]
	item.Outdated = t.outdated(c)
	if len(consensus.Side(c, run.Refute)) > 0 {
		item.For, item.Against = t.argument(c, run.Confirm), t.argument(c, run.Refute)
	}
	return item
}

// argument merges one side's votes into its longest reason and all its quotes.
// From a list of reasons, a voter could count the votes.
func (t *Texts) argument(c analysis.Case, verdict run.Verdict) *run.Argument {
	claim := t.Statement(c.Members[0])
	var reasons []string
	var quotes []run.Citation
	for _, position := range consensus.Side(c, verdict) {
		opinion := t.opinions[opinionKey{position.Vote, c.ID}]
		reasons = append(reasons, opinion.Reason)
		quotes = append(quotes, run.Citations(opinion.Evidence)...)
	}
	if verdict == run.Confirm {
		reasons = append(reasons, cmp.Or(claim.Detail, claim.Title))
		quotes = append(quotes, run.Citations(claim.Evidence)...)
	}
	slices.SortFunc(quotes, func(a, b run.Citation) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(len(b.Quote), len(a.Quote)))
	})
	byLength := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }
	sameLine := func(a, b run.Citation) bool { return a.Path == b.Path && a.Line == b.Line }
	return &run.Argument{Reason: slices.MaxFunc(reasons, byLength), Evidence: slices.CompactFunc(quotes, sameLine)}
}
