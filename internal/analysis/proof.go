package analysis

import "github.com/synod/synod/internal/run"

// ProofStatus says what came of the attempt to show a finding with a test.
type ProofStatus string

// The statuses of a proof.
const (
	// Proven means that the tests failed alone, and that they and the checks passed with the fix.
	Proven ProofStatus = "proven"
	// NotReproduced means that the tests passed without the fix.
	NotReproduced ProofStatus = "not_reproduced"
	// Inconclusive is everything else. Like NotReproduced, it says nothing against the finding.
	Inconclusive ProofStatus = "inconclusive"
)

// ProofStatuses lists them all.
var ProofStatuses = []ProofStatus{Proven, NotReproduced, Inconclusive}

// Origin says whether a proven fault came with the change. It is empty in a run that is not about a change.
type Origin string

// The origins, by what the tests did on the base.
const (
	// OriginChange means that they passed there.
	OriginChange Origin = "new"
	// OriginNewCode means that they could not run there, since they need code that the change adds.
	OriginNewCode Origin = "new-code"
	// OriginBase means that they failed there too, in the same way.
	OriginBase Origin = "pre-existing"
	// OriginUnknown means that their run there says nothing, as after a timeout or another failure.
	OriginUnknown Origin = "unknown"
)

// Origins lists them all.
var Origins = []Origin{OriginChange, OriginNewCode, OriginBase, OriginUnknown}

// ProofResult is a proof without its texts.
type ProofResult struct {
	Status ProofStatus `json:"status,omitempty"`
	Origin Origin      `json:"origin,omitempty"`
	// Call is the prover's. File holds the Proof, unless the attempt ended before synod could run anything.
	Call run.CallKey `json:"call,omitzero"`
	File run.Ref     `json:"file,omitzero"`
	// Ran means that synod ran its tests.
	Ran bool `json:"ran,omitempty"`
	// Judge is the voter's call, if the output was that of a runner which synod does not know.
	Judge run.CallKey `json:"judge,omitzero"`
	// Reason says why it is not proven, if File does not.
	Reason string `json:"reason,omitempty"`
}

// Strength orders results by what they show. A new attempt never replaces a stronger one.
func (r ProofResult) Strength() int {
	switch {
	case r.Status != Proven && !r.Ran:
		return 0
	case r.Status != Proven:
		return 1
	case r.Origin == OriginBase, r.Origin == OriginUnknown:
		return 2
	case r.Origin == OriginNewCode:
		return 3
	default:
		return 4
	}
}

// Proof is a test and a fix that a seat wrote for a finding, with what synod saw when it ran them.
type Proof struct {
	Status ProofStatus `json:"status"`
	Origin Origin      `json:"origin,omitempty"`
	// Reason says in a whole sentence why it is not proven.
	Reason string `json:"reason,omitempty"`
	// Worker wrote it, and Summary is in that seat's words. JudgedBy is the voter that read an unknown runner's output.
	Worker   string `json:"worker"`
	Summary  string `json:"summary,omitempty"`
	JudgedBy string `json:"judgedBy,omitempty"`
	// Run is the one that made it, if that was an earlier review of the same code.
	Run string `json:"run,omitempty"`

	// Command runs the files in Tests.
	Command string           `json:"command,omitempty"`
	Tests   run.List[string] `json:"tests"`
	// TestPatch and FixPatch are for reading, and are cut if they are very long.
	TestPatch string `json:"testPatch,omitempty"`
	FixPatch  string `json:"fixPatch,omitempty"`
	// TestsCommit is the snapshot with the tests, and Commit is its child with the fix too.
	TestsCommit string `json:"testsCommit,omitempty"`
	Commit      string `json:"commit,omitempty"`

	// These are the runs, in their order. One is made only if those before it went as a proof needs.
	WithoutFix *run.Receipt `json:"withoutFix,omitempty"`
	WithFix    *run.Receipt `json:"withFix,omitempty"`
	// WithoutFixAgain tells a flaky test from one that the fix makes pass.
	WithoutFixAgain *run.Receipt  `json:"withoutFixAgain,omitempty"`
	Checks          []run.Receipt `json:"checks,omitempty"`
	OnBase          *run.Receipt  `json:"onBase,omitempty"`
}

// FailedCheck is the check that did not pass with the fix, if that is where the attempt ended.
func (p *Proof) FailedCheck() *run.Receipt {
	if last := len(p.Checks) - 1; last >= 0 && p.Checks[last].ExitCode != 0 {
		return &p.Checks[last]
	}
	return nil
}
