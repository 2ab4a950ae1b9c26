package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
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

// TryMerge tries the site's commit against the base, with no checkout. If stages under it were
// squashed or rebased into the base, it makes the group's work one new commit on the base.
func (a *Activities) TryMerge(ctx context.Context, in Step) (TriedMerge, error) {
	return withStep(ctx, a, in, func(s *step) (TriedMerge, error) {
		route, result := s.spec.Build.Route, TriedMerge{Base: s.Base, Commit: s.Commit}
		if len(route.Landed) > 0 {
			landed, err := s.source.Join(ctx, route.Landed)
			if err != nil {
				return result, err
			}
			tree, conflicts, err := s.source.Transplant(ctx, landed, s.Commit, route.BaseCommit)
			if len(conflicts) > 0 {
				err = fmt.Errorf("the stages cannot be moved onto %s: they conflict with it in %s", route.Base, text.Capped(conflicts, 10))
			}
			message, errMessage := s.source.Message(ctx, s.Commit)
			if err := cmp.Or(err, errMessage); err != nil {
				return result, err
			}
			result.Base = route.BaseCommit
			result.Commit, err = s.commit(ctx, tree, message, route.BaseCommit)
			return result, err
		}
		_, conflicts, err := s.source.MergeTrees(ctx, route.BaseCommit, s.Commit)
		result.Conflicts, result.Verified = conflicts[:min(len(conflicts), maxHandEdits)], slices.Contains(route.Verified, s.Commit)
		return result, cmp.Or(err, s.source.CheckPublishable(ctx, s.Commit, route.BaseCommit))
	})
}

// Describe writes the pull request's title and body into a file that the user may edit.
func (a *Activities) Describe(_ context.Context, t Target) error {
	folder := a.Home.Run(t.Run)
	spec, errSpec := folder.Spec()
	current, errRecord := folder.Record()
	if err := cmp.Or(errSpec, errRecord); err != nil || store.Exists(folder.Path(store.ProposalFile)) {
		return err
	}
	return store.Write(folder.Path(store.ProposalFile), []byte(report.Proposal(current, spec.Build.Route.Template)))
}

// ownShell is the caller's environment whole, as git and gh need it. No agent gets it.
func ownShell(folder store.Folder) (proc.Environment, error) {
	return store.ReadJSON[proc.Environment](folder.Path(store.OwnEnvFile))
}

// Push sends the approved commit to its branch on the remote.
func (a *Activities) Push(ctx context.Context, in BranchRequest) error {
	folder := a.Home.Run(in.Run)
	spec, errSpec := folder.Spec()
	shell, errShell := ownShell(folder)
	if err := cmp.Or(errSpec, errShell); err != nil {
		return err
	}
	route := spec.Build.Route
	if route.Branch == route.Base {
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
	spec, errSpec := folder.Spec()
	shell, errShell := ownShell(folder)
	data, errText := os.ReadFile(folder.Path(store.ProposalFile))
	if err := cmp.Or(errSpec, errShell, errText); err != nil {
		return Opened{}, err
	}
	route := spec.Build.Route
	github, elsewhere := forge.Open(ctx, route.Target.Repo, shell)
	if elsewhere != nil {
		return Opened{Left: elsewhere.Error()}, nil //nolint:nilerr // the user opens it by hand
	}
	decoded, isText := text.Decode(data)
	if !isText {
		return Opened{Left: "its file is not text"}, nil
	}
	content := folder.Secrets().Text(decoded.Text)
	title, body, _ := strings.Cut(strings.TrimSpace(content), "\n")
	url, err := github.Propose(ctx, forge.Proposal{
		Title: title, Body: strings.TrimSpace(body), Base: route.Base, Head: cmp.Or(route.Push.Repo.Owner, route.Target.Repo.Owner) + ":" + route.Branch,
	})
	return Opened{URL: url}, err
}

// Settled is a review's state as it will close.
type Settled struct {
	Run   string  `json:"run"`
	State run.Ref `json:"state"`
}

// StoreState stores the state for an activity that is too slow to be local.
func (a *Activities) StoreState(_ context.Context, s State) (run.Ref, error) {
	return store.PutByContent(a.Home.Run(s.Run), store.CallInputsDir, s.Progress)
}

// PostReview publishes a review on its pull request, and returns its address.
func (a *Activities) PostReview(ctx context.Context, in Settled) (string, error) {
	folder := a.Home.Run(in.Run)
	spec, errSpec := folder.Spec()
	shell, errShell := ownShell(folder)
	progress, errState := store.GetJSON[*state.Progress](folder, in.State)
	if err := cmp.Or(errSpec, errShell, errState); err != nil {
		return "", err
	}
	settled, errRecord := recorder.Preview(folder, progress)
	files, errDiff := workspace.OpenFor(folder, spec.Repository).FileDiffs(ctx, spec.Base(), spec.Snapshot.Commit)
	github, errForge := forge.Open(ctx, spec.Pull.Repo, shell)
	if err := cmp.Or(errRecord, errDiff, errForge); err != nil {
		return "", err
	}
	patches := map[string]string{}
	for _, file := range files {
		if !file.Converted { // the forge shows no lines of it to comment on
			patches[file.Path] = file.Patch
		}
	}
	review := report.PullReview(settled, spec.Policy.FailOn, patches)
	review.Memory = *lineage.Memory(settled, spec.Policy.FailOn)
	return github.Publish(ctx, spec.Pull.Number, review)
}
