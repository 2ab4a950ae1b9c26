package recorder

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
)

func quote(line int) []run.Evidence {
	return []run.Evidence{{Citation: run.Citation{Path: "a.go", Line: line}, Checked: true, Source: run.InSnapshot}}
}

func TestAVoterLearnsNeitherAuthorsNorTheTally(t *testing.T) {
	vote := func(worker string, verdict run.Verdict) analysis.Ballot {
		call := run.CallKey{Worker: worker, Kind: run.KindReverify}
		return analysis.Ballot{Call: call, Verdict: verdict, Quoted: true}
	}
	contested := analysis.Case{
		Identity: analysis.Identity{ID: "z"},
		Members:  []analysis.Claim{{ID: "1", Worker: "alpha"}, {ID: "2", Worker: "beta"}},
		Ballots:  []analysis.Ballot{vote("gamma", run.Refute), vote("delta", run.Refute)},
	}
	texts := &Texts{
		Spec:     &frozen.Spec{RuledOut: []supervise.DeadEnd{{}}},
		Progress: &state.Progress{},
		statements: map[string]run.Statement{
			"1": {ID: "1", Title: "Leak", Detail: "It leaks.", Evidence: quote(5)},
			"2": {ID: "2", Title: "Another wording"},
			"3": {ID: "3", Title: "Race"},
		},
		opinions: map[opinionKey]run.Opinion{
			{contested.Ballots[0].Call, "z"}: {Reason: "No.", Evidence: append(quote(9), quote(7)...)},
			{contested.Ballots[1].Call, "z"}: {Reason: "It is closed later.", Evidence: quote(9)},
		},
	}
	unopposed := []analysis.Claim{{ID: "3", Worker: "alpha"}}
	texts.Progress.Cases = []analysis.Case{
		contested,
		{Identity: analysis.Identity{ID: "a"}, Members: unopposed},
		{Identity: analysis.Identity{ID: "not asked"}, Members: unopposed},
	}

	input := texts.CallInput(run.KindReverify, []string{"z", "a"}, "Look again.")
	require.Equal(t, agent.CallInput{Note: "Look again.", Findings: []run.Item{
		{ID: "a", Title: "Race"},
		{
			ID: "z", Title: "Leak", Detail: "It leaks.", Evidence: run.Citations(quote(5)),
			For:     &run.Argument{Reason: "It leaks.", Evidence: run.Citations(quote(5))},
			Against: &run.Argument{Reason: "It is closed later.", Evidence: run.Citations(append(quote(7), quote(9)...))},
		},
	}}, input)
}

// stageTexts is a run whose stage api has the criteria api.1 and api.2, and one failed check.
func stageTexts(t *testing.T) *Texts {
	t.Helper()
	folder := store.At(t.TempDir()).Run("r")
	receipt, err := store.PutJSON(folder, "receipt.json", run.Receipt{Command: "make", ExitCode: 2, Output: "boom"})
	require.NoError(t, err)
	verify := run.CallKey{Worker: "beta", Kind: run.KindVerify, Stage: "api"}
	texts := &Texts{
		Folder:   folder,
		Spec:     &frozen.Spec{Build: &frozen.BuildSpec{}},
		Progress: &state.Progress{},
		approved: &build.Option{Stages: []build.Stage{{ID: "api", Criteria: []string{"It is fast.", "It is small."}}}},
		answers: map[run.CallKey]agent.Answer{verify: {
			Criteria: []run.Assessment{
				{ID: "api.1", Status: run.RuleSatisfied}, {ID: "api.2", Status: run.RuleFailed, Reason: "It has 900 lines."},
			},
			Findings: []run.Statement{
				{Title: "Leak", Detail: "It leaks.", Severity: run.High}, {Title: "Typo", Severity: run.Low},
			},
		}},
	}
	texts.Progress.Build = build.State{
		Purpose: build.OfStage, Stage: "api",
		Receipts: []build.CheckResult{{Check: "make", File: receipt}},
		Reviews:  []build.Review{{Call: verify, Satisfied: []string{"api.1"}, Failed: []string{"api.2"}, Serious: 1}},
	}
	return texts
}

func TestAnExecutorIsToldAllThatIsNotWaived(t *testing.T) {
	const finding = "A verifier found: Leak (high)\nIt leaks."
	texts := stageTexts(t)
	require.Equal(t, run.List[string]{
		"A check failed on a fresh copy of your work, with exit code 2:\n$ make\nboom",
		"Criterion api.2 is failed: It is small.\nIt has 900 lines.",
		finding,
	}, texts.CallInput(run.KindExecute, nil, "").Feedback)

	texts.Progress.Waivers = []run.Waiver{{ID: "make", Reason: "Flaky."}, {ID: "api.2", Stage: "api", Reason: "Fine."}}
	require.Equal(t, run.List[string]{finding}, texts.CallInput(run.KindExecute, nil, "").Feedback)
	require.NoError(t, texts.Err())
}

func TestAVerifierGetsTheReceiptsAndNoOtherVerdict(t *testing.T) {
	input := stageTexts(t).CallInput(run.KindVerify, nil, "")
	require.Equal(t, run.List[run.Receipt]{{Command: "make", ExitCode: 2, Output: "boom"}}, input.Receipts)
	require.Equal(t, run.List[run.Rule]{{ID: "api.1", Text: "It is fast."}, {ID: "api.2", Text: "It is small."}},
		input.Criteria)
	require.Empty(t, input.Feedback)
	require.Empty(t, input.Findings)
}

func TestAFileThatCannotBeReadIsAnError(t *testing.T) {
	texts := stageTexts(t)
	require.NoError(t, os.Remove(texts.Folder.Path("receipt.json")))
	texts.CallInput(run.KindVerify, nil, "")
	require.ErrorContains(t, texts.Err(), "receipt.json")
}

func TestAPlannerHearsTheUserFirstAndNoInventedQuibble(t *testing.T) {
	attack := run.CallKey{Worker: "beta", Kind: run.KindAttack}
	invented := []run.Evidence{{}}
	texts := &Texts{Progress: &state.Progress{}, answers: map[run.CallKey]agent.Answer{attack: {Findings: []run.Statement{
		{Title: "Grave", Severity: run.High, Evidence: invented},
		{Title: "Invented", Severity: run.Low, Evidence: invented},
		{Title: "Small", Severity: run.Low},
	}}}}
	texts.Progress.Planning = build.Planning{Attacks: []run.CallKey{attack}, Rejections: []string{"Too big."}}
	require.Equal(t, []string{
		"The user rejected a draft, and this outweighs all other feedback: Too big.",
		"A reviewer objects: Grave (high)\n",
		"A reviewer objects: Small (low)\n",
	}, texts.planFeedback())
}
