package activities

import (
	"bytes"
	"context"
	"os"
	"time"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// Proposal names the draft that goes before the user.
type Proposal struct {
	Run   string  `json:"run"`
	Draft run.Ref `json:"draft"`
}

// Proposed is what an unattended run must know of a draft before it approves it.
type Proposed struct {
	// Undertaken are the checks that the recommended option sets out to make pass.
	Undertaken []string `json:"undertaken,omitempty"`
}

// Propose writes the file that the user may edit.
func (a *Activities) Propose(_ context.Context, in Proposal) (Proposed, error) {
	folder := a.Home.Run(in.Run)
	spec, err := folder.Spec()
	if err != nil {
		return Proposed{}, err
	}
	draft, err := store.GetJSON[build.Plan](folder, in.Draft)
	if err != nil {
		return Proposed{}, err
	}
	option, err := plan.Choose(draft, "")
	if err != nil {
		return Proposed{}, err
	}
	proposed := Proposed{Undertaken: plan.Undertaken(spec.Build.Checks, option, spec.Brief)}
	return proposed, writePlanFile(folder, in.Draft)
}

// writePlanFile keeps what the file held before, edits included, among the drafts.
func writePlanFile(folder store.Folder, ref run.Ref) error {
	draft, err := folder.Get(ref)
	if err != nil {
		return err
	}
	if before, err := os.ReadFile(folder.Path(store.PlanFile)); err == nil && !bytes.Equal(before, draft) {
		if err := store.Write(folder.Path(store.PlansDir, run.Digest(before)[:16]+".json"), before); err != nil {
			return err
		}
	}
	return store.Write(folder.Path(store.PlanFile), draft)
}

// ApprovalRequest names the option that the user has chosen, if any.
type ApprovalRequest struct {
	Run    string    `json:"run"`
	Option string    `json:"option,omitempty"`
	At     time.Time `json:"at"`
}

// ApprovePlan reads the plan's file as the user has left it, and ties an approval to its digest.
func (a *Activities) ApprovePlan(_ context.Context, in ApprovalRequest) (*build.Approval, error) {
	folder := a.Home.Run(in.Run)
	spec, err := folder.Spec()
	if err != nil {
		return nil, err
	}
	edited, digest, err := folder.Plan()
	if err != nil {
		return nil, err
	}
	option, err := plan.Choose(edited, in.Option)
	if err != nil {
		return nil, err
	}
	copied, err := store.PutByContent(folder, store.PlansDir, edited)
	if err != nil {
		return nil, err
	}
	graph := plan.Keep(option, spec.Build.Earlier, in.Run)
	if err := freezeVerifiedTests(folder, spec, graph); err != nil {
		return nil, err
	}
	return &build.Approval{
		Run: in.Run, Digest: digest, Option: option.ID, Base: spec.Snapshot.Commit, At: in.At,
		Plan: copied, Graph: graph,
	}, nil
}
