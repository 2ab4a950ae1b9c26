package task

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// Entry says what became of one stage of the approved plan.
type Entry struct {
	build.StageRecord
	// Verifications are the runs whose final verification passed on a commit with this stage.
	Verifications run.List[Verified] `json:"verifications"`
	// Handoff is the run that has taken it out, or is about to, and PR the pull request's address.
	Handoff string `json:"handoff,omitempty"`
	PR      string `json:"pr,omitempty"`
	// Revised is set once a revision has been pushed to that pull request.
	Revised *Revised `json:"revised,omitempty"`
	// Landed says how it is known to be in the base.
	Landed string `json:"landed,omitempty"`
}

// Verified names a final verification.
type Verified struct {
	Run    string `json:"run"`
	Commit string `json:"commit"`
}

// Correction is what `synod reconcile` has learnt of a stage's commit. Runs' records are never rewritten.
type Correction struct {
	Stage string `json:"stage"`
	// Run is the one that verified the stage. The correction does not apply to a later run's commit.
	Run string `json:"run"`
	// Base and Commit are its new place, and Changed means that it is no longer what was verified.
	Base    string `json:"base,omitempty"`
	Commit  string `json:"commit,omitempty"`
	Changed bool   `json:"changed,omitempty"`
	Landed  string `json:"landed,omitempty"`
	// Recalled is a handoff that the user has taken back.
	Recalled string `json:"recalled,omitempty"`
}

// Ledger joins the runs under the latest approval with the corrections.
func (t *Task) Ledger(h History) []Entry {
	under := h.Under(h.Approval())
	var entries []Entry
	for _, stage := range under.Stages() {
		e := Entry{StageRecord: stage}
		for _, r := range under {
			e.addRun(r)
		}
		for _, r := range h {
			e.addRevision(r, under)
		}
		for _, c := range t.Corrections {
			if c.Stage == e.ID && c.Run == e.Run {
				e.correct(c)
			}
		}
		entries = append(entries, e)
	}
	return entries
}

// addRun enters a run that has verified the stage or handed it off.
func (e *Entry) addRun(r *record.Record) {
	passed := r.Verification != nil && (r.Gate == run.GatePassed || r.Verification.Verdict == build.Accepted)
	isFirstOfStage := func(c build.Criterion) bool { return c.ID == e.ID+".1" }
	if passed && slices.ContainsFunc(r.Criteria, isFirstOfStage) {
		e.Verifications = append(e.Verifications, Verified{r.ID, r.Verification.Commit})
	}
	if r.Handoff != nil && slices.Contains(r.Handoff.Stages, e.ID) && (r.Handoff.Pushed || !r.State.Closed()) {
		e.Handoff, e.PR = r.ID, r.Handoff.URL
	}
}

func (e *Entry) correct(c Correction) {
	if c.Commit != "" {
		e.Base, e.Commit = c.Base, c.Commit
	}
	if c.Changed {
		e.State = build.StageFailed
		e.Reason = "its content has changed since it was verified"
		e.Verifications = nil
	}
	if c.Landed != "" {
		e.Landed = c.Landed
	}
	if c.Recalled != "" && c.Recalled == e.Handoff {
		e.Handoff, e.PR, e.Revised = "", "", nil
	}
}

// Correct adds to the stored task's corrections.
func (s Store) Correct(ctx context.Context, key string, corrections []Correction) error {
	unlock, err := store.Lock(ctx, s.Home.Path(dir+".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	t, err := read(s.path(key))
	if err != nil {
		return err
	}
	t.Corrections = append(t.Corrections, corrections...)
	return store.WriteJSON(s.path(key), t)
}
