package cli

import (
	"cmp"
	"context"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

type openOptions struct {
	stage        string
	shell, print bool
}

func newOpenCommand(a *app) *cobra.Command {
	var o openOptions
	cmd := &cobra.Command{
		Use:   "open RUN",
		Short: "Pause a stage or a supervised run and work in its checkout, with the executor's CLI or a shell",
		Long: "Pause a stage or a supervised run and work in its checkout, or fix a merge conflict there.\n" +
			"`synod resume` takes in your edits and checks them.\n" +
			"For a stage that has failed, it makes a worktree of its last work, and names the command that goes on.",
		Args: cobra.ExactArgs(1),
		RunE: a.onRun(func(ctx context.Context, r *client.Run, _ []string) error { return a.openStage(ctx, r, o) }),
	}
	cmd.Flags().StringVar(&o.stage, "stage", "", "the stage's `ID`, if several could be meant")
	cmd.Flags().BoolVar(&o.shell, "shell", false, "open a shell instead of the executor's conversation")
	cmd.Flags().BoolVar(&o.print, "print", false, "only print the checkout's path, as it does without a terminal")
	return a.jsonFlag(cmd)
}

// openDocument is the run's record with one more key.
type openDocument struct {
	*record.Record
	Checkout string `json:"checkout"`
	// Next is the command that takes in the edits.
	Next string `json:"next,omitempty"`
}

func (a *app) openStage(ctx context.Context, r *client.Run, o openOptions) error {
	failed, err := a.OpenFailed(ctx, r, o.stage)
	if err != nil {
		return err
	}
	if failed != nil {
		return a.openFailed(ctx, r, failed, o)
	}
	place, err := r.TakeCheckout(ctx, o.stage, a.announceHold)
	if err != nil {
		return err
	}
	current, err := r.Record()
	if err != nil {
		return err
	}
	next := "synod resume " + r.ID
	if current.Supervision != nil && current.State.Closed() {
		next = current.ResumeCommand()
	}
	defer func() { a.Say("Next: %s", next) }()
	if a.json {
		return printJSON(a, openDocument{Record: current, Checkout: place.Dir, Next: next})
	}
	a.Print("%s", place.Dir)
	if o.print || !o.shell && !a.Interactive() {
		return nil
	}
	argv, converses := r.Conversation(place.Stage)
	env := proc.ForAgents(a.Shell, r.Spec.Repository.Root).With("PWD=" + place.Dir)
	if converses && !o.shell && place.For == run.ForEdits {
		env = env.Without(r.Spec.Providers[r.Spec.Seats.In(run.Executor)[0].Provider].Unset...)
	} else {
		argv = []string{cmp.Or(a.Shell.Get("SHELL"), "/bin/sh")}
	}
	err = a.attach(ctx, argv, place.Dir, env)
	if now, errRead := r.Record(); errRead == nil && now.State.Closed() && !current.State.Closed() {
		a.Say("The run has ended meanwhile. What you saved after that is only in %s, which is kept for a week.", place.Dir)
		next = now.Next()
	}
	return err
}

func (a *app) announceHold(stage string) {
	if stage == "" {
		a.Say("The run pauses after its current step.")
		return
	}
	a.Say("Stage %s pauses after its current step.", stage)
}

// attach hands the terminal to a program.
func (a *app) attach(ctx context.Context, argv []string, dir string, env proc.Environment) error {
	// An interrupt is now the program's to deal with, and how it exits says nothing about the edits.
	program := exec.CommandContext(context.WithoutCancel(ctx), argv[0], argv[1:]...)
	program.Dir = dir
	program.Env = env
	program.Stdin, program.Stdout, program.Stderr = a.In, a.Out, a.Err
	if err := program.Start(); err != nil {
		return err
	}
	_ = program.Wait()
	return nil
}
