package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

const provenWord = "proven"

// Filter chooses the findings that a report shows. The zero value shows all.
type Filter struct {
	// Severity is the lowest that is shown.
	Severity run.Severity `json:"severity,omitempty"`
	// Statuses are some of FilterStatuses. A finding is shown if it has one of them.
	Statuses []string `json:"statuses,omitempty"`
}

// FilterStatuses lists a finding's statuses, the words that a report puts in their place,
// and "open" for all that stand.
func FilterStatuses() []string {
	return slices.Concat(text.Strings(run.FindingStatuses), []string{provenWord, string(statusOpen)},
		text.Strings(run.Asides))
}

// NewFilter reads the words that a user has given, in any letter case.
func NewFilter(severity string, statuses []string) (Filter, error) {
	filter := Filter{Severity: run.Severity(strings.ToLower(strings.TrimSpace(severity)))}
	if filter.Severity != "" && !slices.Contains(run.Severities, filter.Severity) {
		return Filter{}, fault.Usage("there is no severity %q", severity).
			Next("name the lowest one to show: %s", strings.Join(text.Strings(run.Severities), ", "))
	}
	for _, given := range statuses {
		status := strings.ToLower(strings.TrimSpace(given))
		if !slices.Contains(FilterStatuses(), status) {
			return Filter{}, fault.Usage("there is no status %q", given).
				Next("choose among %s", strings.Join(FilterStatuses(), ", "))
		}
		filter.Statuses = append(filter.Statuses, status)
	}
	return filter, nil
}

func (f Filter) isSet() bool { return f.Severity != "" || len(f.Statuses) > 0 }

func (f Filter) shows(severity run.Severity, statuses ...string) bool {
	if f.Severity != "" && !run.Reaches(severity, f.Severity) {
		return false
	}
	wanted := func(status string) bool { return slices.Contains(f.Statuses, status) }
	return len(f.Statuses) == 0 || slices.ContainsFunc(statuses, wanted)
}

// statusWords are those of FilterStatuses that fit a finding.
func statusWords(f analysis.Finding) []string {
	words := []string{string(f.Status), string(f.Aside)}
	if f.Status.Stands() {
		words = append(words, string(statusOpen))
	}
	if f.Proven() {
		words = append(words, provenWord)
	}
	return words
}

// Filtered says what a filter has left out of a report.
type Filtered struct {
	Filter
	Hidden int `json:"hidden"`
}

// selection is a run with only the findings that pass a filter.
// Whatever judges or counts the run reads Whole, so that no filter can make it look better.
type selection struct {
	*record.Record
	Whole    *record.Record
	filtered Filtered
}

func selectAll(r *record.Record) selection { return selection{Record: r, Whole: r} }

func (f Filter) apply(whole *record.Record) selection {
	if !f.isSet() {
		return selectAll(whole)
	}
	hidden := map[string]bool{} // a stage and the final verification may hold the same finding
	hides := func(s run.Statement, statuses ...string) bool {
		shown := f.shows(s.Severity, statuses...)
		if !shown {
			hidden[s.ID] = true
		}
		return !shown
	}
	hidesVerifiers := func(m run.Member) bool { return hides(m.Statement, string(statusOpen)) }
	r := *whole
	r.Findings = without(r.Findings, func(finding analysis.Finding) bool {
		return hides(finding.Statement, statusWords(finding)...)
	})
	r.Earlier = without(r.Earlier, func(e analysis.Earlier) bool {
		return e.Open() && hides(e.Statement, statusWords(fromEarlier(e))...)
	})
	r.Stages = slices.Clone(r.Stages)
	for i := range r.Stages {
		r.Stages[i].Findings = without(r.Stages[i].Findings, hidesVerifiers)
	}
	if r.Verification != nil {
		r.Verification = new(*r.Verification)
		r.Verification.Findings = without(r.Verification.Findings, hidesVerifiers)
	}
	if r.Supervision != nil {
		r.Supervision = new(*r.Supervision)
		r.Supervision.Findings = without(r.Supervision.Findings, func(t supervise.TrackedFinding) bool {
			return hides(t.Statement, string(trackedStatus(t)))
		})
	}
	return selection{&r, whole, Filtered{f, len(hidden)}}
}

func without[S ~[]E, E any](items S, drop func(E) bool) S {
	return slices.DeleteFunc(slices.Clone(items), drop)
}

// FilterNote is empty if there is no filter.
func (s selection) FilterNote() string {
	filter := s.filtered.Filter
	if !filter.isSet() {
		return ""
	}
	var terms []string
	if filter.Severity != "" {
		terms = append(terms, "severity "+string(filter.Severity)+" or above")
	}
	if len(filter.Statuses) > 0 {
		terms = append(terms, "status "+strings.Join(filter.Statuses, " or "))
	}
	return fmt.Sprintf("The filter (%s) hides %s. The counts and any gate are those of the whole run.",
		strings.Join(terms, ", "), text.Count(s.filtered.Hidden, "finding"))
}
