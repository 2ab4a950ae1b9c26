package bisect

import (
	"path"
	"slices"

	"github.com/synod/synod/internal/reproduce"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
)

// exitSkip is how a command says that a commit cannot be tested, as for `git bisect run`.
const exitSkip = 125

// beforeTesting are the causes for which a command ends without having tried what it is meant to.
var beforeTesting = []testrun.Cause{
	testrun.CauseBuild, testrun.CauseImport, testrun.CauseSetup, testrun.CauseNoTests,
	testrun.CauseNotStarted, testrun.CauseTimeout,
}

// judge compares an outcome with the failure that is sought. A commit that fails in another way is skipped,
// so a build error counts as bad only if a build error is what the user has.
func judge(outcome reproduce.Outcome, sought testrun.Result) (mark run.BisectMark, whySkipped string) {
	if outcome.Obstacle != "" {
		return run.MarkSkip, outcome.Obstacle
	}
	tests := outcome.Tests()
	untried := tests.Outcome == run.TestsInconclusive && slices.Contains(beforeTesting, tests.Cause)
	switch {
	case outcome.Code() == exitSkip:
		return run.MarkSkip, outcome.Ending()
	case outcome.NotStarted():
		return run.MarkSkip, "the command could not be started"
	case outcome.Passed() && tests.Outcome == run.TestsInconclusive:
		return run.MarkSkip, tests.Reason
	case outcome.Passed():
		return run.MarkGood, ""
	case sharesFailure(tests, sought):
		return run.MarkBad, ""
	case len(tests.Failures) > 0 && len(sought.Failures) > 0:
		return run.MarkSkip, "only other tests fail, such as " + tests.Failures[0].Test
	case len(tests.Failures) > 0 && slices.Contains(beforeTesting, sought.Cause) && tests.Cause != sought.Cause:
		return run.MarkSkip, "it fails in another way, in " + tests.Failures[0].Test
	case untried && !sameCause(tests, sought):
		return run.MarkSkip, tests.Reason
	default:
		return run.MarkBad, ""
	}
}

func sharesFailure(a, b testrun.Result) bool {
	inB := func(f testrun.Failure) bool { return slices.ContainsFunc(b.Failures, f.SameTest) }
	return slices.ContainsFunc(a.Failures, inB)
}

// sameCause tells a module that only the private checkout lacks from the one that the user misses.
func sameCause(a, b testrun.Result) bool {
	return a.Cause == b.Cause && (a.Missing == "" || b.Missing == "" || path.Base(a.Missing) == path.Base(b.Missing))
}
