// Package reconcile compares a task's verified stages with the repository as it is now, after merges, rebases and
// deleted branches, and says how to correct the task's ledger.
package reconcile

import (
	"context"
	"fmt"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/workspace"
)

// What the user can say of a stage where nothing can be proved.
const (
	AssumeMerged = "merged"
	AssumeLost   = "lost"
	AssumeUnsent = "unsent"
)

// Finding is what reconciling has found out about one stage.
type Finding struct {
	Stage string `json:"stage"`
	Says  string `json:"says"`
	// Correction is the repair of the ledger, and Restore a deleted branch that is to be made again.
	Correction *task.Correction `json:"correction,omitempty"`
	Restore    string           `json:"restore,omitempty"`
	// Asks means that only the user can tell.
	Asks bool `json:"asks,omitempty"`
}

// Stage compares a verified stage with the repository as it is now. base is the tip of the base branch.
func Stage(ctx context.Context, source workspace.Source, e task.Entry, base, assumed string) Finding {
	repair := func(c task.Correction, format string, args ...any) Finding {
		c.Stage, c.Run = e.ID, e.Run
		return Finding{Stage: e.ID, Says: fmt.Sprintf(format, args...), Correction: &c}
	}
	switch assumed {
	case AssumeMerged:
		return repair(task.Correction{Landed: "the user's word"}, "is in the base, as you say")
	case AssumeLost:
		return repair(task.Correction{Changed: true}, "is lost, as you say, and has to be built again")
	case AssumeUnsent:
		return repair(task.Correction{Recalled: e.Handoff}, "may be handed off again, as you say")
	}
	if e.Landed != "" {
		return Finding{Stage: e.ID, Says: "is in the base, by " + e.Landed}
	}
	_, exists := source.Lookup(ctx, e.Commit)
	if proof := InBase(ctx, source, e, base); proof != "" {
		return repair(task.Correction{Landed: string(proof)}, "is in the base, by %s", proof)
	}
	tip, branched := source.Lookup(ctx, "refs/heads/"+e.Branch)
	parent, _ := source.Lookup(ctx, tip+"^")
	moved := task.Correction{Base: parent, Commit: tip}
	switch {
	case !exists:
		const question = "has lost its commit, %.10s, so nothing can be proved: was it %s or %s?"
		return Finding{Stage: e.ID, Asks: true, Says: fmt.Sprintf(question, e.Commit, AssumeMerged, AssumeLost)}
	case !branched:
		return Finding{Stage: e.ID, Says: "has lost its branch, and its commit is still there", Restore: e.Branch}
	case tip == e.Commit:
		return Finding{Stage: e.ID, Says: "is as it was verified"}
	case source.SameTree(ctx, tip, e.Commit) && source.Descends(ctx, tip, e.Base):
		return repair(task.Correction{Base: e.Base, Commit: tip}, "is now %.10s, the same by %s", tip, workspace.ByTree)
	case source.FindPatch(ctx, tip, e.Base, e.Commit) == tip:
		return repair(moved, "is now %.10s, the same by %s", tip, workspace.ByPatchID)
	}
	moved.Changed = true
	if source.Descends(ctx, tip, e.Commit) {
		moved.Base = e.Base
	}
	return repair(moved, "has other content at %.10s, and is no longer %s", tip, build.StageVerified)
}

// InBase says how the base is known to have a stage's work, if it is. Once revisions have changed that work,
// a squash merge shows only as the whole pull request.
func InBase(ctx context.Context, source workspace.Source, e task.Entry, base string) workspace.Proof {
	proof := source.Holds(ctx, base, e.Base, e.Commit)
	if proof != "" || e.Revised == nil {
		return proof
	}
	return source.Holds(ctx, base, e.Revised.Base, e.Revised.Commit)
}
