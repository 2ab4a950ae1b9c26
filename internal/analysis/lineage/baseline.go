package lineage

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
)

// Baseline is the review on which one with --since builds. Its agents saw the code that the new ones are not shown.
type Baseline struct {
	review
	threshold run.Severity
	// chain has it and the reviews on which it has built in turn, as far back as a gate with that threshold must look.
	chain []review
}

// maxBaselines bounds the reviews whose code is compared with today's.
const maxBaselines = 3

// Baselines returns the latest reviews that can speak for the code which a new run's agents are not shown, the latest
// first. It returns narrow ones only if none is wide enough.
func (b Branch) Baselines(next *frozen.Spec, isWide func(*record.Record) bool) ([]*Baseline, error) {
	recent, err := b.recent()
	threshold := next.Policy.FailOn
	var wide, narrow []*Baseline
	for _, r := range recent {
		if !r.speaksFor(next) || len(wide) == maxBaselines {
			continue
		}
		chain, whole := b.chainFrom(r, threshold)
		switch {
		case !whole:
		case isWide(r.Record):
			wide = append(wide, &Baseline{r, threshold, chain})
		case len(narrow) < maxBaselines:
			narrow = append(narrow, &Baseline{r, threshold, chain})
		}
	}
	if len(wide) == 0 {
		return narrow, err
	}
	return wide, err
}

// speaksFor reports whether a review was complete, and no laxer than the next: it had the same rules, a second worker
// if that has one, and the base's settings if that has those.
func (r review) speaksFor(next *frozen.Spec) bool {
	const enough = 2 // to confirm or to refute a finding
	workers := func(spec *frozen.Spec) int { return min(len(spec.Seats.In(run.Worker)), enough) }
	rules := func(spec *frozen.Spec) string { return cmp.Or(spec.Rules, &run.RuleFile{}).Digest }
	complete := r.voted && r.analysed && r.Change != nil
	return complete && rules(r.spec) == rules(next) && workers(r.spec) >= workers(next) &&
		(r.spec.Policy.CI || !next.Policy.CI)
}

// chainFrom ends at a review that has passed a gate as strict, since that one left nothing unsettled.
// It reports false if a review on the way is gone.
func (b Branch) chainFrom(r review, threshold run.Severity) (chain []review, whole bool) {
	for threshold != "" {
		if r.Gate == run.GatePassed && run.Reaches(threshold, r.spec.Policy.FailOn) {
			break
		}
		chain = append(chain, r)
		if r.Change == nil || r.Change.Since == nil {
			break
		}
		before, found := b.read(r.Change.Since.Run)
		if !found {
			return nil, false
		}
		r = before
	}
	return chain, true
}

// SeenPaths lists the changed files that its agents, or those before them, were given or have read.
func (b *Baseline) SeenPaths() []string {
	unseen := map[string]bool{}
	for _, omitted := range b.Unseen() {
		unseen[omitted.Path] = true
	}
	var paths []string
	for _, file := range b.Change.Files {
		if unseen[file.Path] {
			continue
		}
		paths = append(paths, file.Path)
		if file.OldPath != "" {
			paths = append(paths, file.OldPath)
		}
	}
	return paths
}

// Complete returns what a run that builds on it must remember. later is what other reviews have known since. They may
// have judged code which is gone again, so they add their open findings and close none.
//
// The findings that would keep the gate from passing are open too. A review of the whole change could raise them
// again, and one of a part cannot.
func (b *Baseline) Complete(later ...*analysis.Previous) *analysis.Previous {
	previous := b.memory()
	for _, other := range later {
		addOpen(previous, other)
	}
	for i, e := range previous.Findings {
		// If the dismissal still holds, the run will find that it covers the finding.
		dismissed := e.Trend == "" && (e.Status == run.Dismissed || e.Status.Stands())
		if dismissed && run.Reaches(e.Severity, b.threshold) {
			previous.Findings[i] = reopened(e)
		}
	}
	for _, e := range b.unsettled() {
		i := indexOf(previous, e.ID)
		switch {
		case i < 0:
			previous.Findings = append(previous.Findings, reopened(e))
		case previous.Findings[i].Status != run.Confirmed || !previous.Findings[i].Open():
			previous.Findings[i] = reopened(e)
		}
	}
	return previous
}

func addOpen(previous, later *analysis.Previous) {
	for _, e := range later.Findings {
		i := indexOf(previous, e.ID)
		switch {
		case i < 0:
			previous.Findings = append(previous.Findings, e)
		case e.Open() && (!previous.Findings[i].Open() || outranks(e, previous.Findings[i])):
			previous.Findings[i] = e
		}
	}
}

// Elsewhere lists the open findings of the reviews that have seen the same code under another name since a baseline,
// such as with --commit. sameCode tells such a review.
func (b Branch) Elsewhere(baseline *Baseline, sameCode func(*record.Record) bool) (found []*analysis.Previous) {
	others := b.lastOfOthers()
	for _, other := range others[:min(len(others), maxRecent)] {
		if !other.CreatedAt.After(baseline.CreatedAt) || !sameCode(other.Record) {
			continue
		}
		known := other.memory()
		known.Findings = slices.DeleteFunc(known.Findings, func(e analysis.Earlier) bool {
			return !e.Open() || e.Run != other.ID // it has only taken that one over, and the branch may know better
		})
		found = append(found, known)
	}
	return found
}

// outranks reports whether one account of a finding counts for more against the change than another.
func outranks(e, other analysis.Earlier) bool {
	confirmed := e.Status == run.Confirmed && e.Severity.Rank() >= other.Severity.Rank()
	return confirmed && other.Status != run.Confirmed || e.Severity.Rank() > other.Severity.Rank()
}

// FollowRenames moves the quotes of the remembered findings to the names that their files have now.
func FollowRenames(previous *analysis.Previous, files []run.ChangedFile) {
	renamed := map[string]string{}
	for _, file := range files {
		if file.OldPath != "" {
			renamed[file.OldPath] = file.Path
		}
	}
	for _, e := range previous.Findings {
		if e.Fix != nil {
			e.Fix.Path = cmp.Or(renamed[e.Fix.Path], e.Fix.Path)
		}
		for i, quote := range e.Evidence {
			if quote.Source == run.InSnapshot {
				e.Evidence[i].Path = cmp.Or(renamed[quote.Path], quote.Path)
			}
		}
	}
}

// unsettled lists the serious findings of the chain that had no quote that was found, no vote of their own, or only one
// seat's excuse, and that no later review has judged.
func (b *Baseline) unsettled() []analysis.Earlier {
	var findings []analysis.Earlier
	judged := map[string]bool{}
	add := func(e analysis.Earlier) {
		if !judged[e.ID] && run.Reaches(e.Severity, b.threshold) {
			findings = append(findings, e)
		}
		judged[e.ID] = true
	}
	for _, r := range b.chain {
		for _, f := range r.Findings {
			if f.Status == run.Ungrounded || excusedByOne(f) {
				add(asEarlier(f, r.ID))
			}
			judged[f.ID] = judged[f.ID] || len(f.Votes) > 0 || f.Proven()
		}
		for _, e := range unheard(r.Record) {
			add(e)
		}
		for _, e := range r.Earlier {
			judged[e.ID] = judged[e.ID] || e.Trend == analysis.TrendFixed && e.Since == r.ID
		}
	}
	return findings
}

// excusedByOne is consensus.ExcusedByOne for a finding of a record.
func excusedByOne(f analysis.Finding) bool {
	latest := map[string]analysis.Vote{}
	for _, vote := range f.Votes {
		if vote.Counted {
			latest[vote.Worker] = vote
		}
	}
	var refutations []analysis.Vote
	for _, vote := range latest {
		if vote.Verdict == run.Refute {
			refutations = append(refutations, vote)
		}
	}
	shownOld := f.Proven() && f.Proof.Origin == analysis.OriginBase
	voted := slices.Contains([]run.FindingStatus{run.Contested, run.Refuted, run.Unverified}, f.Status)
	return voted && !shownOld && len(refutations) == 1 && refutations[0].Basis.GrantsFact()
}

func reopened(e analysis.Earlier) analysis.Earlier {
	e.WasConfirmed = e.WasConfirmed || e.Status == run.Confirmed
	e.Status, e.Aside, e.Trend, e.Reason = run.Unverified, "", analysis.TrendOpen, ""
	return e
}
