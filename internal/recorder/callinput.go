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
	input := agent.CallInput{Brief: t.Spec.Brief, Answers: t.Answers(), Note: note}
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
				input.Findings = append(input.Findings, t.findingsToVoteOn(c))
			}
		}
	case run.KindAttack, run.KindExecute, run.KindVerify, run.KindOpinion:
		if input.Order = t.buildInput(kind); t.Progress.Build.Purpose == build.OfContract {
			t.supervise(&input, kind)
		}
	case run.KindReport, run.KindPlan:
		if kind == run.KindPlan {
			input.Order = t.buildInput(kind)
		}
		for _, finding := range t.findings() {
			if finding.Status.Stands() || finding.Status == run.Refuted {
				item := finding.Item()
				item.Status, item.Receipt = finding.Status, finding.Receipt
				input.Findings = append(input.Findings, item)
			}
		}
		return input
	}
	// Ids are digests, so their order gives no author away.
	slices.SortFunc(input.Findings, func(a, b run.Item) int { return cmp.Compare(a.ID, b.ID) })
	return input
}

// findingsToVoteOn shows a case as its representative worded it, which says nothing of how many raised it.
func (t *Texts) findingsToVoteOn(c analysis.Case) run.Item {
	item := t.Statement(c.Members[0]).Item()
	item.ID, item.Receipt, item.Outdated = c.ID, t.receipts[c.ID], t.outdated(c)
	if len(consensus.Side(c, run.Refute)) > 0 {
		item.For, item.Against = t.argument(c, run.Confirm), t.argument(c, run.Refute)
	}
	return item
}

// argument merges a side into one voice: its fullest reason with all its quotes.
// Reasons in a row could be counted, and so would be a tally.
func (t *Texts) argument(c analysis.Case, verdict run.Verdict) *run.Argument {
	claim := t.Statement(c.Members[0])
	var reasons []string
	var quotes []run.Citation
	for _, position := range consensus.Side(c, verdict) {
		opinion := t.opinions[opinionKey{position.Vote, c.ID}]
		reasons, quotes = append(reasons, opinion.Reason), append(quotes, run.Citations(opinion.Evidence)...)
	}
	if verdict == run.Confirm {
		reasons, quotes = append(reasons, cmp.Or(claim.Detail, claim.Title)), append(quotes, run.Citations(claim.Evidence)...)
	}
	slices.SortFunc(quotes, func(a, b run.Citation) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(len(b.Quote), len(a.Quote)))
	})
	return &run.Argument{
		Reason:   slices.MaxFunc(reasons, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }),
		Evidence: slices.CompactFunc(quotes, func(a, b run.Citation) bool { return a.Path == b.Path && a.Line == b.Line }),
	}
}
