package run

import (
	"slices"
	"strings"
)

// Result is what the run has settled, as later calls are told of it.
func (r *Record) Result() Result {
	result := Result{Task: r.Task, Run: r.ID, Type: r.Type, Summary: r.Summary}
	for _, section := range r.Sections {
		section.Worker = "" // voters read results too, and must not learn names
		section.Field = section.WithoutExcerpts()
		result.Sections = append(result.Sections, section)
	}
	for _, finding := range r.Findings {
		if finding.Status.Stands() {
			item := finding.Item()
			item.Status = finding.Status
			result.Findings = append(result.Findings, item)
		}
	}
	return result
}

// VerifierFindings lists what verifiers hold against the run's result. One of them that several have raised, in the
// same words, is listed once.
func (r *Record) VerifierFindings() []Statement {
	var findings []Statement
	for _, finding := range r.allVerifierFindings() {
		_, waived := Waived(r.Waivers, "", finding.ID)
		known := slices.ContainsFunc(findings, func(s Statement) bool { return s.Words() == finding.Words() })
		if !waived && !known {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (r *Record) allVerifierFindings() []Statement {
	var members []Member
	if r.Verification != nil {
		members = append(members, r.Verification.Findings...)
	}
	for _, stage := range r.Stages {
		if stage.State == StageVerified && r.Commit != "" { // the work of the others is not in the result
			members = append(members, stage.Findings...)
		}
	}
	var findings []Statement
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
func (r *Record) FindingsLike(prefix string) []Statement {
	all := r.allVerifierFindings()
	for _, f := range r.Findings {
		all = append(all, f.Statement)
	}
	for _, e := range r.Earlier {
		if e.Open() {
			all = append(all, e.Statement)
		}
	}
	return slices.DeleteFunc(all, func(s Statement) bool { return prefix == "" || !strings.HasPrefix(s.ID, prefix) })
}
