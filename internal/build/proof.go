package build

import (
	"slices"

	"github.com/synod/synod/internal/run"
)

// ProofStatus says what a commit's changed tests did on the starting commit.
type ProofStatus string

// The statuses of a build's proof.
const (
	// Proven means that one of them ran and failed there, and passes with the change.
	Proven ProofStatus = "proven"
	// Vacuous means that the checks passed there too.
	Vacuous ProofStatus = "vacuous"
	// Inconclusive means that their run says nothing, as after a build error.
	Inconclusive ProofStatus = "inconclusive"
	// NoTests means that no test was added or changed.
	NoTests ProofStatus = "none"
)

// ProofStatuses lists them all.
var ProofStatuses = []ProofStatus{Proven, Vacuous, Inconclusive, NoTests}

// ProofID is the word by which a required proof is waived, and the id of ProofCriterion.
const ProofID = string(run.TestsProven)

// ProofCriterion is put to the verifiers when a required proof is inconclusive.
var ProofCriterion = run.Rule{
	ID: ProofID,
	Text: "The checks run a test that this change adds or alters, and that test would fail " +
		"if the code still built but the new behaviour were missing or wrong.",
}

// ProofResult is a build's proof without its receipts.
type ProofResult struct {
	Status ProofStatus `json:"status,omitempty"`
	// Reason says in a whole sentence why it has that status.
	Reason string `json:"reason,omitempty"`
	// NotRun is as in Proof.
	NotRun bool `json:"notRun,omitempty"`
	// Key is a digest of all that the status depends on. File holds the Proof, if there were tests to run.
	Key  string  `json:"key,omitempty"`
	File run.Ref `json:"file,omitzero"`
	// Required means that the run demands a proof of this commit. Exemption is the reason why it need have none.
	Required  bool   `json:"required,omitempty"`
	Exemption string `json:"exemption,omitempty"`
}

// Lacking reports whether the work has to go back for a test.
func (p ProofResult) Lacking() bool {
	return p.Required && (p.Status == Vacuous || p.Status == NoTests || p.NotRun)
}

// NeedsVerdict reports whether the verifiers have to judge the tests, since no run could.
func (p ProofResult) NeedsVerdict() bool { return p.Required && p.Status == Inconclusive && !p.NotRun }

// SetProof gives the commit its proof, and the criterion that goes with it.
func (b *State) SetProof(proof ProofResult) {
	b.Proof = proof
	b.Criteria = slices.DeleteFunc(slices.Clone(b.Criteria), func(id string) bool { return id == ProofID })
	if proof.NeedsVerdict() {
		b.Criteria = append(b.Criteria, ProofID)
	}
}

// Proof is what synod saw when it put a commit's changed tests on the starting commit, and ran the checks there.
type Proof struct {
	Status ProofStatus `json:"status"`
	Reason string      `json:"reason"`
	// NotRun marks an inconclusive proof in which a test failed on the starting commit, and did not run with the change.
	NotRun bool `json:"notRun,omitempty"`
	// Required and Exemption are as in ProofResult. Waiver is the user's reason for doing without it.
	Required  bool   `json:"required,omitempty"`
	Exemption string `json:"exemption,omitempty"`
	Waiver    string `json:"waiver,omitempty"`
	// Tests are the files with changed tests, and Failed names the tests whose failure is the proof.
	Tests  run.List[string] `json:"tests"`
	Failed []string         `json:"failed,omitempty"`
	// Commit is the starting commit with those tests.
	Commit string `json:"commit,omitempty"`
	// Runs are those of the checks on Commit and, to compare, on the starting commit itself and on the work.
	Runs run.List[run.Receipt] `json:"runs"`
}
