package build

import (
	"fmt"
	"strings"

	"github.com/synod/synod/internal/run"
)

// These start the name of a check that is the proof, or else the repro command, of a finding that is being fixed.
const (
	FindingPrefix = "finding:"
	ReproPrefix   = "repro:"
)

// IsRetest reports whether the check with that id is a Retest's.
func IsRetest(id string) bool {
	return strings.HasPrefix(id, FindingPrefix) || strings.HasPrefix(id, ReproPrefix)
}

// Retest is the command that has shown a finding, which a fix must make pass. A model wrote it.
type Retest struct {
	Finding string `json:"finding"`
	Command string `json:"command"`
	// The rest is set for a proof. Tests are put in place before the command runs, whatever the fix has done to them.
	Tests []run.Document `json:"tests,omitempty"`
	// Passed counts the tests that passed with the proof's own fix.
	Passed    int    `json:"passed,omitempty"`
	TestPatch string `json:"testPatch,omitempty"`
	FixPatch  string `json:"fixPatch,omitempty"`
}

// IsProof tells a proof from a repro command, which nobody has seen pass.
func (r Retest) IsProof() bool { return len(r.Tests) > 0 }

// Check is the retest as a stage lists it.
func (r Retest) Check() Check {
	if r.IsProof() {
		return Check{Name: FindingPrefix + r.Finding, Run: r.Command}
	}
	return Check{Name: ReproPrefix + r.Finding, Run: r.Command}
}

// Judge takes back a pass in which fewer tests passed than with the proof's fix, as when the work skips or ends them.
// So it does if the command has failed on the same files before, since the finding then still shows at times.
func (r Retest) Judge(result run.TestResult, failedBefore bool) run.TestResult {
	switch {
	case result.Outcome == run.TestsFailed, result.Outcome == run.TestsInconclusive:
		return result
	case failedBefore:
		result.Reason = "it has failed on the same files before"
	case result.Passed < r.Passed:
		result.Reason = fmt.Sprintf("%d of the proof's %d tests ran and passed", result.Passed, r.Passed)
	default:
		return result
	}
	result.Outcome = run.TestsInconclusive
	return result
}
