package recorder

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// An open finding of the last review that is voted on again is one of this run's findings, unless it proves fixed.

// carried returns the earlier finding that a claim stands for, if it does.
func (t *Texts) carried(claim analysis.Claim) (analysis.Earlier, bool) {
	i, found := t.earlierByID[claim.ID]
	if !claim.Carried || !found {
		return analysis.Earlier{}, false
	}
	return t.earlier[i], true
}

// outdated reports whether a case is an earlier finding whose quoted code has changed.
func (t *Texts) outdated(c analysis.Case) bool {
	earlier, _ := t.carried(c.Members[0])
	return earlier.Trend == analysis.TrendChanged
}

// renewedQuotes are those with which a voter has confirmed such a case. They replace the ones that are gone,
// so that the report, a dismissal and the next review all point at the current code.
func (t *Texts) renewedQuotes(c analysis.Case) []run.Evidence {
	if !t.outdated(c) {
		return nil
	}
	for _, position := range consensus.Side(c, run.Confirm) {
		quotes := slices.Clone(t.opinions[opinionKey{position.Vote, c.ID}].Evidence)
		quotes = slices.DeleteFunc(quotes, func(e run.Evidence) bool { return !e.InCode() })
		if len(quotes) > 0 {
			return quotes
		}
	}
	return nil
}

// provedFixed reports whether the voters have refuted such a case, each with a quote of the current code.
// If they all grant that it is still true, it is not fixed.
func (t *Texts) provedFixed(c analysis.Case) bool {
	return t.outdated(c) && consensus.Status(c) == run.Refuted && !consensus.Granted(c)
}

// earlierFindings lists those of the last review that are not among this run's findings.
func (t *Texts) earlierFindings() []analysis.Earlier {
	cases := map[string]analysis.Case{}
	merged := map[string]bool{}
	for _, c := range slices.Backward(t.Progress.Cases) {
		cases[c.ID] = c
		for i, claim := range c.Members {
			// One that has had no vote stays open when its group falls.
			earlier, _ := t.carried(claim)
			unheard := i > 0 && earlier.MergedInto != "" && !consensus.Status(c).Stands()
			merged[claim.ID] = merged[claim.ID] || claim.Carried && !unheard
		}
	}
	var list []analysis.Earlier
	for _, e := range t.earlier {
		c, hasCase := cases[e.ID]
		switch {
		case !hasCase && !merged[e.ID]:
			list = append(list, e)
		case hasCase && t.provedFixed(c):
			e.Trend = analysis.TrendFixed
			e.Reason = t.fixReason(c)
			e.Evidence = run.WithoutExcerpts(e.Evidence)
			list = append(list, e)
		}
	}
	return list
}

func (t *Texts) fixReason(c analysis.Case) string {
	vote := t.opinions[opinionKey{consensus.Side(c, run.Refute)[0].Vote, c.ID}]
	reason := text.Line(vote.Reason)
	if quotes := run.Checked(vote.Evidence); len(quotes) > 0 {
		reason += fmt.Sprintf(" (%s:%d)", quotes[0].Path, quotes[0].Line)
	}
	return reason
}
