package build

import (
	"cmp"

	"github.com/synod/synod/internal/run"
)

// AcceptancePrefix starts the id of a check that runs acceptance tests.
const AcceptancePrefix = "acceptance:"

// WriterTurns is how many turns a test writer gets before the user is asked: the first, and one to correct it.
const WriterTurns = 2

// AcceptanceCheck is the id of the check that runs a stage's acceptance tests or, with no stage, a supervised run's.
// A waiver of it releases the tests.
func AcceptanceCheck(stage string) string { return AcceptancePrefix + cmp.Or(stage, "objective") }

// AcceptanceState is what a build keeps of the writing of its acceptance tests.
type AcceptanceState struct {
	// Turns counts the test writer's turns, and Call is the one with which the last of them ended.
	Turns int         `json:"turns,omitempty"`
	Call  run.CallKey `json:"call,omitzero"`
	// Draft is a commit with tests that synod has yet to run.
	Draft string `json:"draft,omitempty"`
	// Refusal says in a clause why the tests of the last turn were not accepted. Receipt is their run, if they had one.
	Refusal string  `json:"refusal,omitempty"`
	Receipt run.Ref `json:"receipt,omitzero"`
}

// Acceptance is the tests that a seat other than the executor wrote from the criteria, before the work began.
type Acceptance struct {
	// Check is the id of the check that runs Command.
	Check string `json:"check"`
	// Worker wrote the tests, and Summary is in that seat's words.
	Worker  string `json:"worker"`
	Summary string `json:"summary,omitempty"`
	Command string `json:"command,omitempty"`
	// Files are frozen. There are none if the tests were not accepted, and Refusal then says why.
	Files   run.List[FrozenFile] `json:"files"`
	Refusal string               `json:"refusal,omitempty"`
	// Before is the run of Command on the tests alone.
	Before *run.Receipt `json:"before,omitempty"`

	// Restored are the files that the executor changed, and that synod put back.
	Restored []string `json:"restored,omitempty"`
	// Questions are those that the user was asked about the tests.
	Questions []run.Question `json:"questions,omitempty"`
	// Released is the user's reason why the tests need neither pass nor stay as they are.
	Released string `json:"released,omitempty"`
}

// Paths lists the frozen files.
func (a Acceptance) Paths() []string {
	paths := make([]string, len(a.Files))
	for i, file := range a.Files {
		paths[i] = file.Path
	}
	return paths
}

// FrozenFile is a test file with the digest of its content.
type FrozenFile struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// WrongTest is an executor's objection to an acceptance test.
type WrongTest struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}
