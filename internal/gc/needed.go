package gc

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/task"
)

// obstacle says why a branch must stay. It is empty for one that may go.
func (repo repository) obstacle(b candidate, all []candidate) string {
	if open := repo.neededByRun(b); open != "" {
		return fmt.Sprintf("run %s is open, and may need it", open)
	}
	switch {
	case b.work.run == nil:
		return "it has been committed to or moved since its run"
	case b.landed == "":
		return "its work is not known to be merged or applied"
	case b.Worktree != "":
		return "it is checked out in " + b.Worktree
	default:
		return repo.neededByTask(b, all)
	}
}

func (repo repository) neededByRun(b candidate) string {
	for _, r := range repo.records {
		if r.State.Closed() && !store.Exists(repo.home.OpenMarker(r.ID)) {
			continue
		}
		sameTask := b.work.run != nil && b.work.run.Task == r.Task
		if sameTask || startsFrom(r, b) {
			return r.ID
		}
	}
	return repo.unknownRun
}

func startsFrom(r *record.Record, b candidate) bool {
	if r.Change != nil && r.Change.BaseName == b.Name {
		return true
	}
	return r.Snapshot.At == b.Name || r.Repository.Branch == b.Name || r.Snapshot.At != "" && r.Snapshot.Commit == b.Commit
}

// neededByTask keeps the branches of a plan until all its stages have landed, since later runs build on them.
func (repo repository) neededByTask(b candidate, all []candidate) string {
	key := b.work.run.Task
	if b.work.run.Plan == nil {
		return ""
	}
	tasks := task.In(repo.home, repo.source.Repository)
	t, err := tasks.Open(key)
	if err != nil {
		return fmt.Sprintf("the task %s cannot be read", key)
	}
	history, err := tasks.History(t)
	if err != nil {
		return fmt.Sprintf("a run of the task %s cannot be read", key)
	}
	approval := history.Approval()
	if approval == nil || !approval.Same(b.work.run.Plan.Approval) {
		return ""
	}
	ledger := t.Ledger(history)
	for _, stage := range approval.Graph {
		if !slices.ContainsFunc(ledger, func(e task.Entry) bool { return e.ID == stage.ID && finished(e, all) }) {
			return fmt.Sprintf("the task %s is not finished, as its stage %s has not landed", key, stage.ID)
		}
	}
	return ""
}

// finished reports whether a stage is verified, and has landed or has no branch any more.
func finished(e task.Entry, all []candidate) bool {
	pending := slices.ContainsFunc(all, func(b candidate) bool { return b.Name == e.Branch && b.landed == "" })
	return e.Landed != "" || e.State == build.StageVerified && !pending
}
