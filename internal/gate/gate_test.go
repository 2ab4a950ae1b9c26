package gate

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

func voted(severity run.Severity, verdicts ...run.Verdict) analysis.Case {
	c := analysis.Case{Identity: analysis.Identity{ID: "f"}, Members: []analysis.Claim{{Worker: "raiser", Severity: severity}}}
	for i, verdict := range verdicts {
		c.Ballots = append(c.Ballots, analysis.Ballot{Call: run.CallKey{Worker: string(rune('a' + i))}, Verdict: verdict, Quoted: true})
	}
	return c
}

func TestEachObligationHoldsTheGate(t *testing.T) {
	ungrounded, dismissed, disputedAgain := voted(run.High), voted(run.High), voted(run.High, run.Refute)
	ungrounded.Members[0].Ungrounded, dismissed.Dismissal, disputedAgain.WasConfirmed = true, 1, true
	with := func(c analysis.Case) state.Progress {
		return state.Progress{Deliberation: analysis.Deliberation{Cases: []analysis.Case{c}}}
	}
	missing := func(kind run.Kind) state.Progress {
		return state.Progress{Gaps: []state.Gap{{Call: run.CallKey{Kind: kind}}}}
	}
	for name, test := range map[string]struct {
		progress state.Progress
		strict   bool
		want     run.Gate
		unmet    run.ObligationID
	}{
		"nothing found":       {want: run.GatePassed},
		"below the threshold": {progress: with(voted(run.Medium, run.Confirm)), want: run.GatePassed},
		"refuted":             {progress: with(voted(run.High, run.Refute, run.Refute)), want: run.GatePassed},
		"contested":           {progress: with(voted(run.High, run.Refute)), want: run.GatePassed},
		"dismissed":           {progress: with(dismissed), want: run.GatePassed},
		"no summary":          {progress: missing(run.KindReport), want: run.GatePassed},
		"confirmed":           {with(voted(run.High, run.Confirm)), false, run.GateFailed, run.NoneConfirmed},
		"contested, strictly": {with(voted(run.High, run.Refute)), true, run.GateFailed, run.NoneConfirmed},
		"unverified":          {with(voted(run.High, run.Unsure)), false, run.GateUndecided, run.FindingsSettled},
		"once confirmed":      {with(disputedAgain), false, run.GateUndecided, run.FindingsSettled},
		"ungrounded":          {with(ungrounded), false, run.GateUndecided, run.QuotesFound},
		"a seat is missing":   {missing(run.KindInitial), false, run.GateUndecided, run.SeatsAnswered},
		"a file is unseen":    {state.Progress{Deliberation: analysis.Deliberation{Unseen: analysis.Unseen{Count: 1}}}, false, run.GateUndecided, run.ChangeSeen},
		"it was not posted":   {state.Progress{Partial: true}, false, run.GateUndecided, run.ResultDelivered},
	} {
		policy := run.Policy{FailOn: run.High, Strict: test.strict}
		gate, _ := Of(&test.progress, policy)
		require.Empty(t, gate, "%s, while it is open", name)
		test.progress.Outcome = run.Done
		gate, _ = Of(&test.progress, run.Policy{})
		require.Empty(t, gate, "%s, with no threshold", name)
		gate, obligations := Of(&test.progress, policy)
		require.Equal(t, test.want, gate, name)
		for _, o := range obligations {
			require.Equal(t, o.ID == test.unmet, o.Status != run.GatePassed, "%s: %s", name, o.ID)
			require.Equal(t, o.ID == test.unmet, len(o.Reasons) > 0, "%s: %s", name, o.ID)
		}
	}
}
