package lineage

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// Unraised says what became of the earlier findings that have no case now. Neither silence nor a changed line
// fixes one: a seat must quote the fix. Those that the gate depends on come back as cases, to be voted on again,
// and so do those that are still proven, or said to be fixed. Under --since the others come back too, and keep their
// status.
func (t Tracer) Unraised(
	identities []analysis.Identity, resolved []run.Opinion,
) (unraised []analysis.Earlier, again []analysis.Case) {
	raised := indexByID(identities)
	for _, e := range t.earlier() {
		if _, found := raised[e.ID]; found {
			continue
		}
		if e.Open() {
			e = t.asOfNow(e, resolved)
		}
		if kept := t.kept(e); t.comesBack(e) || kept.Status != "" {
			e.Evidence = t.updated(e.Evidence)
			claim := analysis.Claim{ID: e.ID, Severity: e.Severity, Carried: true}
			again = append(again, analysis.Case{Identity: t.identityOf(e), Members: []analysis.Claim{claim}, Kept: kept})
		}
		unraised = append(unraised, e)
	}
	return unraised, again
}

func indexByID(identities []analysis.Identity) map[string]int {
	indexes := make(map[string]int, len(identities))
	for i, identity := range identities {
		indexes[identity.ID] = i
	}
	return indexes
}

// kept is the status that an earlier finding keeps without a vote, if it keeps one. That is so only under --since, and
// for a finding that the gate depends on only if nothing has changed.
func (t Tracer) kept(e analysis.Earlier) analysis.Kept {
	switch {
	case !t.incremental(), !t.applies(e), (t.gates(e) || t.saidFixed(e)) && !t.Spec.Unchanged():
		return analysis.Kept{}
	case e.Trend == analysis.TrendOpen && e.Status.Stands():
		return analysis.Kept{Status: e.Status, Aside: e.Aside, From: e.Run}
	case t.gates(e):
		return analysis.Kept{Status: run.Unverified, From: e.Run}
	default:
		return analysis.Kept{}
	}
}

// incremental reports whether the agents see only what has changed after an earlier review.
func (t Tracer) incremental() bool { return t.Spec.Change != nil && t.Spec.Change.Since != nil }

// Reworded lists the earlier findings that the gate depends on and that a case has raised again in other words.
// Votes on those words may not speak for them, so each joins its case as a merged claim, by the case's id.
func (t Tracer) Reworded(
	cases []Case, identities []analysis.Identity,
) (reworded []analysis.Earlier, joining []analysis.Case) {
	raised := indexByID(identities)
	for _, e := range t.earlier() {
		i, found := raised[e.ID]
		if !found || !t.gates(e) || Repeats(e.Statement, cases[i][0]) {
			continue
		}
		e.ID = run.ShortDigest(e.ID, e.Words())
		e.Evidence = t.updated(e.Evidence)
		claim := analysis.Claim{ID: e.ID, Severity: e.Severity, Carried: true, Apart: true}
		reworded = append(reworded, e)
		joining = append(joining, analysis.Case{Identity: identities[i], Members: []analysis.Claim{claim}})
	}
	return reworded, joining
}

// gates reports whether this run's gate depends on an earlier finding.
func (t Tracer) gates(e analysis.Earlier) bool {
	threshold := t.Spec.Policy.FailOn
	return run.Reaches(e.Severity, threshold) && t.applies(e)
}

// comesBack reports whether an earlier finding is among this run's, also if nobody raises it.
func (t Tracer) comesBack(e analysis.Earlier) bool {
	return t.gates(e) || (t.proven(e) || t.saidFixed(e)) && t.applies(e)
}

// saidFixed reports whether a reply on the pull request claims that an earlier finding is fixed.
func (t Tracer) saidFixed(e analysis.Earlier) bool {
	_, claimed := t.Spec.Pull.LastReply(e.ID, handoff.ReplySaysFixed)
	return claimed
}

// proven reports whether an earlier finding has a proof that holds for this run's code.
func (t Tracer) proven(e analysis.Earlier) bool {
	holds := func(p analysis.EarlierProof) bool { return p.Finding == e.ID && p.Holds() }
	return slices.ContainsFunc(t.Spec.Proofs.Earlier, holds)
}

// applies reports whether an earlier finding is open, within this run's paths, and not dismissed.
func (t Tracer) applies(e analysis.Earlier) bool {
	if !e.Open() || !t.inScope(e) {
		return false
	}
	_, dismissed := t.dismissalOf(e)
	return !dismissed
}

// dismissalOf does not go by the id. That comes from a quote, so another fault on the same line may have had it.
func (t Tracer) dismissalOf(e analysis.Earlier) (analysis.Dismissal, bool) {
	e.Evidence = t.updated(e.Evidence)
	return t.covering(e.Statement)
}

func (t Tracer) inScope(e analysis.Earlier) bool {
	anchors := run.Anchors(e.Evidence)
	return len(anchors) == 0 || t.InScope == nil ||
		slices.ContainsFunc(anchors, func(a run.Anchor) bool { return t.InScope(a.Path) })
}

func (Tracer) identityOf(e analysis.Earlier) analysis.Identity {
	identity := analysis.Identity{ID: e.ID}
	if e.Open() && (e.WasConfirmed || e.Status == run.Confirmed) {
		identity.WasConfirmed, identity.ConfirmedAs = true, e.Severity
	}
	return identity
}

// updated gives the quotes that still stand their lines of now.
func (t Tracer) updated(quotes []run.Evidence) []run.Evidence {
	quotes = slices.Clone(quotes)
	for i, quote := range quotes {
		if now := t.Locate(quote.Citation); now.Checked && now.Source == quote.Source {
			quotes[i] = now
		}
	}
	return quotes
}

// asOfNow gives an open finding that nobody has raised again its trend, with the reason.
func (t Tracer) asOfNow(e analysis.Earlier, resolved []run.Opinion) analysis.Earlier {
	e.Since = t.Spec.ID
	if d, dismissed := t.dismissalOf(e); dismissed {
		e.Trend, e.Reason = "", "dismissed: "+d.Reason
		return e
	}
	if t.proven(e) {
		resolved = nil // its test fails on this very code
	}
	spans, whole := t.Relocate(run.Anchors(e.Evidence))
	claims := 0
	for _, opinion := range resolved {
		if opinion.ID != e.ID {
			continue
		}
		i := slices.IndexFunc(opinion.Evidence, func(quote run.Evidence) bool { return t.showsFix(quote, e) })
		if i < 0 {
			continue
		}
		claims++
		// Any new line can be quoted, so one seat's word is not enough for a fix far from code that is unchanged.
		fix := opinion.Evidence[i]
		nearby := near(fix.Citation, run.Anchors(t.updated(e.Evidence))) && addsCode(fix, e)
		if claims > 1 || !whole || nearby {
			e.Trend = analysis.TrendFixed
			e.Reason = fmt.Sprintf("%s (%s:%d)", text.Line(opinion.Reason), fix.Path, fix.Line)
			e.Fix = fixAmong([]run.Evidence{fix})
			return e
		}
	}
	e.Trend = analysis.TrendOpen
	switch {
	case !t.inScope(e):
		e.Reason = "outside the paths of this review"
	case t.Blind:
		e.Reason = "no agent could read the code"
	case !whole:
		e.Trend, e.Reason = analysis.TrendChanged, "its quoted code has changed, but nobody quoted a fix"
	case claims > 0:
		e.Reason = "only one seat says that other code has fixed it"
	case len(spans) == 0:
		e.Reason = "nobody raised it again, or showed that it is fixed"
	default:
		e.Reason = "nobody raised it again, but its quoted code is unchanged"
	}
	return e
}

var commentLine = regexp.MustCompile(`^\s*($|//|/\*|\*[ /]|<!--|(#|--)(\s|$))`)

// addsCode reports whether a quote is more than a comment, also one at the end of the finding's own line.
func addsCode(fix run.Evidence, e analysis.Earlier) bool {
	for _, own := range run.Anchors(e.Evidence) {
		rest, isOwnLine := strings.CutPrefix(strings.TrimSpace(fix.Quote), strings.TrimSpace(own.Quote))
		if isOwnLine && !strings.Contains(rest, "\n") && commentLine.MatchString(rest) {
			return false
		}
	}
	return !inComments(fix)
}

// inComments goes by the whole lines of a quote where those are known, since it may leave out the comment's mark.
func inComments(quote run.Evidence) bool {
	lines := strings.Split(quote.Quote, "\n")
	if around := quote.Excerpt; around != nil {
		from, to := quote.Line-around.FirstLine, min(quote.EndLine-around.FirstLine+1, len(around.Lines))
		if 0 <= from && from < to {
			lines = around.Lines[from:to]
		}
	}
	return !slices.ContainsFunc(lines, func(line string) bool { return !commentLine.MatchString(line) })
}

// showsFix reports whether a quote can show the fix of a finding, as code can that the last review did not have.
// A fix may also only delete, so once the finding's own code has changed, a quote from that place counts too.
func (t Tracer) showsFix(quote run.Evidence, e analysis.Earlier) bool {
	if !quote.InCode() {
		return false
	}
	anchors := run.Anchors(e.Evidence)
	spans, whole := t.Relocate(anchors)
	if t.Before == nil {
		apart := quote.Source == run.InSnapshot && !consensus.Overlap([]run.Span{quote.Span()}, spans)
		return whole && apart || !whole && near(quote.Citation, anchors)
	}
	before := t.Before(quote.Citation)
	if !before.Checked {
		return quote.Source == run.InSnapshot || !whole && near(quote.Citation, anchors)
	}
	return !whole && near(before.Citation, anchors)
}

func near(quote run.Citation, anchors []run.Anchor) bool {
	const lines = 10
	return slices.ContainsFunc(anchors, func(a run.Anchor) bool {
		return a.Path == quote.Path && max(a.Line-quote.Line, quote.Line-a.Line) <= lines
	})
}
