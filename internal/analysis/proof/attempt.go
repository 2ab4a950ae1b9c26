package proof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
)

// Attempt is a proof while it is being run. It is stored after each run, and can be read as the Proof that it holds.
type Attempt struct {
	analysis.Proof
	// BaseCommit is the base with the tests. It is empty in a run that is not about a change.
	BaseCommit string `json:"baseCommit,omitempty"`
	// Demanded are the project's checks that must pass with the fix.
	Demanded []build.Check `json:"demanded,omitempty"`
	Doubts   []string      `json:"doubts,omitempty"`
	Objections
	// FixesNewFiles means that the base has none of the files that the fix changes.
	FixesNewFiles bool `json:"fixesNewFiles,omitempty"`
	// Signature says how the run without the fix failed.
	Signature string `json:"signature,omitempty"`
	// Over means that a run has not gone as a proof needs.
	Over bool `json:"over,omitempty"`
}

// Trial is one run that an attempt needs.
type Trial struct {
	Commit string
	// Check has the command. IsCheck tells one of the project's from the prover's.
	Check   build.Check
	IsCheck bool
}

// Outcome is what a trial came to.
type Outcome struct {
	Receipt run.Receipt
	Result  testrun.Result
	// Output has more of the output than the receipt.
	Output string
}

// Next is the trial that is due, if one is.
func (a *Attempt) Next() (Trial, bool) {
	own := build.Check{Run: a.Command}
	switch {
	case a.Over:
		return Trial{}, false
	case a.WithoutFix == nil:
		return Trial{Commit: a.TestsCommit, Check: own}, true
	case a.WithFix == nil:
		return Trial{Commit: a.Commit, Check: own}, true
	case a.WithoutFixAgain == nil:
		return Trial{Commit: a.TestsCommit, Check: own}, true
	case len(a.Checks) < len(a.Demanded):
		return Trial{Commit: a.Commit, Check: a.Demanded[len(a.Checks)], IsCheck: true}, true
	case a.OnBase == nil && a.BaseCommit != "":
		return Trial{Commit: a.BaseCommit, Check: own}, true
	default:
		return Trial{}, false
	}
}

// NeedsVoter reports whether every run went as a proof needs, and synod still cannot call it one by itself.
func (a *Attempt) NeedsVoter() bool {
	_, due := a.Next()
	return !due && !a.Over && len(a.Doubts) > 0
}

// GiveUp ends the attempt as inconclusive.
func (a *Attempt) GiveUp(format string, args ...any) {
	a.Over = true
	a.Status = analysis.Inconclusive
	a.Reason = fmt.Sprintf(format, args...)
}

// Take judges the outcome of the trial that was due.
func (a *Attempt) Take(o Outcome, files Files) {
	switch {
	case a.WithoutFix == nil:
		a.takeWithoutFix(o, files)
	case a.WithFix == nil:
		a.takeWithFix(o)
	case a.WithoutFixAgain == nil:
		a.takeWithoutFixAgain(o)
	case len(a.Checks) < len(a.Demanded):
		a.takeCheck(o)
	default:
		a.OnBase = &o.Receipt
		a.Origin = a.origin(o, files)
	}
	if _, due := a.Next(); due || a.Over {
		return
	}
	a.Reason = strings.Join(a.Doubts, " ")
	if len(a.Doubts) == 0 {
		a.Status = analysis.Proven
	}
}

func (a *Attempt) takeWithoutFix(o Outcome, files Files) {
	a.WithoutFix = &o.Receipt
	a.Signature = signature(o.Output)
	switch {
	case passed(o):
		a.GiveUp("The tests passed without a fix.")
		a.Status = analysis.NotReproduced
	case o.Result.Outcome == run.TestsInconclusive:
		a.GiveUp("No test ran and failed without the fix, because %s.", o.Result.Reason)
	case a.Commit == a.TestsCommit:
		a.GiveUp("The tests failed, and there is no fix that would show why.")
	case a.NoCode:
		a.GiveUp("The tests failed, and the fix changes nothing but comments and white space.")
	default:
		a.judgeFailure(o.Result, files)
	}
}

// judgeFailure demands that one of the proof's own tests failed, and for more than the want of the fix's code.
func (a *Attempt) judgeFailure(result testrun.Result, files Files) {
	const needsFix = "The tests failed only because they use %q, which the fix adds."
	own := files.own(result.Failures)
	switch {
	case len(own) == 0 && files.fixAdds(result.Missing):
		a.GiveUp(needsFix, result.Missing)
	case a.Needs != "":
		a.GiveUp(needsFix, a.Needs)
	case len(result.Failures) == 0:
		a.Doubts = append(a.Doubts, "The output is not that of a test runner which synod can read.")
	case len(own) == 0:
		a.GiveUp("The test that failed, %s, is in none of the proof's test files.", result.Failures[0].Test)
	case !slices.ContainsFunc(own, func(f testrun.Failure) bool { return !files.fixAdds(f.Missing) }):
		a.GiveUp(needsFix, own[0].Missing)
	case !testrun.Direct(a.Command):
		a.Doubts = append(a.Doubts, "The command does more than start a test runner, so its output could be anything.")
	}
}

func (a *Attempt) takeWithFix(o Outcome) {
	a.WithFix = &o.Receipt
	now := o.Result
	shortfall := now.ShortOf(*a.WithoutFix.Tests)
	switch {
	case now.Outcome == run.TestsInconclusive:
		a.GiveUp("The tests did not pass with the fix, because %s.", now.Reason)
	case !passed(o):
		a.GiveUp("The tests failed with the fix too.")
	case shortfall.Reason != "":
		a.GiveUp("With the fix the command succeeded, but that does not show that the failing test ran and passed, "+
			"because %s.", shortfall.Reason)
	}
}

// takeWithoutFixAgain shows that the fix has made the difference, and not chance or what the first run has left.
func (a *Attempt) takeWithoutFixAgain(o Outcome) {
	a.WithoutFixAgain = &o.Receipt
	if passed(o) || o.Result.Outcome != a.WithoutFix.Tests.Outcome {
		a.GiveUp("The tests did not fail when they were run without the fix a second time, so they may be flaky.")
	}
}

func (a *Attempt) takeCheck(o Outcome) {
	a.Checks = append(a.Checks, o.Receipt)
	if o.Receipt.ExitCode != 0 {
		a.GiveUp("The tests failed without the fix and passed with it, but with the fix the check %q fails.",
			o.Receipt.Check)
	}
}

// passed goes by the exit code only where the runner is unknown.
func passed(o Outcome) bool {
	return o.Result.Outcome == run.TestsPassed || o.Result.Outcome == run.TestsUnread && o.Receipt.ExitCode == 0
}
