// Package frozen holds what intake froze when a run was started: its code, seats, settings and inputs.
//
// Its JSON names are stored in run folders: add to them, and never rename or remove one.
package frozen

import (
	"cmp"
	"time"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/supervise"
)

// Spec is everything that was frozen when the run was started. It never changes.
type Spec struct {
	Format    int       `json:"format"`
	ID        string    `json:"id"`
	Task      string    `json:"task"`
	Command   string    `json:"command"`
	CreatedAt time.Time `json:"createdAt"`
	// Server names the daemon, and so the Temporal cluster, that the run belongs to.
	Server string       `json:"server"`
	Type   run.TaskType `json:"type"`

	Repository run.Repository `json:"repository"`
	Snapshot   run.Snapshot   `json:"snapshot"`
	Change     *run.Change    `json:"change,omitempty"`
	Scope      []string       `json:"scope,omitempty"`
	// Intent is what the change's author says of it: the name of its branch, and its commit messages.
	Intent string `json:"intent,omitempty"`

	Seats     run.Seats               `json:"seats"`
	Providers map[string]run.Provider `json:"providers"`
	Limits    map[run.Role]run.Limits `json:"limits"`
	Lenses    map[string]string       `json:"lenses,omitempty"`
	Policy    run.Policy              `json:"policy"`

	Brief      string               `json:"brief,omitempty"`
	Directives []string             `json:"directives,omitempty"`
	Inputs     []run.Document       `json:"inputs,omitempty"`
	Guidance   []run.Document       `json:"guidance,omitempty"`
	Templates  run.Ref              `json:"templates"`
	Rules      *run.RuleFile        `json:"rules,omitempty"`
	Answers    []run.Exchange       `json:"answers,omitempty"`
	Results    []analysis.Result    `json:"results,omitempty"`
	Previous   *analysis.Previous   `json:"previous,omitempty"`
	Dismissals []analysis.Dismissal `json:"dismissals,omitempty"`
	Notes      []string             `json:"notes,omitempty"`
	Pull       *handoff.Pull        `json:"pull,omitempty"`
	// Issue is the number of the issue from which the brief was taken, by this run or an earlier one of the task.
	Issue int `json:"issue,omitempty"`
	// Memory is what reviewers and voters are told of Dismissals, and of the rest of the repository's past.
	Memory *analysis.Memory `json:"memory,omitempty"`
	// Linters are the checks that Policy.Linters names.
	Linters []build.Check `json:"linters,omitempty"`
	// Confined means that nothing may run outside a sandbox. Sandbox says which applies.
	Confined bool              `json:"confined,omitempty"`
	Sandbox  run.SandboxConfig `json:"confinement,omitzero"`
	// Build is set for a run that plans, builds or verifies commits.
	Build *BuildSpec `json:"works,omitempty"`
	// Proofs is what the fix of a finding's proof is held to. Only an analysis has it.
	Proofs ProofSpec `json:"proofs,omitzero"`
	// RuledOut is what the task's earlier runs have tried and ruled out.
	RuledOut []supervise.DeadEnd `json:"ruledOut,omitempty"`
	// Declined is what the user has rejected in those runs.
	Declined []run.Declined `json:"declined,omitempty"`
	// UserConfig is the file in which, as in the project's, a provider can be withdrawn.
	UserConfig string `json:"userConfig,omitempty"`
	// Notify is "desktop" or a command, for when the run needs a person or ends.
	Notify string `json:"notify,omitempty"`
	// MaxCalls caps the calls of all providers at once on one machine.
	MaxCalls int `json:"maxCalls,omitempty"`
	// Pool is set for a run that other machines carry out.
	Pool *pool.Spec `json:"pool,omitempty"`
	// Excerpts are what a prompt holds of the inputs that are too long for it, by the paths of their files.
	Excerpts map[string]run.Ref `json:"excerpts,omitempty"`
	// Follow is set with Policy.Follow. Comments are all that a run of the type comments votes on.
	Follow   *follow.Spec    `json:"follow,omitempty"`
	Comments []run.Statement `json:"comments,omitempty"`
	// Debug is set for a run that explains a command's failure.
	Debug *run.Debug `json:"debug,omitempty"`

	// origin is the frozen Repository, once UseHost has replaced that.
	origin *run.Repository
}

// ProofSpec has the project's checks, and the globs of the files that no agent may change.
type ProofSpec struct {
	Checks  []build.Check `json:"checks,omitempty"`
	Protect []string      `json:"protect,omitempty"`
	// Earlier has the proofs that other reviews on this machine have made of the findings in Previous.
	Earlier []analysis.EarlierProof `json:"earlier,omitempty"`
}

// LimitsOf returns the limits of one kind of call.
func (s *Spec) LimitsOf(kind run.Kind) run.Limits {
	if kind == run.KindVerify && s.RunType().HasRole(run.Auditor) {
		return s.Limits[run.Auditor]
	}
	return s.Limits[kind.Role()]
}

// BriefSHA256 is the digest of the brief, if there is one.
func (s *Spec) BriefSHA256() string {
	if s.Brief == "" {
		return ""
	}
	return run.Digest([]byte(s.Brief))
}

// Base is the commit that the change starts from, if the run is about a change.
func (s *Spec) Base() string {
	if s.Change == nil {
		return ""
	}
	return s.Change.Base
}

// Unchanged reports whether the run is a review with --since that has found nothing new to show the agents.
func (s *Spec) Unchanged() bool {
	return s.Change != nil && s.Change.Since != nil && len(s.Change.Since.Files) == 0
}

// RunType is the run's row in the table of run types.
func (s *Spec) RunType() run.Type { return run.TypeOf(s.Type.Name) }

// NeedsSandbox reports whether the run may not go on without one.
func (s *Spec) NeedsSandbox() bool {
	retests := s.Build != nil && len(s.Build.Retests) > 0
	return s.Confined || s.Policy.Repro || s.Policy.Proofs.Wanted || retests
}

// Builds reports whether the run plans, builds or verifies commits.
func (s *Spec) Builds() bool { return s.RunType().Builds() }

// Start is the state in which the run begins.
func (s *Spec) Start() *state.Progress {
	buildSpec := cmp.Or(s.Build, &BuildSpec{})
	progress := state.New(buildSpec.Start)
	progress.Budget = buildSpec.Budget
	progress.Budget.Limit = s.Policy.Budget
	progress.Unchanged = s.Unchanged()
	if s.Follow != nil {
		progress.Following = s.Follow.Start
	}
	for _, comment := range s.Comments {
		claim := analysis.Claim{ID: comment.ID, Severity: comment.Severity, Carried: true}
		given := analysis.Case{Identity: analysis.Identity{ID: comment.ID}, Members: []analysis.Claim{claim}}
		progress.Cases = append(progress.Cases, given)
	}
	if s.Policy.Proofs.Wanted {
		progress.Queue(control.Reverify{Prove: true})
	}
	return progress
}
