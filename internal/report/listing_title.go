package report

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

const maxTitleLength = 60

// The parts of a spec's Intent, which lists the latest commit last.
var (
	intentSubject = regexp.MustCompile(`(?:\A|\n\n)Commit [0-9a-f]{10}:\n(.+)`)
	intentBranch  = regexp.MustCompile(`\ABranch: (.+)`)
	headingMarks  = regexp.MustCompile(`^#+ `)
)

// Label tells one run from another of its type.
type Label struct {
	// Title says in a short line what the run is about. It is empty if nothing says so.
	Title string
	// Branch is the one that the run has looked at or started from.
	Branch string
}

// LabelOf is worked out from what every release has stored, so older runs have one too.
func LabelOf(folder store.Folder, r *record.Record) Label {
	spec, err := folder.Spec()
	if err != nil {
		spec = &frozen.Spec{} // the record alone still gives a label
	}
	branch := branchOf(r, spec)
	sources := []string{r.Brief, planSummary(r), pullText(folder, spec), debugged(r), latestSubject(spec), branch}
	if r.Handoff.Revises() { // its brief is that of the whole pull request
		sources[0] = ""
	}
	for _, source := range sources {
		if line := firstLine(source); line != "" {
			return Label{Title: text.Clip(line, maxTitleLength), Branch: branch}
		}
	}
	return Label{}
}

func branchOf(r *record.Record, spec *frozen.Spec) string {
	at := r.Snapshot.At
	named := intentBranch.FindStringSubmatch(spec.Intent)
	switch {
	case at == "", at == "HEAD":
		return r.Repository.Branch
	case named != nil:
		return named[1]
	case spec.Pull != nil:
		return fmt.Sprint("#", spec.Pull.Number)
	case at == r.Snapshot.Commit:
		return short(at)
	default:
		return at
	}
}

// planSummary falls back on the titles, since a plan that the user has written may have no summary.
func planSummary(r *record.Record) string {
	if r.Plan == nil {
		return ""
	}
	summary := r.Plan.Summary
	for _, option := range r.Plan.Options {
		summary = cmp.Or(summary, option.Title)
		for _, stage := range option.Stages {
			summary = cmp.Or(summary, stage.Title, stage.Goal)
		}
	}
	return summary
}

func pullText(folder store.Folder, spec *frozen.Spec) string {
	for _, input := range spec.Inputs {
		if spec.Pull != nil && input.Name == run.PullInput {
			content, _ := folder.Get(input.File) // without it the next source gives the title
			return string(content)
		}
	}
	return ""
}

func debugged(r *record.Record) string {
	if r.Debug == nil {
		return ""
	}
	return r.Debug.Command
}

func latestSubject(spec *frozen.Spec) string {
	subjects := intentSubject.FindAllStringSubmatch(spec.Intent, -1)
	if len(subjects) == 0 {
		return ""
	}
	return subjects[len(subjects)-1][1]
}

// firstLine passes over empty lines and rules, and drops the marks of a Markdown heading.
func firstLine(s string) string {
	for line := range strings.Lines(s) {
		line = headingMarks.ReplaceAllString(text.Line(line), "")
		if strings.Trim(line, "-=*_#`~ ") != "" {
			return line
		}
	}
	return ""
}
