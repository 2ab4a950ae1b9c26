package activities

import (
	"context"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// KeepCommit puts an earlier run's commit under a stage.
const KeepCommit Activity[KeepRequest, Moved] = "keep-commit"

// KeepRequest names the commit that is to go onto the step's base.
type KeepRequest struct {
	Step
	Kept build.Kept `json:"kept"`
}

// Moved is a kept commit in its new place, or else says in a clause why it has none.
type Moved struct {
	Commit string `json:"commit,omitempty"`
	Lost   string `json:"lost,omitempty"`
}

// KeepCommit rebases the commit if its base has changed, and freezes the acceptance tests that it holds.
func (a *Activities) KeepCommit(ctx context.Context, in KeepRequest) (Moved, error) {
	return withStep(ctx, a, in.Step, func(s *step) (Moved, error) {
		moved, err := s.moveKept(ctx, in.Kept)
		if err != nil || moved.Commit == "" {
			return moved, err
		}
		return moved, freezeKeptTests(s.folder, s.spec, s.Stage)
	})
}

func (s *step) moveKept(ctx context.Context, kept build.Kept) (Moved, error) {
	if !s.source.Has(ctx, kept.Base, kept.Commit) {
		return Moved{Lost: "the repository no longer has it"}, nil
	}
	if kept.Base == s.Base && !s.resolvesMerge() {
		return Moved{Commit: kept.Commit}, s.source.Keep(ctx, s.folder, "commit."+s.Stage, kept.Commit, s.Base)
	}
	tree, conflicts, err := s.source.Rebase(ctx, kept.Base, kept.Commit, s.Base)
	switch {
	case err != nil:
		return Moved{}, err
	case len(conflicts) > 0:
		detail := text.Clip(text.Capped(conflicts, 10), maxMessage)
		return Moved{Lost: "it conflicts with the code under it in " + detail}, nil
	case s.source.SameTree(ctx, tree, s.Base):
		return Moved{Lost: "the code under it already has its changes"}, nil
	}
	message, err := s.source.Message(ctx, kept.Commit)
	if err != nil {
		return Moved{}, err
	}
	commit, err := s.commit(ctx, tree, message, s.Base)
	return Moved{Commit: commit}, err
}

// freezeKeptTests makes the acceptance tests of an earlier stage this run's own.
func freezeKeptTests(folder store.Folder, spec *frozen.Spec, stage string) error {
	earlier, _ := build.FindEarlier(spec.Build.Earlier, stage)
	if earlier.Record.Acceptance == nil || len(earlier.Record.Acceptance.Files) == 0 {
		return nil
	}
	suite := *earlier.Record.Acceptance
	suite.Check = build.AcceptanceCheck(stage)
	suite.Released = ""
	return store.WriteJSON(recorder.AcceptanceFile(folder, stage), suite)
}

// freezeVerifiedTests does so for the stages that a plan keeps as they are. It undoes it for the others, which a
// rejected draft may have kept.
func freezeVerifiedTests(folder store.Folder, spec *frozen.Spec, graph []build.Node) error {
	for _, earlier := range spec.Build.Earlier {
		if err := store.Remove(recorder.AcceptanceFile(folder, earlier.Stage.ID)); err != nil {
			return err
		}
	}
	for _, node := range graph {
		if node.State != build.StageVerified {
			continue
		}
		if err := freezeKeptTests(folder, spec, node.ID); err != nil {
			return err
		}
	}
	return nil
}
