package task

import (
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

// BuiltStage is a verified stage, with the approval under which it was built.
type BuiltStage struct {
	Entry
	Approval *build.Approval
}

// Built lists the verified stages of all the task's plans. Of those with one id, only the last that was begun counts.
// It leaves out a stage whose criterion a final verification has failed since.
func (t *Task) Built(h History) []BuiltStage {
	var built []BuiltStage
	var seen []string
	for i := len(h); i > 0; i-- {
		approval := h[:i].Approval()
		if approval == nil || approval.Run != h[i-1].ID {
			continue
		}
		under := h.Under(approval)
		for _, entry := range t.Ledger(under) {
			superseded := slices.Contains(seen, entry.ID)
			seen = append(seen, entry.ID)
			if !superseded && entry.State == build.StageVerified && !under.failedInResult(entry.StageRecord) {
				built = append(built, BuiltStage{Entry: entry, Approval: approval})
			}
		}
	}
	return built
}

// failedInResult reports whether the last final verification that judged a stage has failed one of its own criteria.
func (h History) failedInResult(stage build.StageRecord) bool {
	own := func(c build.Criterion) bool { return stage.Owns(c.ID) }
	failed := func(c build.Criterion) bool { return own(c) && c.Status == run.RuleFailed }
	for _, rec := range slices.Backward(h) {
		if rec.Verification != nil && slices.ContainsFunc(rec.Criteria, own) {
			return slices.ContainsFunc(rec.Criteria, failed)
		}
	}
	return false
}
