package activities

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// TriedMerge is the commit that a handoff sends, and how it stands to the base.
type TriedMerge struct {
	Base      string   `json:"base"`
	Commit    string   `json:"commit"`
	Verified  bool     `json:"verified,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`
}

// TryMerge tries the step's commit against the base, with no checkout.
func (a *Activities) TryMerge(ctx context.Context, in Step) (TriedMerge, error) {
	return withStep(ctx, a, in, func(s *step) (TriedMerge, error) {
		route := s.spec.Build.Route
		if len(route.Landed) > 0 {
			return s.moveOntoBase(ctx)
		}
		_, conflicts, err := s.source.MergeTrees(ctx, route.BaseCommit, s.Commit)
		if err != nil {
			return TriedMerge{}, err
		}
		result := TriedMerge{
			Base: s.Base, Commit: s.Commit,
			Verified: slices.Contains(route.Verified, s.Commit), Conflicts: firstPaths(conflicts),
		}
		return result, s.source.CheckPublishable(ctx, s.Commit, route.BaseCommit)
	})
}

// moveOntoBase makes the group's work one new commit on the base, into which the stages under it were squashed or
// rebased.
func (s *step) moveOntoBase(ctx context.Context) (TriedMerge, error) {
	route := s.spec.Build.Route
	landed, err := s.source.Join(ctx, route.Landed)
	if err != nil {
		return TriedMerge{}, err
	}
	tree, conflicts, err := s.source.Rebase(ctx, landed, s.Commit, route.BaseCommit)
	if len(conflicts) > 0 { // the work stays where it is, and a revision can merge the base into it
		return TriedMerge{Base: s.Base, Commit: s.Commit, Conflicts: firstPaths(conflicts)}, nil
	}
	if err != nil {
		return TriedMerge{}, err
	}
	message, err := s.source.Message(ctx, s.Commit)
	if err != nil {
		return TriedMerge{}, err
	}
	commit, err := s.commit(ctx, tree, message, route.BaseCommit)
	return TriedMerge{Base: route.BaseCommit, Commit: commit}, err
}

// Describe writes the pull request's title and body into a file that the user may edit.
func (a *Activities) Describe(ctx context.Context, t Target) error {
	folder := a.Home.Run(t.Run)
	spec, err := folder.Spec()
	if err != nil {
		return err
	}
	current, err := folder.Record()
	if err != nil || store.Exists(folder.Path(store.ProposalFile)) {
		return err
	}
	current.Handoff.Subjects, err = subjectsOf(ctx, workspace.OpenFor(folder, spec.Repository), spec, current)
	if err != nil {
		return err
	}
	if spec.Revision() == nil {
		return store.Write(folder.Path(store.ProposalFile), []byte(report.Proposal(current, spec.Build.Route.Template)))
	}
	addition, err := a.revisionText(ctx, current)
	if err != nil {
		return err
	}
	return store.Write(folder.Path(store.ProposalFile), []byte(addition))
}

// ownShell is the user's whole environment, as git and gh need it. No agent gets it.
func ownShell(folder store.Folder) (proc.Environment, error) {
	return store.ReadJSON[proc.Environment](folder.Path(store.OwnEnvFile))
}

// Push sends the approved commit to its branch on the remote.
func (a *Activities) Push(ctx context.Context, in BranchRequest) error {
	folder := a.Home.Run(in.Run)
	spec, err := folder.Spec()
	if err != nil {
		return err
	}
	shell, err := ownShell(folder)
	if err != nil {
		return err
	}
	route := spec.Build.Route
	if route.IsOntoBase() {
		return errors.New("synod never pushes to the base")
	}
	return workspace.OpenFor(folder, spec.Repository).Push(ctx, shell, route.Push.Name, route.Branch, in.Commit)
}

// Opened is a pull request's address, or else why there is none.
type Opened struct {
	URL  string `json:"url,omitempty"`
	Left string `json:"left,omitempty"`
}

// OpenPull opens the pull request, or finds the one that an earlier try has opened.
func (a *Activities) OpenPull(ctx context.Context, t Target) (Opened, error) {
	folder := a.Home.Run(t.Run)
	spec, err := folder.Spec()
	if err != nil {
		return Opened{}, err
	}
	shell, err := ownShell(folder)
	if err != nil {
		return Opened{}, err
	}
	data, err := os.ReadFile(folder.Path(store.ProposalFile))
	if err != nil {
		return Opened{}, err
	}
	route := spec.Build.Route
	site, elsewhere := forge.Open(ctx, route.Target.Repo, shell)
	if elsewhere != nil {
		return Opened{Left: elsewhere.Error()}, nil //nolint:nilerr // the user opens it by hand
	}
	decoded, isText := text.Decode(data)
	if !isText {
		return Opened{Left: "its file is not text"}, nil
	}
	content := folder.Secrets().Text(decoded.Text)
	title, body, _ := strings.Cut(strings.TrimSpace(content), "\n")
	pull, err := site.Propose(ctx, forge.Proposal{
		Title: title, Body: strings.TrimSpace(body), Base: route.Base, HeadRepo: route.Push.Repo, Branch: route.Branch,
	})
	return Opened{URL: pull.URL}, err
}
