package record

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

// Result is what the run has settled, as later calls are told of it.
func (r *Record) Result() analysis.Result {
	result := analysis.Result{Task: r.Task, Run: r.ID, Type: r.Type, Summary: r.Summary}
	for _, section := range r.Sections {
		section.Worker = "" // voters read results too, and must not learn names
		section.Field = section.WithoutExcerpts()
		result.Sections = append(result.Sections, section)
	}
	for _, finding := range r.Findings {
		if finding.Status.Stands() {
			result.Findings = append(result.Findings, finding.Settled())
		}
	}
	return result
}

// VerifierFindings lists what verifiers hold against the run's result. One of them that several have raised, in the
// same words, is listed once.
func (r *Record) VerifierFindings() []run.Statement {
	var findings []run.Statement
	for _, finding := range r.allVerifierFindings() {
		_, waived := run.Waived(r.Waivers, "", finding.ID)
		known := slices.ContainsFunc(findings, func(s run.Statement) bool { return s.Words() == finding.Words() })
		if !waived && !known {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (r *Record) allVerifierFindings() []run.Statement {
	var members []run.Member
	if r.Verification != nil {
		members = append(members, r.Verification.Findings...)
	}
	for _, stage := range r.Stages {
		if stage.State == build.StageVerified && r.Commit != "" { // the work of the others is not in the result
			members = append(members, stage.Findings...)
		}
	}
	var findings []run.Statement
	for _, member := range members {
		findings = append(findings, member.Statement)
	}
	if r.Supervision == nil {
		return findings
	}
	for _, tracked := range r.Supervision.Findings {
		if tracked.Stands() {
			findings = append(findings, tracked.Statement)
		}
	}
	return findings
}

// FindingsLike lists the findings whose ids start with prefix: the run's own, its verifiers', and the open ones of
// earlier reviews.
func (r *Record) FindingsLike(prefix string) []run.Statement {
	all := r.allVerifierFindings()
	for _, f := range r.Findings {
		all = append(all, f.Statement)
	}
	for _, e := range r.Earlier {
		if e.Open() {
			all = append(all, e.Statement)
		}
	}
	return slices.DeleteFunc(all, func(s run.Statement) bool { return prefix == "" || !strings.HasPrefix(s.ID, prefix) })
}
