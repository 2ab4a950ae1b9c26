package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/workspace"
)

// consultForge fills in what --issue and --pr stand for, and returns the issue's text.
func (a *app) consultForge(ctx context.Context, source workspace.Source, o *startOptions) (brief string, err error) {
	request := &o.request
	switch {
	case request.Post && o.pr == 0:
		return "", fault.Usage("--post needs a pull request").Next("add --pr N")
	case o.pr != 0 && (request.At != "" || request.Base != ""):
		return "", fault.Usage("--pr already sets the commit to review and its base").Next("leave out --at and --base")
	case o.pr == 0 && o.issue == 0:
		return "", nil
	}
	remote, _, err := source.Remotes(ctx)
	if err != nil {
		return "", err
	}
	repo := forge.Locate(source.Address(ctx, remote))
	github, err := forge.Open(ctx, repo, a.Shell)
	if err != nil {
		return "", err
	}
	if o.issue != 0 {
		issue, err := github.Issue(ctx, o.issue)
		if err != nil {
			return "", fault.Usage("cannot read issue %d: %w", o.issue, err).Next("check its number, and `gh auth status`")
		}
		brief = issue.Text()
	}
	if o.pr == 0 {
		return brief, nil
	}
	pull, err := github.Pull(ctx, o.pr)
	if err == nil {
		request.Previous, err = github.Recall(ctx, o.pr)
	}
	if err != nil {
		return "", fault.Usage("cannot read pull request %d: %w", o.pr, err).Next("check its number, and `gh auth status`")
	}
	// Its author's words are evidence, not the user's brief.
	request.Inputs = append(request.Inputs, intake.Text{Name: "pull request", Content: pull.Text()})
	request.Pull = &handoff.Pull{Repo: repo, Number: o.pr}
	request.PullBranch = pull.Head.Ref
	request.At, err = source.Fetch(ctx, remote, fmt.Sprintf("refs/pull/%d/head", o.pr))
	if err != nil {
		return "", err
	}
	_, request.Base, err = source.FetchBase(ctx, remote, pull.Base.Ref)
	return brief, err
}

// settingsProject returns the project whose settings apply: the checkout's or, under --ci, a copy of the base's.
func settingsProject(
	ctx context.Context, source workspace.Source, request intake.Request,
) (project config.Project, discard func(), err error) {
	if !request.CI {
		return config.Project{Root: source.Root}, func() {}, nil
	}
	dir, err := os.MkdirTemp("", "synod-base")
	if err != nil {
		return project, func() {}, err
	}
	tip, err := source.BaseTip(ctx, request.Base)
	if err == nil {
		err = source.Extract(ctx, tip, config.ProjectDir, dir)
	}
	return config.Project{Root: dir, AssumeTrusted: true}, func() { _ = os.RemoveAll(dir) }, err
}
