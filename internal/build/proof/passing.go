package proof

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
	"github.com/synod/synod/internal/text"
)

// Reading is what one run of a check says of its tests.
type Reading struct {
	run.TestResult
	// Uncounted says, in a clause that can follow "because", why its numbers may be too low.
	Uncounted string `json:"uncounted,omitempty"`
}

func readingOf(result testrun.Result) Reading {
	reading := Reading{TestResult: result.Named().TestResult}
	switch {
	case result.Cut:
		reading.Uncounted = "its output is too long to read whole"
	case result.Terse:
		reading.Uncounted = "it runs `go test` without -v, and ignores GOFLAGS"
	}
	return reading
}

// passedWith gives a trial the result with which its check has passed on the work.
func (t *Trial) passedWith(result testrun.Result) {
	t.Passing = readingOf(result)
	t.Check.Verbose = result.Assumed > 0
}

// confirm holds the run on the work against the failure on the starting commit. A check also passes if the work skips
// the test, leaves it out or exits before it.
func (a *Attempt) confirm(trial Trial) {
	if trial.Check.Verbose && trial.Purpose != NameTests && trial.Failing.Uncounted == "" {
		a.runNext(trial, NameTests)
		return
	}
	shortfall := trial.Passing.ShortOf(trial.Failing.TestResult)
	uncounted := cmp.Or(trial.Failing.Uncounted, trial.Passing.Uncounted)
	switch {
	case uncounted != "":
		a.fallShort(trial, run.Shortfall{Reason: uncounted})
	case shortfall.Reason == "":
		a.prove(trial.Failed)
	case trial.Passing.Outcome == run.TestsUnread:
		a.runNext(trial, CompareOutput)
	default:
		a.fallShort(trial, shortfall)
	}
}

func (a *Attempt) runNext(trial Trial, purpose Purpose) {
	trial.Purpose = purpose
	a.Due = slices.Insert(a.Due, 0, trial)
}

func (a *Attempt) takeNamedTests(trial Trial, receipt run.Receipt, result testrun.Result) {
	a.Key = "" // the status now depends on the code, which the key leaves out
	if receipt.ExitCode != 0 {
		a.fallShort(trial, run.Shortfall{Reason: "it failed when it was run again with -v"})
		return
	}
	trial.Passing = readingOf(result)
	a.confirm(trial)
}

// takeOutputOnStart does not blame the work for a check that prints its runner's report only when it fails.
func (a *Attempt) takeOutputOnStart(trial Trial, receipt run.Receipt, result testrun.Result) {
	shortfall := trial.Passing.ShortOf(trial.Failing.TestResult)
	if receipt.ExitCode == 0 && result.Outcome == run.TestsUnread {
		shortfall = run.Shortfall{Reason: "it prints no report when it passes"}
	}
	a.fallShort(trial, shortfall)
}

func (a *Attempt) fallShort(trial Trial, shortfall run.Shortfall) {
	reason := fmt.Sprintf("%s With the change, the check %s does not show that the same tests ran and passed, "+
		"because %s.",
		failedOnStart(trial.Failed), trial.Check.ID(), text.Clip(shortfall.Reason, maxReason))
	if shortfall.NotRun {
		a.Evaded = cmp.Or(a.Evaded, reason)
		return
	}
	a.Doubt = cmp.Or(a.Doubt, reason)
}

func (a *Attempt) prove(failed []string) {
	a.Failed = failed
	a.settle(build.Proven, failedOnStart(failed))
}

func failedOnStart(failed []string) string {
	return fmt.Sprintf("On the starting commit, %s ran and failed: %s.",
		text.Count(len(failed), "test"), text.Capped(text.Union(nil, failed), maxNamed))
}
