package cli

import (
	"context"
	"os"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/workspace"
)

// consultForge fills in what --issue and --pr stand for, and returns the issue's text.
func (a *app) consultForge(ctx context.Context, source workspace.Source, o *startOptions) (brief string, err error) {
	return a.ConsultForge(ctx, source, &o.request, client.ForgeItems{Pull: o.pr, Issue: o.issue})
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
