package activities

import (
	"cmp"
	"context"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// maxListedPaths bounds a list of paths that goes into the history.
const maxListedPaths = 200

func firstPaths(paths []string) []string { return paths[:min(len(paths), maxListedPaths)] }

// CommitRequest turns work into the stage's one commit, which replaces the step's.
type CommitRequest struct {
	Step
	Approval *build.Approval `json:"approval"`
	// Call is the one whose checked work is meant. With none it is what the user has left in the build checkout.
	Call *run.CallKey `json:"call,omitempty"`
}

// Committed is the result of Commit and Merge. It has no commit if nothing changed, or if there is a conflict.
type Committed struct {
	Commit string `json:"commit,omitempty"`
	// Tree is empty if the work is back at its base.
	Tree      string           `json:"tree,omitempty"`
	HandEdits []string         `json:"handEdits,omitempty"`
	Conflict  control.Obstacle `json:"conflict,omitzero"`
	// AllLeftOut means that the work has changed only files which were left out or cannot be committed.
	AllLeftOut bool `json:"allLeftOut,omitempty"`
	// Restored are the frozen acceptance tests that the work had changed.
	Restored []string `json:"restored,omitempty"`
}

// Commit makes the commit. Branch publishes it.
func (a *Activities) Commit(ctx context.Context, in CommitRequest) (Committed, error) {
	return withStep(ctx, a, in.Step, func(s *step) (result Committed, err error) {
		work, proposed, err := s.workOf(ctx, in.Call)
		if err != nil {
			return result, err
		}
		if in.Call == nil {
			result.HandEdits = firstPaths(work.Changed)
		}
		if work.Tree == "" {
			return result, nil
		}
		result.AllLeftOut = len(work.Changed) == 0 && len(work.LeftOut)+len(work.Untracked)+len(work.Restored) > 0
		result.Restored = firstPaths(work.Restored)
		before, message, err := s.messages(ctx, in.Approval, proposed)
		if err != nil {
			return result, err
		}
		sinceBase, err := s.source.Changed(ctx, s.Base, work.Tree)
		if err != nil {
			return result, err
		}
		if len(sinceBase) == 0 && s.Stage == "" && s.Commit != s.Base {
			return Committed{Commit: s.Base}, nil // a supervised executor may take all its work back
		}
		unchanged := len(sinceBase) == 0 || len(work.Changed) == 0 && message == before
		// A conflict that has no markers may be settled by leaving its file as it is.
		if unchanged && !s.spec.Revision().IsDraft(s.Commit) {
			return result, nil
		}
		result.Tree = work.Tree
		result.Commit, err = s.commit(ctx, work.Tree, message, s.Base)
		return result, err
	})
}

// workOf returns a call's work and the commit message that it proposed. With no call it captures the user's edits.
func (s *step) workOf(ctx context.Context, key *run.CallKey) (work workspace.WriteReport, message string, err error) {
	if key == nil {
		work, err = s.checkout.Capture(ctx, s.setup.Include)
		return work, "", err
	}
	work, err = store.ReadJSON[workspace.WriteReport](s.folder.Call(*key, store.WriteReportFile))
	if err != nil {
		return work, "", err
	}
	answer, err := store.ReadOptional[agent.Answer](s.folder.Call(*key, store.AnswerFile))
	return work, answer.Message, err
}

// messages returns the stage's commit message so far, and the one to use now.
func (s *step) messages(
	ctx context.Context, approval *build.Approval, proposed string,
) (before, now string, err error) {
	if s.resolvesMerge() {
		message := s.spec.Revision().Sync.Message
		return message, message, nil
	}
	if s.Commit != s.Base {
		before, err = s.source.Message(ctx, s.Commit)
		return before, cmp.Or(proposed, before), err
	}
	if approval == nil {
		const subjectLength = 72
		return "", cmp.Or(proposed, text.Clip(text.Line(s.spec.Brief), subjectLength)), nil
	}
	option, err := s.folder.Option(approval)
	stage, _ := option.Stage(s.Stage)
	return "", cmp.Or(proposed, text.Line(cmp.Or(stage.Title, stage.ID))+"\n\n"+stage.Goal), err
}

func (s *step) commit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	if s.resolvesMerge() { // it takes the draft's place, so that no commit of the branch has conflict markers
		revision := s.spec.Revision()
		parents = []string{revision.Start, revision.Sync.Base}
	}
	commit, err := s.source.Commit(ctx, tree, s.folder.Secrets().Text(message), parents...)
	if err != nil {
		return "", err
	}
	name := s.Name
	if s.Seat != "" { // a stage's commit replaces the one before
		name = "commit." + s.Stage
	}
	return commit, s.source.Keep(ctx, s.folder, name, commit, parents...)
}

// BranchRequest names a commit for a stage's branch or, with no stage, for the result's.
type BranchRequest struct {
	Target
	Commit string `json:"commit"`
	// Replaces is the commit that the run last put on that branch.
	Replaces string `json:"replaces,omitempty"`
}

// Branch puts a commit on its branch in the user's repository, unless that would drop somebody else's commits.
func (a *Activities) Branch(ctx context.Context, in BranchRequest) error {
	folder := a.Home.Run(in.Run)
	spec, err := folder.Spec()
	if err != nil {
		return err
	}
	name := spec.ResultBranch()
	if in.Stage != "" {
		name = spec.StageBranch(in.Stage)
	}
	own := []string{in.Replaces}
	if spec.Build.Route != nil {
		own = append(own, spec.Build.Route.Superseded...)
	}
	_, err = retryIfObjectsLost(ctx, folder, spec, func() (struct{}, error) {
		return struct{}{}, workspace.OpenFor(folder, spec.Repository).SetBranch(ctx, name, in.Commit, own...)
	})
	return err
}
