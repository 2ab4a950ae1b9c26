package run

import "fmt"

// Shortfall is why a run that succeeded does not show that the tests which failed earlier have run and passed.
type Shortfall struct {
	// Reason is a clause that can follow "because". It is empty if nothing falls short.
	Reason string
	// NotRun means that some test plainly did not pass. It is false if enough passed and more were skipped, as also
	// happens when the earlier run stopped at its first failure.
	NotRun bool
}

// ShortOf compares a run that exited with 0 with an earlier run of the same tests that did not.
// Go must have named its tests in both.
func (r TestResult) ShortOf(earlier TestResult) Shortfall {
	due := earlier.Passed + earlier.Failed
	complete := earlier.Outcome == TestsFailed && !earlier.Partial
	switch {
	case r.Outcome == TestsInconclusive:
		return Shortfall{Reason: r.Reason, NotRun: true}
	case earlier.Runner == "":
		return Shortfall{}
	case r.Outcome == TestsUnread:
		return Shortfall{Reason: "its output has no report from " + earlier.Runner, NotRun: true}
	case r.Passed < due:
		reason := fmt.Sprintf("only %d of the %d tests that ran before passed", r.Passed, due)
		return Shortfall{Reason: reason, NotRun: true}
	case complete && r.Skipped > earlier.Skipped:
		return Shortfall{Reason: fmt.Sprintf("the skipped tests went up from %d to %d", earlier.Skipped, r.Skipped)}
	default:
		return Shortfall{}
	}
}
