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

const maxHandEdits = 200

// CommitRequest turns work into the stage's one commit, in place of the site's.
type CommitRequest struct {
	Step
	Approval *build.Approval `json:"approval"`
	// Call is the one whose audited work is meant. With none it is what the user has left in the workshop.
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
}

// Commit makes the commit. Branch publishes it.
func (a *Activities) Commit(ctx context.Context, in CommitRequest) (Committed, error) {
	return withStep(ctx, a, in.Step, func(s *step) (result Committed, err error) {
		var work workspace.WriteReport
		var answer agent.Answer
		if in.Call == nil {
			work, err = s.checkout.Capture(ctx, s.setup.Include)
			result.HandEdits = work.Changed[:min(len(work.Changed), maxHandEdits)]
		} else if work, err = store.ReadJSON[workspace.WriteReport](s.folder.Call(*in.Call, store.AuditFile)); err == nil {
			answer, err = store.ReadOptional[agent.Answer](s.folder.Call(*in.Call, store.AnswerFile))
		}
		if err != nil || work.Tree == "" {
			return result, err
		}
		result.AllLeftOut = len(work.Changed) == 0 && len(work.LeftOut)+len(work.Untracked) > 0
		before, message, err := s.messages(ctx, in.Approval, answer.Message)
		whole, errWhole := s.source.Changed(ctx, s.Base, work.Tree)
		if err == nil && errWhole == nil && len(whole) == 0 && s.Stage == "" && s.Commit != s.Base {
			return Committed{Commit: s.Base}, nil // a supervised executor may take all its work back
		}
		if err := cmp.Or(err, errWhole); err != nil || len(whole) == 0 || len(work.Changed) == 0 && message == before {
			return result, err
		}
		result.Tree = work.Tree
		result.Commit, err = s.commit(ctx, work.Tree, message, s.Base)
		return result, err
	})
}

// messages returns the stage's commit message so far, and the one to use now.
func (s *step) messages(ctx context.Context, approval *build.Approval, proposed string) (before, now string, err error) {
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

// MergeRequest merges two commits.
type MergeRequest struct {
	Step
	Ours   string `json:"ours"`
	Theirs string `json:"theirs"`
	// Resolved means that the user has had the workshop with the conflict.
	Resolved bool `json:"mended,omitempty"`
}

// Merge needs the workshop only for a conflict, which it lays out there for the user.
func (a *Activities) Merge(ctx context.Context, in MergeRequest) (Committed, error) {
	return withStep(ctx, a, in.Step, func(s *step) (result Committed, err error) {
		tree, conflicts, err := s.source.MergeTrees(ctx, in.Ours, in.Theirs)
		switch {
		case err != nil || len(conflicts) == 0:
		case !in.Resolved:
			err = s.layOut(ctx, tree, in)
		default:
			var resolved workspace.WriteReport
			resolved, err = s.checkout.Capture(ctx, s.setup.Include)
			tree, conflicts = resolved.Tree, s.checkout.Conflicted(conflicts)
		}
		if err != nil || len(conflicts) > 0 {
			return Committed{Conflict: control.Obstacle{Detail: text.Clip(text.Capped(conflicts, 20), 2000), Dir: s.checkout.Work()}}, err
		}
		result.Commit, err = s.commit(ctx, tree, "Merge stages of "+s.spec.ResultBranch(), in.Ours, in.Theirs)
		return result, err
	})
}

func (s *step) layOut(ctx context.Context, tree string, in MergeRequest) error {
	draft, err := s.source.Draft(ctx, tree, in.Ours, in.Theirs)
	if err != nil {
		return err
	}
	contents := workspace.Contents{Commit: draft}
	if _, err := s.checkout.Restore(ctx, contents); err != nil {
		return err
	}
	return s.checkout.Seal(ctx, contents)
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
	spec, err := a.Home.Run(in.Run).Spec()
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
	folder := a.Home.Run(in.Run)
	_, err = withObjects(ctx, folder, spec, func() (struct{}, error) {
		return struct{}{}, workspace.OpenFor(folder, spec.Repository).SetBranch(ctx, name, in.Commit, own...)
	})
	return err
}
