// Package cli has synod's commands: a file for each, with its flags and what it prints.
package cli

import (
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/run"
)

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
	groupFlagsInHelp(root)
	group := func(title string, constructors ...func(*app) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, construct := range constructors {
			cmd := construct(a)
			cmd.GroupID = title
			if name, startsOne := commandTypes[cmd.Name()]; startsOne {
				hideIdleFlags(cmd, run.TypeOf(name))
			}
			root.AddCommand(cmd)
		}
	}
	group("Every day",
		newReviewCommand, newShowCommand, newAskCommand, newFixCommand, newApplyCommand, newDismissCommand, newListCommand)
	group("Start other runs",
		newDebugCommand, newShipCommand, newSuperviseCommand, newRunCommand, newCheckCommand, newDemoCommand)
	group("Follow a run", newWatchCommand, newStatusCommand, newReportCommand, newLogsCommand, newUICommand)
	group("Steer it",
		newAnswerCommand, newApproveCommand, newRejectCommand, newReverifyCommand, newWaiveCommand,
		newMessageCommand, newAmendCommand, newOpenCommand, newPauseCommand, newResumeCommand, newCancelCommand)
	group("Take its result", newDiffCommand, newHandoffCommand, newReviseCommand, newFollowCommand, newReconcileCommand)
	group("Look back", newCostCommand, newTaskCommand, newConversationsCommand, newEvalCommand)
	group("Inside an agent", newInstallCommand, newUninstallCommand, newMCPCommand, newRequestCommand, newSubmitCommand)
	group("Set up",
		newInitCommand, newDoctorCommand, newConfigCommand, newTrustCommand, newModelsCommand,
		newGCCommand, newServerCommand, newWorkerCommand, newVersionCommand)
	a.addGitHook(root)
	a.addExamplesAndCompletion(root)
	root.AddCommand(hiddenCommands(a)...)
	root.AddCommand(autoReviewCommands(a)...)
	root.AddCommand(followStepCommand(a))
	return root
}

// parentCommand only has subcommands, and refuses a word that is none of them.
func parentCommand(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(children...)
	return cmd
}
