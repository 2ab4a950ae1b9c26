package build

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/run"
)

// Check is a command that proves a commit.
type Check struct {
	// Name is the key in the config; a stage's own check has none.
	Name     string        `json:"name,omitempty"`
	Run      string        `json:"run"`
	Paths    []string      `json:"paths,omitempty"`
	Parallel bool          `json:"parallel,omitempty"`
	Timeout  time.Duration `json:"timeout,omitempty"`
	// Hook marks a commit hook, which can fail a commit and proves nothing by passing.
	Hook bool `json:"hook,omitempty"`
	// Frozen are the acceptance tests that a hook may not rewrite.
	Frozen []string `json:"frozen,omitempty"`
	// Before is what the acceptance tests that it runs gave before the work.
	Before run.TestResult `json:"before,omitzero"`
	// Verbose has Go name each test, so that a proof can count them.
	Verbose bool `json:"verbose,omitempty"`
	// SARIF is set where a review reads its standard output as SARIF. The other stream is then kept apart.
	SARIF bool `json:"sarif,omitempty"`
	// FormerID is the id that the check had while a secret stood in its command.
	FormerID string `json:"formerId,omitempty"`
}

// ID is the word by which a check is waived.
func (c Check) ID() string {
	if c.Name != "" {
		return c.Name
	}
	return cmp.Or(c.FormerID, run.ShortDigest(c.Run))
}

// RunsAcceptanceTests reports whether the check passes only if tests really run.
func (c Check) RunsAcceptanceTests() bool { return strings.HasPrefix(c.Name, AcceptancePrefix) }

// HookPrefix starts the name of a check that is a commit hook.
const HookPrefix = "hook:"

// MarkersCheck names the check that fails while a merge has conflict markers.
const MarkersCheck = "conflict-markers"

// WithCommands adds a check for each command that none runs yet.
func WithCommands(checks []Check, commands []string) []Check {
	for _, command := range commands {
		if !slices.ContainsFunc(checks, func(k Check) bool { return k.Run == command }) {
			checks = append(checks, Check{Run: command})
		}
	}
	return checks
}

// CheckResult is a receipt without its text.
type CheckResult struct {
	Check  string  `json:"check"`
	Passed bool    `json:"passed"`
	Flaky  bool    `json:"flaky,omitempty"`
	Hook   bool    `json:"hook,omitempty"`
	File   run.Ref `json:"file"`
	// Rewrite is set for a hook that has changed files.
	Rewrite *Rewrite `json:"rewrite,omitempty"`
}
