package recorder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

// Docket is what a call of that kind is about. cases selects the findings for a vote.
func (t *Texts) Docket(kind run.Kind, cases []string, note string) run.Docket {
	docket := run.Docket{Brief: t.Spec.Brief, Answers: t.Answers(), Note: note}
	if kind.Analyses() || kind == run.KindPlan || kind == run.KindExecute {
		docket.RuledOut = t.Spec.RuledOut
	}
	switch kind {
	case run.KindCritic, run.KindGroup:
		for _, claim := range consensus.Groupable(t.Progress.Claims()) {
			docket.Findings = append(docket.Findings, t.Statement(claim).Item())
		}
	case run.KindReverify:
		for _, c := range t.Progress.Cases {
			if slices.Contains(cases, c.ID) {
				docket.Findings = append(docket.Findings, t.ballotPaper(c))
			}
		}
	case run.KindAttack, run.KindExecute, run.KindVerify, run.KindOpinion:
		if docket.Order = t.order(kind); t.Progress.Build.Purpose == run.OfContract {
			t.supervise(&docket, kind)
		}
	case run.KindReport, run.KindPlan:
		if kind == run.KindPlan {
			docket.Order = t.order(kind)
		}
		for _, finding := range t.findings() {
			if finding.Status.Stands() || finding.Status == run.Refuted {
				item := finding.Item()
				item.Status, item.Receipt = finding.Status, finding.Receipt
				docket.Findings = append(docket.Findings, item)
			}
		}
		return docket
	}
	// Ids are digests, so their order gives no author away.
	slices.SortFunc(docket.Findings, func(a, b run.Item) int { return cmp.Compare(a.ID, b.ID) })
	return docket
}

// ballotPaper shows a case as its representative worded it, which says nothing of how many raised it.
func (t *Texts) ballotPaper(c run.Case) run.Item {
	item := t.Statement(c.Members[0]).Item()
	item.ID, item.Receipt, item.Outdated = c.ID, t.receipts[c.ID], t.outdated(c)
	if len(consensus.Side(c, run.Refute)) > 0 {
		item.For, item.Against = t.argument(c, run.Confirm), t.argument(c, run.Refute)
	}
	return item
}

// argument merges a side into one voice: its fullest reason with all its quotes.
// Reasons in a row could be counted, and so would be a tally.
func (t *Texts) argument(c run.Case, verdict run.Verdict) *run.Argument {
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
