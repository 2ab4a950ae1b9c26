package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// This file has what the votes say beyond a finding's status.

const maxAsideReason = 300

var asideChapters = map[run.Aside]chapter{
	run.AsidePreExisting: {
		Title: "True, but not this change's", Meaning: "These faults were there before the change.",
	},
	run.AsideMinor: {
		Title: "True, but minor", Meaning: "Nobody denies these, and a voter found each harmless or intended.",
	},
}

// standing is a finding's status, unless it is set aside.
func standing(f analysis.Finding) string {
	if f.Aside != "" {
		return "true but " + string(f.Aside)
	}
	return string(f.Status)
}

// backing says who stands behind a finding, and how it relates to others.
func backing(r *record.Record, f analysis.Finding) []string {
	var facts []string
	if f.Models > 0 && f.Status.Stands() {
		facts = append(facts, "backed by "+text.Count(f.Models, "model"))
	}
	if f.KeptFrom != "" {
		facts = append(facts, "settled in run "+f.KeptFrom)
	}
	if f.Unchallenged() {
		facts = append(facts, "not challenged")
	}
	if f.Corrects != "" {
		facts = append(facts, "corrects "+f.Corrects)
	}
	for _, other := range r.Findings {
		merged := slices.ContainsFunc(other.Members, func(m run.Member) bool { return m.Corrects == f.ID })
		if other.Corrects == f.ID || merged {
			facts = append(facts, "corrected by "+other.ID)
		}
	}
	return facts
}

// asides gives each finding a line. One that is proven keeps its test and its fix.
func (d *document) asides(r *record.Record, findings []analysis.Finding) {
	voted := slices.DeleteFunc(slices.Clone(findings), analysis.Finding.Proven)
	d.add(bullets(voted, asideLine))
	for _, f := range findings {
		if f.Proven() {
			d.finding(r, f, true)
		}
	}
}

func asideLine(f analysis.Finding) string {
	quotes := run.Checked(f.Evidence)
	title := strings.TrimSuffix(f.Title, ".") + places(quotes[:min(len(quotes), 1)])
	line := title + ". " + asideReason(f)
	if f.Proof != nil && !f.Proven() {
		line += " " + notProven(f.Proof)
	}
	return fmt.Sprintf("%s **%s** %s", code(f.ID), f.Severity, inline(line))
}

// asideReason gives the last word of a voter who granted the finding, unless a test has shown it to be old.
func asideReason(f analysis.Finding) string {
	if f.Proven() {
		return "Its test fails in the same way on the base."
	}
	var superseded []string
	for _, v := range slices.Backward(f.Votes) {
		if !v.Counted || slices.Contains(superseded, v.Worker) {
			continue
		}
		superseded = append(superseded, v.Worker)
		fits := (v.Basis == run.BasisPreExisting) == (f.Aside == run.AsidePreExisting)
		if v.Basis.GrantsFact() && fits {
			return fmt.Sprintf("%s calls it %s: %s", v.Worker, v.Basis, text.Clip(text.Line(v.Reason), maxAsideReason))
		}
	}
	return ""
}
