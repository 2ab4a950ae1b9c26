package build

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
)

// EarlierStage is the work of an earlier run of the task, which a stage that is the same can keep.
type EarlierStage struct {
	Stage  Stage       `json:"stage"`
	Record StageRecord `json:"record"`
	// Recheck says in a clause why its commit has to be checked and verified again. If it is empty, the verdict stands.
	Recheck string `json:"recheck,omitempty"`
}

// Kept is the commit that a stage takes over from an earlier run, instead of calling its executor.
type Kept struct {
	Run    string `json:"run"`
	Base   string `json:"base"`
	Commit string `json:"commit"`
	// Recheck is as in EarlierStage.
	Recheck string `json:"recheck,omitempty"`
}

// Kept is what a stage takes over from this one.
func (e EarlierStage) Kept() *Kept {
	kept := &Kept{Run: e.Record.Run, Base: e.Record.Base, Commit: e.Record.Commit, Recheck: e.Recheck}
	if before := e.Record.Kept; before != nil && before.Commit == kept.Commit {
		kept.Run = before.Run
	}
	return kept
}

// KeptStage says, for an approval, that a stage of one option will keep its commit.
type KeptStage struct {
	Option string `json:"option"`
	Stage  string `json:"stage"`
	Kept
}

// FindEarlier returns the earlier stage with that id.
func FindEarlier(earlier []EarlierStage, id string) (EarlierStage, bool) {
	if i := slices.IndexFunc(earlier, func(e EarlierStage) bool { return e.Stage.ID == id }); i >= 0 {
		return earlier[i], true
	}
	return EarlierStage{}, false
}

// BindsLike reports whether two stages ask for the same work. The order of the criteria counts, since it numbers them.
func (s Stage) BindsLike(other Stage) bool {
	return s.Goal == other.Goal && s.ProofExemption == other.ProofExemption && slices.Equal(s.Criteria, other.Criteria) &&
		sameItems(s.Paths, other.Paths) && sameItems(s.Checks, other.Checks) && sameItems(s.DependsOn, other.DependsOn) &&
		(s.Goal != "" || s.Title == other.Title) // without a goal, the title says what to do
}

func sameItems(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// Owns reports whether a criterion is one of the stage's own.
func (s StageRecord) Owns(criterion string) bool {
	number, prefixed := strings.CutPrefix(criterion, s.ID+".")
	return prefixed && strings.Trim(number, "0123456789") == ""
}

// RestsOnWaiver reports whether the user has excused the stage from a check, a criterion or its acceptance tests.
func (s StageRecord) RestsOnWaiver() bool {
	return slices.ContainsFunc(s.Receipts, func(r run.Receipt) bool { return r.Waiver != "" }) ||
		slices.ContainsFunc(s.Criteria, func(c Criterion) bool { return c.Waiver != "" }) ||
		s.Acceptance != nil && s.Acceptance.Released != ""
}
