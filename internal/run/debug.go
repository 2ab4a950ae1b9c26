package run

import (
	"fmt"
	"strings"
)

// Debug is the failing command that `synod debug` has run before any agent started.
type Debug struct {
	Command string `json:"command"`
	// ExitCode is negative if the command did not exit by itself.
	ExitCode    int        `json:"exitCode"`
	FailedTests []string   `json:"failedTests,omitempty"`
	Bisection   *Bisection `json:"bisection,omitempty"`
}

// BisectOutcome says what a bisection has shown.
type BisectOutcome string

// The outcomes of a bisection.
const (
	BisectFound        BisectOutcome = "found"
	BisectUncommitted  BisectOutcome = "uncommitted"
	BisectInconclusive BisectOutcome = "inconclusive"
)

// BisectMark is what a test of one commit has shown, in the words of `git bisect`.
type BisectMark string

// The marks.
const (
	MarkGood BisectMark = "good"
	MarkBad  BisectMark = "bad"
	MarkSkip BisectMark = "skip"
)

// Bisection is a search for the commit with which a command began to fail.
type Bisection struct {
	Outcome BisectOutcome `json:"outcome"`
	// Good is the commit that the user named.
	Good string `json:"good"`
	// Tests are the uncommitted test files with which each commit was tested, if the failure needs them.
	Tests []string `json:"tests,omitempty"`
	// Commit is the first bad one, or the snapshot of the uncommitted work. Merge means that it has several parents.
	Commit  string `json:"commit,omitempty"`
	Subject string `json:"subject,omitempty"`
	Merge   bool   `json:"merge,omitempty"`
	// Diff is the start of that commit's diff against its first parent, and File has all of it.
	Diff string `json:"diff,omitempty"`
	File string `json:"file,omitempty"`
	// Reason says why it is inconclusive, and Candidates are the commits that it could not tell apart.
	Reason     string           `json:"reason,omitempty"`
	Candidates []string         `json:"candidates,omitempty"`
	Steps      List[BisectStep] `json:"steps"`
}

// BisectStep is one test of one commit.
type BisectStep struct {
	Commit string     `json:"commit"`
	Mark   BisectMark `json:"mark"`
	// Reason says why the commit was skipped.
	Reason string `json:"reason,omitempty"`
}

// Summary says in a sentence or two what the bisection has shown.
func (b *Bisection) Summary() string {
	const maxNamed = 10
	switch {
	case b.Outcome == BisectUncommitted:
		return "The fault came with the uncommitted work: the command passes on HEAD, and fails with that work."
	case b.Outcome == BisectFound && b.Merge:
		return fmt.Sprintf("The first bad commit is the merge %.10s (%s). The command passes on each of its parents.",
			b.Commit, b.Subject)
	case b.Outcome == BisectFound:
		return fmt.Sprintf("The first bad commit is %.10s (%s).", b.Commit, b.Subject)
	case len(b.Candidates) == 0:
		return "The bisection is inconclusive: " + b.Reason + "."
	}
	var names []string
	for _, commit := range b.Candidates[:min(len(b.Candidates), maxNamed)] {
		names = append(names, fmt.Sprintf("%.10s", commit))
	}
	if more := len(b.Candidates) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("The bisection is inconclusive: %s. The fault may have come with any of %s.",
		b.Reason, strings.Join(names, ", "))
}
