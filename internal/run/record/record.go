// Package record has a run as synod publishes it, in run.json and under --json.
//
// Users' scripts read its JSON names: add to them, and never rename or remove one.
package record

import (
	"slices"
	"time"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/supervise"
)

// Record is a run as run.json holds it and --json prints it.
type Record struct {
	SchemaVersion int            `json:"schemaVersion"`
	ID            string         `json:"id"`
	Type          string         `json:"type"`
	Title         string         `json:"title"`
	Task          string         `json:"task"`
	Revision      int            `json:"revision"`
	Dir           string         `json:"dir"`
	Command       string         `json:"command"`
	State         run.State      `json:"state"`
	Phase         run.Phase      `json:"phase"`
	Gate          run.Gate       `json:"gate"`
	WaitingFor    run.WaitReason `json:"waitingFor"`
	Failure       string         `json:"failure,omitempty"`
	Summary       string         `json:"summary"`
	CreatedAt     time.Time      `json:"createdAt"`
	EndedAt       time.Time      `json:"endedAt,omitzero"`

	Brief       string         `json:"brief,omitempty"`
	BriefSHA256 string         `json:"briefSHA256,omitempty"`
	Repository  run.Repository `json:"repository"`
	Snapshot    run.Snapshot   `json:"snapshot"`
	Change      *run.Change    `json:"change,omitempty"`
	Scope       []string       `json:"scope,omitempty"`
	Seats       run.Seats      `json:"seats"`

	// Obligations say why the gate is what it is.
	Obligations run.List[run.Obligation] `json:"obligations"`
	// GateWillFail is set while a review whose findings fail its gate is still being summarised or posted.
	GateWillFail bool `json:"gateWillFail,omitempty"`

	Waits     run.List[control.Wait]     `json:"waits"`
	Questions run.List[run.Question]     `json:"questions"`
	Findings  run.List[analysis.Finding] `json:"findings"`
	Sections  run.List[analysis.Section] `json:"sections"`
	Rules     run.List[run.Ruling]       `json:"rules"`
	// RulesSHA256 is the digest of the rule file as it was frozen.
	RulesSHA256 string `json:"rulesSHA256,omitempty"`
	// PreviousRun is the review that Earlier and each finding's trend refer to.
	PreviousRun string                     `json:"previousRun,omitempty"`
	Earlier     run.List[analysis.Earlier] `json:"earlier"`
	// Memory is what reviewers and voters were told of the repository's past.
	Memory *analysis.Memory `json:"memory,omitempty"`
	// Asked has the questions of `synod ask`. Those about one of Findings are under that too.
	Asked []analysis.Asked `json:"asked,omitempty"`

	Active      run.List[ActiveCall]      `json:"active"`
	Dispatches  run.List[Dispatch]        `json:"dispatches"`
	Checkpoints run.List[run.Checkpoint]  `json:"checkpoints"`
	Receipts    run.List[run.Receipt]     `json:"receipts"`
	Refusals    run.List[control.Refusal] `json:"refusals"`
	// External lists paths that changed in the user's own checkout during the run.
	External run.List[string] `json:"external"`
	// Notes say in plain words what is missing from the result or qualifies it.
	Notes run.List[string] `json:"notes"`

	Plan *build.PlanRecord `json:"plan,omitempty"`
	// Baseline holds the receipts on the starting commit; Receipts has them too, like all others.
	Baseline     run.List[run.Receipt]       `json:"baseline"`
	Stages       run.List[build.StageRecord] `json:"stages"`
	Criteria     run.List[build.Criterion]   `json:"criteria"`
	Waivers      run.List[run.Waiver]        `json:"waivers"`
	Verification *build.Verification         `json:"verification,omitempty"`
	Handoff      *handoff.Record             `json:"handoff,omitempty"`
	// EarlierPass is the final verification of another run, if a handoff rests on that.
	EarlierPass *build.EarlierPass `json:"earlierPass,omitempty"`
	// Issue is the number of the issue from which the brief was taken.
	Issue int `json:"issue,omitempty"`
	// Proof is that of a supervised run's tests. Stages have their own.
	Proof *build.Proof `json:"proof,omitempty"`
	// Rejections are the verdicts against earlier commits: of the task's earlier runs, and of this one's attempts.
	Rejections []build.Rejection `json:"rejections,omitempty"`
	// Declined is what the user has rejected in this run.
	Declined []run.Declined `json:"declined,omitempty"`
	// Branch holds the result, which is the change from Base to Commit.
	Branch *string `json:"branch"`
	Base   string  `json:"base,omitempty"`
	Commit string  `json:"commit,omitempty"`

	// Following is the pull request that the run follows. FollowedBy is the run that a ship has started for that.
	Following  *follow.Record `json:"following,omitempty"`
	FollowedBy string         `json:"followedBy,omitempty"`
	// StartedBy is the run that has started this one, for the pull request that it follows.
	StartedBy string `json:"startedBy,omitempty"`

	// Debug is the failing command that the run explains, with its bisection.
	Debug *run.Debug `json:"debug,omitempty"`

	Supervision *supervise.Record `json:"supervision,omitempty"`
	Budget      control.Budget    `json:"budget,omitzero"`
	// Sandbox is synod's own, which confines checks, and the seats that bring none.
	Sandbox run.SandboxKind `json:"sandbox,omitempty"`
	// Pool carries the run out, if one does, and Host is the machine of it that has had the run last.
	Pool string `json:"pool,omitempty"`
	Host string `json:"host,omitempty"`
	// Archives hold the older dispatches and receipts. Only the run.json of a long run that is still open has any.
	Archives []run.Ref `json:"archives,omitempty"`
}

// RunType is the run's row in the table of run types.
func (r *Record) RunType() run.Type { return run.TypeOf(r.Type) }

// GateReasons lists why the gate has not passed, starting with the reasons that fail it.
func (r *Record) GateReasons() []string {
	var reasons []string
	for _, status := range []run.Gate{run.GateFailed, run.GateUndecided} {
		for _, o := range r.Obligations {
			if o.Status == status {
				reasons = append(reasons, o.Reasons...)
			}
		}
	}
	return reasons
}

// NeedsPerson reports whether the run stands still until somebody acts.
func (r *Record) NeedsPerson() bool {
	passesAlone := r.WaitingFor == run.ForLimit || r.WaitingFor == run.ForRun || r.WaitingFor == run.ForPull
	return r.State == run.Paused || r.State == run.Waiting && !passesAlone
}

// Counts sums up the run.
func (r *Record) Counts() run.Counts {
	counts := run.Counts{Calls: len(r.Dispatches) + len(r.Active)}
	for _, f := range r.Findings {
		counts.Add(f.Status)
	}
	return counts
}

// Awaited lists the questions that a seat is waiting for.
func (r *Record) Awaited() []run.Question {
	return slices.DeleteFunc(slices.Clone(r.Questions), func(q run.Question) bool {
		return !slices.ContainsFunc(r.Waits, func(w control.Wait) bool { return w.Question == q.ID })
	})
}
