// Package cli has synod's commands: a file for each, with its flags and what it prints.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/synod/synod/internal/console"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/store"
)

// Main runs one command line on the process's own streams, and returns its exit code.
func Main(daemon Daemon, args []string) int {
	streams := &console.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	a := newApp(streams, os.Environ())
	a.daemon = daemon
	return int(execute(a, args))
}

// Parse checks a command line as far as that is possible without running it.
func Parse(args []string) error {
	cmd, rest, err := newRootCommand(&app{Console: &console.Console{}}).Find(args)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

func execute(a *app, args []string) ExitCode {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	root := newRootCommand(a)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if code, isCode := errors.AsType[ExitCode](err); isCode || err == nil {
		return code
	}
	if !a.parsed { // cobra's own complaint, about a command, a flag or the number of arguments
		err = fault.Usage("%w", err).Next("see `%s --help`", cmd.CommandPath())
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if store.Full(err) && fault.NextStep(err) == "" {
		err = fault.New("%w", err).Next("free some room, as with `synod gc`, and try again")
	}
	if fault.NextStep(err) == "" && ctx.Err() == nil {
		err = fault.Advise(err, "`synod doctor` checks the set-up, and `synod status` says how a run stands")
	}
	a.complain(err, a.json || !a.parsed && asksForJSON(args))
	if fault.IsUsage(err) {
		return ExitUsage
	}
	return ExitFailed
}

// asksForJSON is for a command line whose parsing has failed, perhaps before it came to the flag.
func asksForJSON(args []string) bool {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	asked := flags.Bool("json", false, "")
	_ = flags.Parse(args) // the command's own parser has the complaint
	return *asked
}

func (a *app) complain(err error, asJSON bool) {
	type failure struct {
		Message string `json:"message"`
		Next    string `json:"next"`
	}
	a.Say("synod: %s", err)
	next := fault.NextStep(err)
	if next != "" {
		a.Say("Next: %s", next)
	}
	if asJSON {
		data, _ := store.Encode(struct {
			Error failure `json:"error"`
		}{failure{err.Error(), next}})
		_, _ = a.Out.Write(data)
	}
}

func newRootCommand(a *app) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "synod",
		Short: "Have coding agents from several vendors work on one task and check each other",
		Long: "synod has coding agents from several vendors work on one task and check each other.\n" +
			"With no command, on a terminal, it asks what you want. RUN is a run's id, the start of one, or `last`.",
		Version:          daemonctl.Version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.parsed = true },
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.Interactive() && a.OutputIsTerminal() {
				return a.runWizard(cmd.Context())
			}
			return cmd.Help()
		},
	}
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	group := func(title string, constructors ...func(*app) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, construct := range constructors {
			cmd := construct(a)
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Start a run", newReviewCommand, newDebugCommand, newShipCommand, newSuperviseCommand, newFixCommand, newRunCommand, newCheckCommand, newDemoCommand)
	group("Follow it", newWatchCommand, newStatusCommand, newReportCommand, newListCommand, newLogsCommand, newUICommand)
	group("Steer it", newAnswerCommand, newApproveCommand, newRejectCommand, newReverifyCommand, newDismissCommand, newWaiveCommand,
		newMessageCommand, newAmendCommand, newOpenCommand, newPauseCommand, newResumeCommand, newCancelCommand)
	group("Take its result", newDiffCommand, newApplyCommand, newHandoffCommand, newReconcileCommand)
	group("Look back", newCostCommand, newTaskCommand, newConversationsCommand, newEvalCommand)
	group("Inside an agent", newInstallCommand, newUninstallCommand, newMCPCommand, newRequestCommand, newSubmitCommand)
	group("Set up", newInitCommand, newDoctorCommand, newConfigCommand, newTrustCommand, newModelsCommand, newGCCommand, newServerCommand, newWorkerCommand, newVersionCommand)
	a.assist(root)
	root.AddCommand(hiddenCommands(a)...)
	return root
}
