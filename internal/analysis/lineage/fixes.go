package lineage

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// A review with --since does not show its agents the code of a closed finding again. So it remembers the code that
// has closed the finding, and goes by whether that is still there.

// fixAmong returns the first of the quotes that is live code of the snapshot, or nil.
func fixAmong(quotes []run.Evidence) *run.Citation {
	i := slices.IndexFunc(quotes, isLiveCode)
	if i < 0 {
		return nil
	}
	return &quotes[i].Citation
}

func isLiveCode(quote run.Evidence) bool { return quote.Source == run.InSnapshot && !inComments(quote) }

// fixByVotes is the code with which the voters have refuted a finding that was once confirmed, or nil.
func fixByVotes(f analysis.Finding) *run.Citation {
	if f.Status != run.Refuted || !f.WasConfirmed {
		return nil
	}
	var quotes []run.Evidence
	for _, vote := range slices.Backward(f.Votes) {
		if vote.Counted && vote.Verdict == run.Refute {
			quotes = append(quotes, vote.Evidence...)
		}
	}
	own := run.Spans(f.Evidence)
	isOwnCode := func(e run.Evidence) bool { return slices.ContainsFunc(own, e.Span().Overlaps) }
	return fixAmong(slices.DeleteFunc(quotes, isOwnCode))
}

// ReopenUndone opens again each finding whose own code is still there, and whose fix is not. The agents would see
// only that a few lines have gone, which may be in another file.
func (t Tracer) ReopenUndone() {
	for i, e := range t.earlier() {
		if e.Open() || e.Fix == nil {
			continue
		}
		_, faultIsThere := t.Relocate(run.Anchors(e.Evidence))
		if !faultIsThere || isLiveCode(t.Locate(*e.Fix)) {
			continue
		}
		again := reopened(e)
		again.Trend, again.Since, again.Fix = analysis.TrendReopened, t.Spec.ID, nil
		again.Reason = fmt.Sprintf("run %s closed it because of code in %s that is gone", e.Since, e.Fix.Path)
		t.Spec.Previous.Findings[i] = again
	}
}

// DropOfOtherCode takes out of what a later review knew the open findings that are about another state of the code,
// such as one with the fix stashed: their quotes are not in this run's code, or their review lacked the fix that the
// baseline has. locateIn looks in the code of the run with that id, and is nil if that is gone.
func (t Tracer) DropOfOtherCode(later *analysis.Previous, baseline *Baseline, locateIn func(id string) Locator) {
	known := baseline.memory()
	later.Findings = slices.DeleteFunc(later.Findings, func(e analysis.Earlier) bool {
		i := indexOf(known, e.ID)
		if !e.Open() || i >= 0 && known.Findings[i].Open() {
			return false
		}
		if _, faultIsThere := t.Relocate(run.Anchors(e.Evidence)); !faultIsThere {
			return true
		}
		if i < 0 || known.Findings[i].Fix == nil {
			return false
		}
		there := locateIn(e.Run)
		return there != nil && !isLiveCode(there(*known.Findings[i].Fix))
	})
}
