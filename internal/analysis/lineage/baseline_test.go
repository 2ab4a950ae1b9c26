package lineage

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
)

// link is a finished review in a chain of those with --since.
type link struct {
	id, since string
	failOn    run.Severity
	gate      run.Gate
	scope     []string
	gap       run.Kind
	findings  []analysis.Finding
}

func chainOf(t *testing.T, links ...link) Branch {
	t.Helper()
	branch := branchWith(t)
	for _, l := range links {
		rec := record.Record{SchemaVersion: run.Format, ID: l.id, State: run.Done, Gate: l.gate, Scope: l.scope}
		rec.Findings = l.findings
		rec.Change = &run.Change{}
		if l.since != "" {
			rec.Change.Since = &run.Increment{Run: l.since}
		}
		progress := state.New(state.StartPoint{})
		if l.gap != "" {
			progress.Gaps = []state.Gap{{Call: run.CallKey{Kind: l.gap}}}
		}
		spec := frozen.Spec{Format: run.Format, Policy: run.Policy{FailOn: l.failOn}}
		folder := branch.home.Run(l.id)
		require.NoError(t, store.WriteJSON(folder.Path(store.RecordFile), rec))
		require.NoError(t, store.WriteJSON(folder.Path(store.ProgressFile), progress))
		require.NoError(t, store.WriteJSON(folder.Path(store.SpecFile), spec))
		require.NoError(t, branch.Add(t.Context(), l.id))
	}
	return branch
}

func unscoped(r *record.Record) bool { return len(r.Scope) == 0 }

func TestWhichReviewIsBuiltOn(t *testing.T) {
	for name, test := range map[string]struct {
		links     []link
		threshold run.Severity
		want      string
	}{
		"none":                           {nil, "", ""},
		"the latest":                     {[]link{{id: "a"}, {id: "b", since: "a"}}, run.High, "b"},
		"not one that lacks an analysis": {[]link{{id: "a"}, {id: "b", gap: run.KindInitial}}, "", "a"},
		"one that only lacks a summary":  {[]link{{id: "a"}, {id: "b", gap: run.KindReport}}, "", "b"},
		"a wide one before a narrow one": {[]link{{id: "a"}, {id: "b", scope: []string{"x"}}}, "", "a"},
		"a narrow one if need be":        {[]link{{id: "b", scope: []string{"x"}}}, "", "b"},
		"a gate needs the whole chain":   {[]link{{id: "b", since: "gone"}}, run.High, ""},
		"or one that has passed": {
			[]link{{id: "b", since: "gone", failOn: run.Medium, gate: run.GatePassed}}, run.High, "b",
		},
		"but not a laxer gate": {
			[]link{{id: "b", since: "gone", failOn: run.Critical, gate: run.GatePassed}}, run.High, "",
		},
	} {
		baselines, err := chainOf(t, test.links...).Baselines(gatedAt(test.threshold), unscoped)
		require.NoError(t, err, name)
		got := ""
		if len(baselines) > 0 {
			got = baselines[0].ID
		}
		require.Equal(t, test.want, got, name)
	}
}

func TestAGateAnswersForWhatTheChainLeftUnsettled(t *testing.T) {
	serious := func(status run.FindingStatus, bases ...run.Basis) []analysis.Finding {
		findings := found("x", status)
		findings[0].Severity = run.High
		for i, basis := range bases {
			vote := analysis.Vote{Worker: string(rune('a' + i)), Verdict: run.Refute, Basis: basis, Counted: true}
			findings[0].Votes = append(findings[0].Votes, vote)
		}
		return findings
	}
	hidden := found("y", run.Refuted)
	hidden[0].Status = run.Unverified
	hidden[0].Members = []run.Member{{Statement: leak}, {Statement: traversal}}
	hidden[0].Members[1].ID = "x"
	hidden[0].Members[1].Severity = run.Critical
	for name, test := range map[string]struct {
		first, second []analysis.Finding
		open          bool
	}{
		"no quote was found":         {serious(run.Ungrounded), nil, true},
		"one seat excused it":        {serious(run.Refuted, run.BasisHarmless), nil, true},
		"it was merged into another": {hidden, nil, true},
		"its dismissal may be gone":  {nil, serious(run.Dismissed), true},
		"two seats excused it":       {serious(run.Refuted, run.BasisHarmless, run.BasisIntended), nil, false},
		"a seat showed it false":     {serious(run.Refuted, run.BasisFalse), nil, false},
		"a later review has voted":   {serious(run.Ungrounded), serious(run.Refuted, run.BasisFalse), false},
		"it is below the threshold":  {found("x", run.Ungrounded), nil, false},
		"it was kept without a vote": {serious(run.Refuted, run.BasisHarmless), serious(run.Refuted), true},
	} {
		branch := chainOf(t, link{id: "a", findings: test.first}, link{id: "b", since: "a", findings: test.second})
		baselines, err := branch.Baselines(gatedAt(run.High), unscoped)
		require.NoError(t, err)
		var want []string
		if test.open {
			want = []string{"x"}
		}
		require.Equal(t, want, openIDs(baselines[0].Complete()), name)
	}
}

func TestAReviewThatIsNotBuiltOnClosesNoFinding(t *testing.T) {
	fixed := analysis.Earlier{Statement: found("x", run.Confirmed)[0].Statement, Trend: analysis.TrendFixed}
	baselines, err := chainOf(t, link{id: "a", findings: found("x", run.Confirmed)}).Baselines(gatedAt(""), unscoped)
	require.NoError(t, err)
	for _, closed := range []analysis.Earlier{fixed, asEarlier(found("x", run.Refuted)[0], "b"), asEarlier(found("x", run.Contested)[0], "b")} {
		later := &analysis.Previous{Run: "b", Findings: []analysis.Earlier{closed, asEarlier(found("y", run.Confirmed)[0], "b")}}
		previous := baselines[0].Complete(later)
		require.Equal(t, []string{"x", "y"}, openIDs(previous))
		require.Equal(t, run.Confirmed, previous.Findings[0].Status)
		require.Equal(t, "a", previous.Run)
	}
}

func TestWhichFindingsKeepTheirStatus(t *testing.T) {
	changed := []run.ChangedFile{{Path: "a.go"}}
	for name, test := range map[string]struct {
		since     *run.Increment
		threshold run.Severity
		locate    Locator
		want      []run.FindingStatus
	}{
		"a whole review keeps none":           {nil, "", everyQuote, nil},
		"with no gate":                        {&run.Increment{Files: changed}, "", everyQuote, []run.FindingStatus{run.Confirmed}},
		"below the gate":                      {&run.Increment{Files: changed}, run.Critical, everyQuote, []run.FindingStatus{run.Confirmed}},
		"a gate votes again after an edit":    {&run.Increment{Files: changed}, run.High, everyQuote, []run.FindingStatus{""}},
		"but not if nothing has changed":      {&run.Increment{}, run.High, everyQuote, []run.FindingStatus{run.Confirmed}},
		"changed code keeps no status":        {&run.Increment{Files: changed}, "", noQuote, nil},
		"and still keeps a gate from passing": {&run.Increment{}, run.High, noQuote, []run.FindingStatus{run.Unverified}},
	} {
		earlier := analysis.Earlier{Statement: leak, Status: run.Confirmed, Trend: analysis.TrendNew}
		earlier.Severity = run.High
		spec := &frozen.Spec{Change: &run.Change{Since: test.since}, Policy: run.Policy{FailOn: test.threshold}}
		spec.Previous = &analysis.Previous{Findings: []analysis.Earlier{earlier}}
		_, again := Tracer{Spec: spec, Locate: test.locate}.Unraised(nil, nil)
		var got []run.FindingStatus
		for _, c := range again {
			got = append(got, c.Kept.Status)
		}
		require.Equal(t, test.want, got, name)
	}
}

func noQuote(c run.Citation) run.Evidence { return run.Evidence{Citation: c} }

func gatedAt(threshold run.Severity) *frozen.Spec {
	return &frozen.Spec{Policy: run.Policy{FailOn: threshold}}
}

func TestALaxerReviewSpeaksForNoStricterOne(t *testing.T) {
	workers := func(n int) frozen.Spec { return frozen.Spec{Seats: slices.Repeat(run.Seats{{Role: run.Worker}}, n)} }
	ci, ruled := frozen.Spec{Policy: run.Policy{CI: true}}, frozen.Spec{Rules: &run.RuleFile{Digest: "d"}}
	for i, test := range []struct {
		earlier, next frozen.Spec
		want          bool
	}{
		{workers(1), workers(1), true}, {workers(2), workers(3), true}, {workers(1), workers(2), false},
		{ci, frozen.Spec{}, true}, {frozen.Spec{}, ci, false},
		{ruled, ruled, true}, {ruled, frozen.Spec{}, false}, {frozen.Spec{}, ruled, false},
	} {
		r := review{Record: &record.Record{Change: &run.Change{}}, spec: &test.earlier, voted: true, analysed: true}
		require.Equal(t, test.want, r.speaksFor(&test.next), i)
	}
}

func TestAFindingIsReopenedWhenItsFixIsGone(t *testing.T) {
	for name, test := range map[string]struct {
		gone string
		open bool
	}{"the fix stays": {"", false}, "the fix is gone": {"b.go", true}, "the fault is gone too": {".go", false}} {
		fixed := analysis.Earlier{Statement: leak, Trend: analysis.TrendFixed, Fix: &run.Citation{Path: "b.go", Quote: "guard()"}}
		spec := &frozen.Spec{ID: "now", Change: &run.Change{}, Previous: &analysis.Previous{Findings: []analysis.Earlier{fixed}}}
		Tracer{Spec: spec, Locate: func(c run.Citation) run.Evidence {
			if test.gone != "" && strings.HasSuffix(c.Path, test.gone) {
				return noQuote(c)
			}
			return everyQuote(c)
		}}.ReopenUndone()
		require.Equal(t, test.open, spec.Previous.Findings[0].Open(), name)
	}
}

func TestOneSeatsQuoteOfACommentIsNoFix(t *testing.T) {
	for quote, want := range map[string]analysis.Trend{
		"open(path)  # TODO": analysis.TrendOpen, "open(path).Close()": analysis.TrendFixed,
		"# TODO look at this": analysis.TrendOpen, "// checked\n// twice": analysis.TrendOpen,
		"defer f.Close() // now": analysis.TrendFixed, "#include <close.h>": analysis.TrendFixed, "*p = nil": analysis.TrendFixed,
	} {
		tracer := Tracer{Spec: &frozen.Spec{}, Locate: everyQuote, Before: noQuote}
		claim := run.Opinion{Evidence: []run.Evidence{everyQuote(run.Citation{Path: "a.go", Quote: quote})}}
		require.Equal(t, want, tracer.asOfNow(analysis.Earlier{Statement: leak}, []run.Opinion{claim}).Trend, quote)
	}
}

func TestAFixThatIsCommentedOutIsGone(t *testing.T) {
	quote := everyQuote(run.Citation{Quote: "guard()"})
	for line, live := range map[string]bool{"  guard() # now": true, "  # guard()": false} {
		quote.Excerpt = &run.Excerpt{FirstLine: 1, Lines: []string{line, "next()"}}
		require.Equal(t, live, isLiveCode(quote), line)
	}
}

func TestTheCodeThatRefutedAConfirmedFindingIsRemembered(t *testing.T) {
	guard := everyQuote(run.Citation{Path: "b.go", Quote: "guard()"})
	f := found("x", run.Refuted)[0]
	f.Votes = []analysis.Vote{{Verdict: run.Refute, Counted: true, Evidence: append(slices.Clone(f.Evidence), guard)}}
	require.Nil(t, asEarlier(f, "a").Fix)
	f.WasConfirmed = true
	require.Equal(t, &guard.Citation, asEarlier(f, "a").Fix)
}

func TestALaterReviewOfOtherCodeReopensNothing(t *testing.T) {
	fixed := analysis.Earlier{Statement: found("x", run.Confirmed)[0].Statement, Trend: analysis.TrendFixed, Fix: &run.Citation{Quote: "guard()"}}
	baseline := &Baseline{review: review{Record: &record.Record{Earlier: []analysis.Earlier{fixed}}, spec: &frozen.Spec{}}}
	for name, test := range map[string]struct {
		here, there Locator
		want        []string
	}{
		"it had the fix, and confirmed the finding": {everyQuote, everyQuote, []string{"x"}},
		"its code is not known":                     {everyQuote, nil, []string{"x"}},
		"it lacked the fix":                         {everyQuote, noQuote, nil},
		"what it quotes is gone":                    {noQuote, everyQuote, nil},
	} {
		later := &analysis.Previous{Findings: []analysis.Earlier{asEarlier(found("x", run.Confirmed)[0], "b")}}
		Tracer{Locate: test.here}.DropOfOtherCode(later, baseline, func(string) Locator { return test.there })
		require.Equal(t, test.want, openIDs(later), name)
	}
}
