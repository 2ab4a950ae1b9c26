package proof

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
	"github.com/synod/synod/internal/text"
)

// These bound what a sentence names, and what a proof lists.
const maxNamed, maxName, maxReason, maxListed = 3, 120, 300, 200

// Attempt is a proof while it is being run. It is stored after each run, and can be read as the Proof that it holds.
type Attempt struct {
	build.Proof
	// Key is a digest of all that its status depends on. It is empty if the result must not be used again.
	Key string `json:"key"`
	// Base is the starting commit, and Work the executor's.
	Base string `json:"base"`
	Work string `json:"work"`
	// Due are the runs that are still to be made. There is none once it has a status.
	Due []Trial `json:"due,omitempty"`
	// Inseparable are the files whose tests could not be put on the starting commit.
	Inseparable []string `json:"inseparable,omitempty"`
	// Doubt is the first reason why a check that failed proves nothing. Empty is the first why one ran no test.
	Doubt string `json:"doubt,omitempty"`
	Empty string `json:"empty,omitempty"`
	// Evaded tells of the first check that failed with the changed tests, and passed on the work without running them.
	Evaded string `json:"evaded,omitempty"`
}

// Purpose is why a check is run in a proof.
type Purpose string

// The purposes. Each but the first follows a run in which tests have failed.
const (
	// TryTests runs it on the starting commit with the changed tests.
	TryTests Purpose = ""
	// CompareFailures runs it on the starting commit alone, since no changed file declares a test that failed.
	// That happens with a changed fixture.
	CompareFailures Purpose = "compare-failures"
	// NameTests runs it on the work once more, since Go named no tests when it passed there.
	NameTests Purpose = "name-tests"
	// CompareOutput runs it on the starting commit alone, since it printed no report when it passed on the work.
	CompareOutput Purpose = "compare-output"
)

// Trial is one run of a check.
type Trial struct {
	Check   build.Check `json:"check"`
	Flaky   bool        `json:"flaky,omitempty"`
	Purpose Purpose     `json:"purpose,omitempty"`
	// Passing is the check's run on the work, and Failing that on the starting commit with the changed tests.
	Passing Reading `json:"passing,omitzero"`
	Failing Reading `json:"failing,omitzero"`
	// Failed names the tests whose failure there would be the proof.
	Failed []string `json:"failed,omitempty"`
}

// Trials picks the checks that have passed on the commit. Hooks test nothing, and a finding's check has its own tests.
// read gives what a check's output said when it passed.
func Trials(checks []build.Check, results []build.CheckResult, read func(build.CheckResult) testrun.Result) []Trial {
	var trials []Trial
	for _, check := range checks {
		i := slices.IndexFunc(results, func(r build.CheckResult) bool { return r.Check == check.ID() && r.Passed })
		if i >= 0 && !check.Hook && !build.IsRetest(check.ID()) {
			trial := Trial{Check: check, Flaky: results[i].Flaky}
			trial.passedWith(read(results[i]))
			trials = append(trials, trial)
		}
	}
	return trials
}

// Exemption says why a commit needs no proof, if it does not.
func Exemption(stage build.Stage, results []build.CheckResult, changed bool) string {
	ofFinding := func(r build.CheckResult) bool { return r.Passed && strings.HasPrefix(r.Check, build.FindingPrefix) }
	switch {
	case stage.ProofExemption != "":
		const maxExemption = 1000
		return build.ExemptByPlan + text.Clip(text.Line(stage.ProofExemption), maxExemption)
	case slices.ContainsFunc(results, ofFinding):
		return "A finding's own test failed before the work, and passes now."
	case !changed:
		return "The work changes no file."
	default:
		return ""
	}
}

// Trees are those of the starting commit, of that with the changed tests, and of the commit.
type Trees struct{ Base, WithTests, Commit string }

// Begin starts an attempt, and settles it if no run could tell anything.
func Begin(base string, changes Changes, trees Trees, trials []Trial) *Attempt {
	a := &Attempt{Base: base, Due: trials, Inseparable: changes.Inseparable}
	a.Tests = changes.Tests[:min(len(changes.Tests), maxListed)]
	switch {
	case len(changes.Tests) == 0:
		a.settle(build.NoTests, "No test was added or changed.")
	case len(trials) == 0:
		a.settle(build.Inconclusive, "The changed tests were not tried on the starting commit, since the run has "+
			"no check for that. A finding's own test, a hook and a waived check are not used for it.")
	case changes.FalseRunner != "":
		a.settle(build.Inconclusive, "The change adds "+changes.FalseRunner+", which could run in place of the test runner.")
	case trees.WithTests == trees.Commit:
		a.settle(build.Vacuous, "The change has nothing but tests, so they pass on the code as it was.")
	case trees.WithTests == trees.Base:
		a.conclude()
	}
	parts := slices.Concat([]string{base, trees.WithTests, a.Reason}, changes.Tests)
	for _, trial := range trials {
		parts = append(parts, fmt.Sprint(trial.Check.ID(), trial.Check.Run, trial.Flaky, trial.Check.Verbose, trial.Passing))
	}
	a.Key = run.Digest([]byte(strings.Join(parts, "\x00")))
	return a
}

// Next is the commit on which the first of Due is to run. It is empty once the attempt has a status.
func (a *Attempt) Next() string {
	switch {
	case len(a.Due) == 0:
		return ""
	case a.Due[0].Purpose == TryTests:
		return a.Commit
	case a.Due[0].Purpose == NameTests:
		return a.Work
	default:
		return a.Base
	}
}

// Take judges the run that was due. own reports whether one of the changed files declares a test that failed.
func (a *Attempt) Take(receipt run.Receipt, result testrun.Result, own func(testrun.Failure) bool) {
	trial := a.Due[0]
	a.Due = a.Due[1:]
	a.Runs = append(a.Runs, receipt)
	check := trial.Check.ID()
	switch {
	case trial.Purpose == NameTests:
		a.takeNamedTests(trial, receipt, result)
	case trial.Purpose == CompareOutput:
		a.takeOutputOnStart(trial, receipt, result)
	case trial.Purpose == CompareFailures && receipt.ExitCode == 0:
		a.confirm(trial)
	case trial.Purpose == CompareFailures:
		a.doubt("The check %s fails on the starting commit with or without the changed tests.", check)
	case result.Outcome == run.TestsFailed && trial.Flaky:
		a.doubt("The check %s failed on the starting commit, but it is flaky.", check)
	case result.Outcome == run.TestsFailed:
		trial.Failing = readingOf(result)
		a.takeFailures(trial, result.Failures, own)
	case result.Cause == testrun.CauseNoTests && receipt.ExitCode == 0:
		a.Empty = cmp.Or(a.Empty, noFailure(check, result))
	case result.Outcome == run.TestsInconclusive:
		a.doubt("%s", noFailure(check, result))
	case receipt.ExitCode != 0:
		a.doubt("The check %s failed on the starting commit, but its output shows no failed test that synod can read.",
			check)
	}
	if a.Status == "" && len(a.Due) == 0 {
		a.conclude()
	}
}

func noFailure(check string, result testrun.Result) string {
	return fmt.Sprintf("The run of the check %s on the starting commit proves nothing, because %s.",
		check, text.Clip(result.Reason, maxReason))
}

// takeFailures does not count a test that only lacks a name or a file. Any test of new code would fail like that,
// whatever it asserts.
func (a *Attempt) takeFailures(trial Trial, failures []testrun.Failure, own func(testrun.Failure) bool) {
	var changed, others []string
	missing := ""
	for _, failure := range failures {
		name := text.Clip(cmp.Or(failure.Test, failure.File), maxName)
		switch {
		case failure.Missing != "":
			missing = cmp.Or(missing, text.Clip(failure.Missing, maxName))
		case own(failure):
			changed = append(changed, name)
		default:
			others = append(others, name)
		}
	}
	switch {
	case len(changed) > 0:
		trial.Failed = changed[:min(len(changed), maxListed)]
		a.confirm(trial)
	case len(others) > 0:
		trial.Failed = others[:min(len(others), maxListed)]
		a.runNext(trial, CompareFailures)
	case missing != "":
		a.doubt("The tests failed on the starting commit only because %q is missing there, or takes other arguments.",
			missing)
	default:
		a.doubt("The check %s failed on the starting commit, but its output does not say which test did.",
			trial.Check.ID())
	}
}

func (a *Attempt) doubt(format string, args ...any) {
	a.Doubt = cmp.Or(a.Doubt, fmt.Sprintf(format, args...))
}

// conclude ends an attempt in which no run was a proof.
func (a *Attempt) conclude() {
	ranTests := slices.ContainsFunc(a.Runs, func(r run.Receipt) bool {
		return r.Tests != nil && r.Tests.Outcome == run.TestsPassed
	})
	switch {
	case a.Evaded != "":
		a.NotRun = true
		a.settle(build.Inconclusive, a.Evaded)
	case a.Doubt != "":
		a.settle(build.Inconclusive, a.Doubt)
	case len(a.Inseparable) > 0:
		a.settle(build.Inconclusive, fmt.Sprintf("The tests in %s cannot be separated from the code around them.",
			text.Capped(a.Inseparable, maxNamed)))
	case a.Empty != "" && !ranTests:
		a.settle(build.Inconclusive, a.Empty)
	default:
		a.settle(build.Vacuous, "The checks pass on the starting commit with the changed tests too.")
	}
}

func (a *Attempt) settle(status build.ProofStatus, reason string) {
	a.Status = status
	a.Reason = reason
	a.Due = nil
}
