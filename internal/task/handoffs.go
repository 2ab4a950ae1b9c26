package task

import (
	"slices"

	"github.com/synod/synod/internal/run/record"
)

// LatestHandoff is the last run that has pushed or revised a branch, or whose push the base has held back.
func (h History) LatestHandoff() *record.Record {
	for _, rec := range slices.Backward(h) {
		if rec.Handoff != nil && (rec.Handoff.Pushed || rec.Handoff.Held || rec.Handoff.Revises()) {
			return rec
		}
	}
	return nil
}

// For lists the runs whose result is meant for a branch, on a remote whose name the test accepts or in the pull request
// with that address, which may be empty.
func (h History) For(branch, url string, isRemote func(name string) bool) History {
	return slices.DeleteFunc(slices.Clone(h), func(r *record.Record) bool {
		if r.Handoff == nil || r.Handoff.Branch != branch {
			return true
		}
		return !isRemote(r.Handoff.Remote) && (url == "" || r.Handoff.URL != url)
	})
}

// Sent finds the last run that has pushed, and the last one after it that the base has held back. Either may be nil.
func (h History) Sent() (pushed, held *record.Record) {
	for _, rec := range h {
		switch {
		case rec.Handoff == nil:
		case rec.Handoff.Pushed:
			pushed, held = rec, nil
		case rec.Handoff.Held:
			held = rec
		}
	}
	return pushed, held
}

// addRevision enters a pushed revision of the handoff that had the stage. That handoff may itself have pushed nothing.
func (e *Entry) addRevision(r *record.Record, under History) {
	if !r.Handoff.Revises() || !r.Handoff.Pushed {
		return
	}
	origin := r.Handoff.Revision.Origin
	hadStage := func(o *record.Record) bool {
		return o.ID == origin && o.Handoff != nil && slices.Contains(o.Handoff.Stages, e.ID)
	}
	if !slices.ContainsFunc(under, hadStage) || e.Handoff != "" && e.Handoff != origin {
		return
	}
	e.Handoff = origin
	if r.Handoff.URL != "" {
		e.PR = r.Handoff.URL
	}
	e.Revised = &Revised{Run: r.ID, Base: r.Base, Commit: r.Commit}
}

// Revised is a stage's pull request after its latest revision: the change from Base to Commit.
type Revised struct {
	Run    string `json:"run"`
	Base   string `json:"base"`
	Commit string `json:"commit"`
}
