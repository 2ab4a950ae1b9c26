package activities

import (
	"bytes"
	"context"
	"os"
	"time"

	"github.com/synod/synod/internal/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// Proposal names the draft that goes before the user.
type Proposal struct {
	Run   string  `json:"run"`
	Draft run.Ref `json:"draft"`
}

// Propose writes the file that the user may edit. What it held before, edits included, is kept among the drafts.
func (a *Activities) Propose(_ context.Context, in Proposal) error {
	folder := a.Home.Run(in.Run)
	draft, err := folder.Get(in.Draft)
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

// BindOrder names the option that the user has chosen, if any.
type BindOrder struct {
	Run    string    `json:"run"`
	Option string    `json:"option,omitempty"`
	At     time.Time `json:"at"`
}

// Bind reads the plan's file as the user has left it, and ties an approval to its digest.
func (a *Activities) Bind(_ context.Context, in BindOrder) (*run.Approval, error) {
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
	return &run.Approval{Run: in.Run, Digest: digest, Option: option.ID, Base: spec.Snapshot.Commit, At: in.At, Plan: copied, Graph: option.Graph()}, err
}
