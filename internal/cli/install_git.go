package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/githook"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/notify"
	"github.com/synod/synod/internal/text"
)

// addGitHook gives the commands that have to do with the post-commit hook their part of it.
func (a *app) addGitHook(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "install":
			cmd.AddCommand(newInstallGitCommand(a))
		case "uninstall":
			cmd.AddCommand(newUninstallGitCommand(a))
		case "status", "list":
			cmd.PreRun = a.beforeShowingRuns
		}
	}
}

func newInstallGitCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "git",
		Short: "Add a post-commit hook that has this repository's commits reviewed in the background",
		Args:  cobra.NoArgs,
	}
	addFlagsFor(cmd, new(config.AutoReview).Settings())
	shared := cmd.Flags().Bool("shared", false,
		"change the folder of hooks even if it is in the working tree, or other repositories use it")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.installGit(cmd.Context(), commandLine(cmd, nil), *shared)
	}
	return cmd
}

func newUninstallGitCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "git",
		Short: "Put this repository's hooks back as they were, and drop the reviews that wait",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.uninstallGit(cmd.Context()) },
	}
}

func (a *app) installGit(ctx context.Context, line client.CommandLine, shared bool) error {
	source, err := a.Source(ctx)
	if err != nil {
		return err
	}
	given, err := a.Configure(source, intake.Request{}, line) // a wrong value must change nothing
	if err != nil {
		return err
	}
	self, err := a.lastingExecutable()
	if err != nil {
		return err
	}
	options := githook.Options{
		Target: githook.Target{Executable: self, Home: given.Home, Shell: a.Shell},
		Flags:  map[string]string{},
		Shared: shared,
	}
	for _, flag := range line.Flags {
		if !flag.Switch {
			options.Flags[flag.Name] = flag.Value
		}
	}
	location, added, err := githook.Install(ctx, source.Repository, options)
	if err != nil {
		return err
	}
	a.describeHook(location, added)
	settings, err := a.AutoSettings(source)
	if err != nil {
		return err
	}
	a.describeAutoReviews(ctx, settings.Config)
	return a.RetryAutoReviews(ctx, settings)
}

func (a *app) describeHook(location githook.Location, added *githook.Hook) {
	switch {
	case added == nil:
		a.Say("%s calls synod already.", location.Path)
		return
	case added.Kept != "":
		a.Say("Added %s. It also runs the hook that was there, which is now %s.", added.Path, added.Kept)
	case added.Edited:
		a.Say("Added two lines to %s.", added.Path)
	default:
		a.Say("Added %s.", added.Path)
	}
	if location.Sharing != githook.Private {
		a.Say("That folder is %s. The hook does nothing in a clone where nobody has run `synod install git`.",
			location.Sharing)
	}
}

func (a *app) describeAutoReviews(ctx context.Context, cfg config.Config) {
	limit := client.DailyLimit(cfg)
	a.Say("A branch is reviewed once it has had no commit for %s, until a day has had %s or has cost $%.2f.",
		cfg.AutoReview.QuietPeriod, text.Count(limit.Reviews, "review"), limit.USD)
	if client.AutoNotify(cfg) == notify.Desktop {
		a.Say("You get a desktop notification for each. The setting `notify` changes that.")
	}
	machine, err := a.Machine(ctx)
	if err == nil && len(machine.Installed()) == 0 {
		a.Say("No agent is installed, so no review can start yet. `synod doctor` says how to get one.")
	}
	a.Say("Next: commit, then see `synod status`; `synod uninstall git` undoes this")
}

func (a *app) uninstallGit(ctx context.Context) error {
	source, err := a.Discover(ctx)
	if err != nil {
		return err
	}
	home, err := a.LocateHome()
	if err != nil {
		return err
	}
	installed := githook.Installed(source.Repository)
	notes, errHook := githook.Uninstall(ctx, source.Repository, home)
	dropped, err := a.StopAutoReviews(ctx, home, source.Repository)
	for _, note := range notes {
		a.Say("%s", note)
	}
	for _, branch := range dropped {
		a.Say("Dropped the review of %s, which was waiting.", branch)
	}
	if err := errors.Join(errHook, err); err != nil {
		return err
	}
	if installed {
		a.Say("Removed synod's hook. Commits are no longer reviewed.")
	} else {
		a.Say("synod's hook is not installed in this repository.")
	}
	return nil
}
