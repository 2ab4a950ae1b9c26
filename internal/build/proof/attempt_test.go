package proof

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
)

var (
	oneTest = Changes{Tests: []string{"a_test.go"}}
	trees   = Trees{Base: "old", WithTests: "old with tests", Commit: "new"}
)

func trialsOf(names ...string) (trials []Trial) {
	for _, name := range names {
		trials = append(trials, Trial{Check: build.Check{Name: name}, Passing: Reading{TestResult: run.TestResult{Outcome: run.TestsPassed}}})
	}
	return trials
}

// ending is how one run of a check ends.
type ending struct {
	exit     int
	outcome  run.TestOutcome
	failures []testrun.Failure
	cause    testrun.Cause
}

func failing(failures ...testrun.Failure) ending {
	return ending{exit: 1, outcome: run.TestsFailed, failures: failures}
}

// play gives an attempt its runs, all of which it must ask for, and returns the commits that they were on.
func play(t *testing.T, a *Attempt, endings ...ending) (commits []string) {
	t.Helper()
	a.Commit = "draft"
	for _, e := range endings {
		require.Empty(t, a.Status)
		commits = append(commits, a.Next())
		result := testrun.Result{TestResult: run.TestResult{Outcome: e.outcome, Reason: "of this"}, Failures: e.failures, Cause: e.cause}
		own := func(f testrun.Failure) bool { return f.Test == "TestNew" }
		a.Take(run.Receipt{ExitCode: e.exit, Tests: &result.TestResult}, result, own)
	}
	require.Empty(t, a.Next())
	return commits
}

func TestWhatTheRunsOfTwoChecksComeTo(t *testing.T) {
	var (
		green, lint    = ending{outcome: run.TestsPassed}, ending{outcome: run.TestsUnread}
		broken, empty  = ending{exit: 2, outcome: run.TestsInconclusive}, ending{outcome: run.TestsInconclusive, cause: testrun.CauseNoTests}
		changed, other = testrun.Failure{Test: "TestNew"}, testrun.Failure{Test: "TestOld"}
	)
	for name, test := range map[string]struct {
		endings []ending
		status  build.ProofStatus
		reason  string
	}{
		"the first is proof enough":   {[]ending{failing(other, changed)}, build.Proven, "1 test ran and failed: TestNew."},
		"after a linter that fails":   {[]ending{{exit: 1, outcome: run.TestsUnread}, failing(changed)}, build.Proven, "TestNew"},
		"a changed fixture":           {[]ending{failing(other), green}, build.Proven, "TestOld"},
		"both pass":                   {[]ending{lint, green}, build.Vacuous, "pass on the starting commit"},
		"unknown runners pass":        {[]ending{lint, lint}, build.Vacuous, "pass on the starting commit"},
		"only one finds tests":        {[]ending{empty, green}, build.Vacuous, "pass on the starting commit"},
		"none finds a test":           {[]ending{empty, lint}, build.Inconclusive, "because of this"},
		"a build error":               {[]ending{green, broken}, build.Inconclusive, "check b on the starting commit proves nothing"},
		"an unknown runner fails":     {[]ending{{exit: 1, outcome: run.TestsUnread}, green}, build.Inconclusive, "no failed test that synod can read"},
		"it was failing already":      {[]ending{failing(other), failing(other), green}, build.Inconclusive, "with or without"},
		"it lacks a new function":     {[]ending{failing(testrun.Failure{Test: "TestNew", Missing: "total"}), green}, build.Inconclusive, `"total" is missing`},
		"no test is named":            {[]ending{failing(), green}, build.Inconclusive, "does not say which"},
		"the check hides its failure": {[]ending{{outcome: run.TestsInconclusive, cause: testrun.CauseExitCode}, green}, build.Inconclusive, "because of this"},
	} {
		t.Run(name, func(t *testing.T) {
			a := Begin("base", oneTest, trees, trialsOf("a", "b"))
			play(t, a, test.endings...)
			require.Equal(t, test.status, a.Status)
			require.Contains(t, a.Reason, test.reason)
			require.Equal(t, test.status == build.Proven, len(a.Failed) > 0)
		})
	}
}

func TestAFailureElsewhereIsComparedWithTheStartingCommit(t *testing.T) {
	a := Begin("base", oneTest, trees, trialsOf("a"))
	require.Equal(t, []string{"draft", "base"}, play(t, a, failing(testrun.Failure{Test: "TestOld"}), ending{}))
}

func TestAFlakyCheckProvesNothing(t *testing.T) {
	a := Begin("base", oneTest, trees, []Trial{{Flaky: true}})
	play(t, a, failing(testrun.Failure{Test: "TestNew"}))
	require.Equal(t, build.Inconclusive, a.Status)
}

func TestTestsThatWereLeftBehindAreNotCalledVacuous(t *testing.T) {
	changes := Changes{Tests: []string{"a_test.py", "a.py"}, Inseparable: []string{"a.py"}}
	a := Begin("base", changes, trees, trialsOf("a"))
	play(t, a, ending{outcome: run.TestsPassed})
	require.Equal(t, build.Inconclusive, a.Status)
}

func TestWhatIsSettledWithNoRun(t *testing.T) {
	inline := Changes{Tests: []string{"a.py"}, Inseparable: []string{"a.py"}}
	forged := Separate([]File{{Path: "test_a.py", Patch: edit}, {Path: "unittest.py", Patch: "diff --git\nnew file mode 100644\n"}})
	for want, a := range map[string]*Attempt{
		"inconclusive: The change adds unittest.py": Begin("base", forged, trees, trialsOf("a")),
		"none: No test":                       Begin("base", Changes{Paths: []string{"gone_test.go"}}, trees, trialsOf("a")),
		"inconclusive: The changed tests":     Begin("base", oneTest, trees, nil),
		"vacuous: The change has nothing but": Begin("base", oneTest, Trees{"old", "new", "new"}, trialsOf("a")),
		"inconclusive: The tests in a.py":     Begin("base", inline, Trees{"old", "old", "new"}, trialsOf("a")),
	} {
		require.Contains(t, string(a.Status)+": "+a.Reason, want)
		require.Empty(t, a.Next(), want)
	}
}

func TestTheKeyChangesWithTheTestsAndChecksButNotWithTheCode(t *testing.T) {
	key := Begin("base", oneTest, trees, trialsOf("a")).Key
	require.Equal(t, key, Begin("base", oneTest, Trees{trees.Base, trees.WithTests, "newer"}, trialsOf("a")).Key)
	require.NotEqual(t, key, Begin("base", oneTest, Trees{trees.Base, "other tests", "newer"}, trialsOf("a")).Key)
	require.NotEqual(t, key, Begin("base", oneTest, trees, trialsOf("a", "b")).Key)
}

func TestOnlyTheProjectsPassingChecksAreTried(t *testing.T) {
	checks := []build.Check{{Name: "hook:pre-commit", Hook: true}, {Name: "finding:1"}, {Name: "waived"}, {Name: "test"}}
	results := []build.CheckResult{
		{Check: "hook:pre-commit", Passed: true}, {Check: "finding:1", Passed: true}, {Check: "waived"},
		{Check: "test", Passed: true, Flaky: true},
	}
	unread := func(build.CheckResult) testrun.Result { return testrun.Result{} }
	require.Equal(t, []Trial{{Check: checks[3], Flaky: true}}, Trials(checks, results, unread))
}

func TestWhichCommitsNeedNoProof(t *testing.T) {
	require.Contains(t, Exemption(build.Stage{ProofExemption: "Only docs."}, nil, true), "Only docs.")
	require.NotEmpty(t, Exemption(build.Stage{}, nil, false))
	require.NotEmpty(t, Exemption(build.Stage{}, []build.CheckResult{{Check: "finding:1", Passed: true}}, true))
	require.Empty(t, Exemption(build.Stage{}, []build.CheckResult{{Check: "finding:1"}, {Check: "test", Passed: true}}, true))
}
