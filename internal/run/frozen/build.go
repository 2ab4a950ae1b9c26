package frozen

import (
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/supervise"
)

// BuildSpec is what a run that builds or verifies has frozen beside the rest of its Spec.
type BuildSpec struct {
	Checks  []build.Check `json:"checks,omitempty"`
	Protect []string      `json:"protect,omitempty"`
	// Hooks is the folder of the commit hooks to run, in a repository that is trusted.
	Hooks string `json:"hooks,omitempty"`
	// Criteria are the user's own, for a final verification.
	Criteria []run.Rule `json:"criteria,omitempty"`
	// Rules are the project's. Each is a criterion of every stage and of the result.
	Rules *run.RuleFile `json:"rules,omitempty"`
	// Budget is the part of the budget that came with the task's plan, as the earlier runs left it.
	Budget control.Budget `json:"budget,omitzero"`
	// Only narrows a final verification to one stage.
	Only  string         `json:"only,omitempty"`
	Route *handoff.Route `json:"route,omitempty"`
	// Passes are the final verifications of the commits in Route.Verified.
	Passes []build.EarlierPass `json:"passes,omitempty"`
	// Built holds the stages as the task's earlier runs left them.
	Built []build.StageRecord `json:"built,omitempty"`
	// Earlier is the work of the task's earlier runs that a stage of this run's plan can keep.
	Earlier []build.EarlierStage `json:"earlier,omitempty"`
	// After is the run on whose result this one builds.
	After string `json:"after,omitempty"`
	// Rejections are the verdicts of the task's earlier runs against their commits.
	Rejections []build.Rejection `json:"rejections,omitempty"`
	// Retests are the commands that have shown the findings of a fix.
	Retests []build.Retest `json:"retests,omitempty"`
	// FrozenTests are the acceptance tests that the pull request of a revision holds already.
	FrozenTests []build.Acceptance `json:"frozenTests,omitempty"`
	// BuildsOn is the run from whose result a fix starts, if the working tree lacked that result.
	BuildsOn string `json:"buildsOn,omitempty"`
	// Slug is the readable part of the branches' names.
	Slug string `json:"slug"`
	// Start is the state in which the run begins: what the task's earlier runs have approved and built.
	Start   state.StartPoint    `json:"start"`
	Adopted *supervise.Adoption `json:"adopted,omitempty"`
}

// ProjectRules lists the rules. It is safe to call on nil, which an analysis has.
func (b *BuildSpec) ProjectRules() []run.Rule {
	if b == nil || b.Rules == nil {
		return nil
	}
	return b.Rules.Rules
}

// HasAcceptanceTests reports whether the run has a seat that writes some, or builds on a run that had.
func (s *Spec) HasAcceptanceTests() bool {
	inherits := s.Build != nil &&
		slices.ContainsFunc(s.Build.Built, func(stage build.StageRecord) bool { return stage.Acceptance != nil })
	return inherits || s.Build != nil && len(s.Build.FrozenTests) > 0 || len(s.Seats.In(run.TestWriter)) > 0
}

// Retest finds the one that the check with that id runs.
func (b *BuildSpec) Retest(check string) (build.Retest, bool) {
	for _, retest := range b.Retests {
		if retest.Check().ID() == check {
			return retest, true
		}
	}
	return build.Retest{}, false
}

// Revision is nil unless the run revises a pull request.
func (s *Spec) Revision() *handoff.Revision {
	if s.Build == nil || s.Build.Route == nil {
		return nil
	}
	return s.Build.Route.Revision
}

// ResultBranch is the branch that holds a run's result. A revision has its own, since the pull request's may be the
// user's, and may move meanwhile.
func (s *Spec) ResultBranch() string {
	if s.Build.Route != nil && s.Revision() == nil {
		return s.Build.Route.Branch
	}
	return "synod/" + s.Build.Slug + "-" + s.ID
}

// StageBranch is the branch of one stage.
func (s *Spec) StageBranch(stage string) string { return "synod/stages/" + s.ID + "/" + stage }
