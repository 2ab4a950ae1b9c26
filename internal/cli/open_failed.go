package cli

import (
	"cmp"
	"context"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/proc"
)

// openFailed gives the user a failed stage's checkout. The executor's conversation belongs to another folder, so they
// get a shell.
func (a *app) openFailed(ctx context.Context, r *client.Run, stage *client.FailedStage, o openOptions) error {
	a.Say("Stage %s has failed, and this is a worktree with its last work. The set-up has not run in it. "+
		"Edit the files there, with or without a commit, and then go on from your own checkout.", stage.Stage)
	defer a.Say("Next: %s", stage.Next)
	if a.json {
		current, err := r.Record()
		if err != nil {
			return err
		}
		return printJSON(a, openDocument{Record: current, Checkout: stage.Dir, Next: stage.Next})
	}
	a.Print("%s", stage.Dir)
	if o.print || !o.shell && !a.Interactive() {
		return nil
	}
	env := proc.ForAgents(a.Shell, r.Spec.Repository.Root).With("PWD=" + stage.Dir)
	return a.attach(ctx, []string{cmp.Or(a.Shell.Get("SHELL"), "/bin/sh")}, stage.Dir, env)
}
