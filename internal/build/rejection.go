package build

import (
	"slices"

	"github.com/synod/synod/internal/run"
)

// Rejection is a verdict against a commit. It stays in the reports of its task.
type Rejection struct {
	Run    string `json:"run"`
	Stage  string `json:"stage,omitempty"`
	Commit string `json:"commit"`
	// Tree is empty if the repository has lost the commit.
	Tree   string `json:"tree,omitempty"`
	Reason string `json:"reason"`
	// Criteria are those that a verifier called failed, and Findings the serious ones.
	// They stand against every commit with that tree.
	Criteria run.List[Criterion]  `json:"criteria"`
	Findings run.List[run.Member] `json:"findings"`
}

// Oppose adds what verifiers hold against the commit. Only those that are sighted, whose tools worked, count.
func (r *Rejection) Oppose(criteria []Criterion, findings []run.Member, sighted func(worker string) bool) {
	failed := func(a run.Assessment) bool { return a.Status == run.RuleFailed && sighted(a.Worker) }
	for _, criterion := range criteria {
		if criterion.Status == run.RuleFailed && slices.ContainsFunc(criterion.Assessments, failed) {
			r.Criteria = append(r.Criteria, criterion)
		}
	}
	for _, finding := range findings {
		if finding.Serious() && sighted(finding.Worker) {
			r.Findings = append(r.Findings, finding)
		}
	}
}

// RejectedTree is what a build remembers of a rejection of its own.
type RejectedTree struct {
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	// Context is a digest of whatever else the verdict depended on.
	Context string   `json:"context,omitempty"`
	Reason  string   `json:"reason"`
	Reviews []Review `json:"reviews"`
}
