package cli

import (
	"context"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/workspace"
)

// start runs a task type and follows it. brief is the command's optional argument.
func (a *app) start(ctx context.Context, o *startOptions, taskType string, brief []string) error {
	source, err := a.Source(ctx)
	if err != nil {
		return err
	}
	return a.startIn(ctx, source, o, taskType, brief)
}

func (a *app) startIn(
	ctx context.Context, source workspace.Source, o *startOptions, taskType string, brief []string,
) error {
	if o.request.DryRun && o.pr != 0 {
		return fault.Usage("--pr fetches into the repository, which --dry-run leaves as it is").
			Next("check the pull request out, and use --base")
	}
	issue, err := a.consultForge(ctx, source, o)
	if err != nil {
		return err
	}
	project, discard, err := settingsProject(ctx, source, o.request)
	defer discard()
	if err != nil {
		return err
	}
	o.request.Project = project
	o.request.Type = taskType
	if len(brief) > 0 {
		o.request.Brief = brief[0]
	}
	request, err := a.Configure(source, o.request, commandLine(o.cmd, o.args))
	if err != nil {
		return err
	}
	if err := a.readFiles(ctx, o, &request); err != nil {
		return err
	}
	request.Brief += "\n\n" + issue
	// The command line is taken again, since reading a trace adds a flag to it.
	request, err = a.Complete(request, commandLine(o.cmd, o.args))
	if err != nil {
		return err
	}
	if request.DryRun {
		return a.preview(ctx, request)
	}
	return a.launch(ctx, o, request)
}

// launch starts the run, and follows it unless it is to be detached.
func (a *app) launch(ctx context.Context, o *startOptions, request intake.Request) error {
	if _, err := a.tmux(); err != nil && o.panes {
		return err
	}
	r, err := a.Start(ctx, request)
	if err != nil {
		return err
	}
	defer r.Close()
	a.Introduce(r.Spec)
	if o.panes {
		if err := a.openPanes(ctx, r); err != nil {
			a.Say("%s", err)
		}
	}
	if r.PoolHasNoWorker(ctx) {
		a.Say("No worker of the pool %s is running now.", r.Spec.Pool.Name)
	}
	if !o.detach {
		return a.followOwn(ctx, r)
	}
	if !a.json {
		a.Print("%s", r.ID)
	}
	return a.acknowledge(r, "It runs in the background.")
}
