package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/console"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// app is what the commands are handed. It looks nothing up until asked, so --help needs no repository.
type app struct {
	*console.Console
	client.Client
	daemon Daemon

	// autoApprove approves where there is nobody to ask. Only the demo has one.
	autoApprove func(context.Context) error

	// wizard means that the flags were chosen in the wizard, whose preview leaves no file.
	wizard bool

	json      bool
	parsed    bool
	stdinRead bool
}

func (a *app) jsonFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print one JSON document")
	return cmd
}

// command runs synod's own command line, for the wizard.
func (a *app) command(ctx context.Context, args ...string) error {
	root := newRootCommand(a)
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

// runFunc is given the open run, and the arguments after RUN.
type runFunc func(ctx context.Context, r *client.Run, rest []string) error

// onRun makes the body of a command whose first argument is a RUN.
func (a *app) onRun(do runFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			args = []string{store.LastRun}
		}
		r, err := a.Open(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer r.Close()
		return do(cmd.Context(), r, args[1:])
	}
}

// sourceOf is the repository in which a run's commits are to be found.
func (a *app) sourceOf(ctx context.Context, r *client.Run) (workspace.Source, error) {
	here, _ := a.Source(ctx) // outside any, it is the run's own
	return r.Source(ctx, here)
}

func newApp(streams *console.Console, shell proc.Environment) *app {
	return &app{Console: streams, Client: client.Client{Shell: shell, Warn: streams.Say}}
}
