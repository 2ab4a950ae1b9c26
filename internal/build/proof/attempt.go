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
const maxNamed, maxName, maxListed = 3, 120, 200

// Attempt is a proof while it is being run. It is stored after each run, and can be read as the Proof that it holds.
type Attempt struct {
	build.Proof
	// Key is a digest of all that its status depends on.
	Key string `json:"key"`
	// Base is the starting commit.
	Base string `json:"base"`
	// Due are the runs that are still to be made. There is none once it has a status.
	Due []Trial `json:"due,omitempty"`
	// Inseparable are the files whose tests could not be put on the starting commit.
	Inseparable []string `json:"inseparable,omitempty"`
	// Doubt is the first reason why a check that failed proves nothing. Empty is the first why one ran no test.
	Doubt string `json:"doubt,omitempty"`
	Empty string `json:"empty,omitempty"`
}

// Trial is one run of a check.
type Trial struct {
	Check build.Check `json:"check"`
	Flaky bool        `json:"flaky,omitempty"`
	// Failed is set for a run on the starting commit itself. It names tests that failed once the changed test files
	// were added, although none of those files declares them, as happens with a changed fixture.
	Failed []string `json:"failed,omitempty"`
}

// Trials picks the checks that have passed on the commit. Hooks test nothing, and a finding's check has its own tests.
func Trials(checks []build.Check, results []build.CheckResult) []Trial {
	var trials []Trial
	for _, check := range checks {
		i := slices.IndexFunc(results, func(r build.CheckResult) bool { return r.Check == check.ID() && r.Passed })
		if i >= 0 && !check.Hook && !build.IsRetest(check.ID()) {
			trials = append(trials, Trial{Check: check, Flaky: results[i].Flaky})
		}
	}
	return trials
}

// Exemption says why a commit needs no proof, if it does not.
func Exemption(stage build.Stage, results []build.CheckResult, changed bool) string {
	ofFinding := func(r build.CheckResult) bool { return r.Passed && strings.HasPrefix(r.Check, build.FindingPrefix) }
	switch {
	case stage.ProofExemption != "":
		const maxReason = 1000
		return "The plan exempts this stage: " + text.Clip(text.Line(stage.ProofExemption), maxReason)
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
		a.settle(build.Inconclusive, "There is no passing check with which to run the tests.")
	case trees.WithTests == trees.Commit:
		a.settle(build.Vacuous, "The change has nothing but tests, so they pass on the code as it was.")
	case trees.WithTests == trees.Base:
		a.conclude()
	}
	parts := slices.Concat([]string{base, trees.WithTests, a.Reason}, changes.Tests)
	for _, trial := range trials {
		parts = append(parts, fmt.Sprint(trial.Check.ID(), trial.Check.Run, trial.Flaky))
	}
	a.Key = run.Digest([]byte(strings.Join(parts, "\x00")))
	return a
}

// Next is the commit on which the first of Due is to run. It is empty once the attempt has a status.
func (a *Attempt) Next() string {
	switch {
	case len(a.Due) == 0:
		return ""
	case len(a.Due[0].Failed) > 0:
		return a.Base
	default:
		return a.Commit
	}
}

// Take judges the run that was due. own reports whether one of the changed files declares a test that failed.
func (a *Attempt) Take(receipt run.Receipt, result testrun.Result, own func(testrun.Failure) bool) {
	trial := a.Due[0]
	a.Due = a.Due[1:]
	a.Runs = append(a.Runs, receipt)
	check := trial.Check.ID()
	switch {
	case len(trial.Failed) > 0 && receipt.ExitCode == 0:
		a.prove(trial.Failed)
	case len(trial.Failed) > 0:
		a.doubt("The check %s fails on the starting commit with or without the changed tests.", check)
	case result.Outcome == run.TestsFailed && trial.Flaky:
		a.doubt("The check %s failed on the starting commit, but it is flaky.", check)
	case result.Outcome == run.TestsFailed:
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
	const maxReason = 300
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
		a.prove(changed)
	case len(others) > 0:
		trial.Failed = others[:min(len(others), maxListed)]
		a.Due = slices.Insert(a.Due, 0, trial)
	case missing != "":
		a.doubt("The tests failed on the starting commit only because they use %q, which it does not have.", missing)
	default:
		a.doubt("The check %s failed on the starting commit, but its output does not say which test did.",
			trial.Check.ID())
	}
}

func (a *Attempt) prove(failed []string) {
	a.Failed = failed[:min(len(failed), maxListed)]
	a.settle(build.Proven, fmt.Sprintf("On the starting commit, %s ran and failed: %s.",
		text.Count(len(failed), "test"), text.Capped(failed, maxNamed)))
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
