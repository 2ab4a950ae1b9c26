package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/setup"
)

// callerFunc is given the agent's name, and whether --hooks was set.
type callerFunc func(ctx context.Context, name string, hooks bool) error

func callerCommand(verb, short, hooksHelp string, do callerFunc) *cobra.Command {
	var hooks bool
	cmd := &cobra.Command{
		Use:       verb + " " + strings.Join(setup.Callers, "|"),
		Short:     short,
		ValidArgs: setup.Callers,
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE:      func(cmd *cobra.Command, args []string) error { return do(cmd.Context(), args[0], hooks) },
	}
	cmd.Flags().BoolVar(&hooks, "hooks", false, hooksHelp)
	return cmd
}

func newInstallCommand(a *app) *cobra.Command {
	return callerCommand("install", "Add synod to an agent, or with `git` have each commit reviewed",
		"also add a stop hook, which holds the agent to the checks and hands it confirmed findings", a.install)
}

func newUninstallCommand(a *app) *cobra.Command {
	return callerCommand("uninstall", "Remove synod from an agent, or with `git` from this repository's hooks",
		"remove only the stop hook", a.uninstall)
}

func (a *app) install(ctx context.Context, name string, hooks bool) error {
	machine, err := a.Machine(ctx)
	if err != nil {
		return err
	}
	installed, err := machine.Installation(name)
	if err != nil {
		return err
	}
	caller := setup.Caller{Name: name, Installation: installed}
	hooks = hooks || caller.HasHook() // it must not go on running a synod that has moved
	if hooks {
		if err := caller.CheckHookFile(); err != nil {
			return err
		}
	}
	self, err := a.lastingExecutable()
	if err != nil {
		return err
	}
	server, err := setup.NewServer(self, a.Shell, machine.Config)
	if err != nil {
		return err
	}
	passed, err := caller.Install(ctx, server)
	if err != nil {
		return err
	}
	if len(passed) > 0 {
		a.Say("%s will pass this shell's variables on to synod, keys included. Only their names are stored.", name)
	}
	a.Say("Added the MCP server synod, and %s. `synod uninstall %s` removes both.", caller.SkillFile(), name)
	if hooks {
		return a.installStopHook(caller, server)
	}
	a.Say("Next: start %s, and ask it for a synod review", name)
	return nil
}

func (a *app) installStopHook(caller setup.Caller, server setup.Server) error {
	if err := caller.InstallHook(server); err != nil {
		return err
	}
	a.Say("Added the stop hook to %s. `synod uninstall %s --hooks` removes only that.", caller.HookFile(), caller.Name)
	a.Say("After a turn that changes files, it runs the checks of a trusted repository. It calls no model.")
	if caller.Name == provider.Codex {
		a.Say("Next: start codex, and trust synod's two entries under /hooks. Until then codex skips them")
	} else {
		a.Say("Next: see that `synod check` passes in your project, and start %s there", caller.Name)
	}
	return nil
}

// lastingExecutable prefers the name on the PATH, which outlasts an upgrade that moves the file behind it.
func (a *app) lastingExecutable() (string, error) {
	if self, onPath := a.Shell.LookPath("synod"); onPath {
		return self, nil
	}
	return os.Executable()
}

func (a *app) uninstall(ctx context.Context, name string, onlyHook bool) error {
	caller, errCaller := a.installedCaller(ctx, name)
	hadHook, err := caller.UninstallHook()
	switch {
	case err != nil:
		return err
	case hadHook:
		a.Say("Removed the stop hook from %s.", caller.HookFile())
	case onlyHook:
		a.Say("The stop hook is not installed in %s.", name)
	}
	if onlyHook {
		return nil
	}
	if errCaller != nil {
		return errCaller
	}
	removed, err := caller.Uninstall(ctx)
	switch {
	case err != nil:
		return err
	case removed:
		a.Say("Removed the MCP server and the skill from %s.", name)
	case !hadHook:
		a.Say("synod is not installed in %s.", name)
	}
	return nil
}

// installedCaller returns a caller that can find its files even with an error. The hook must be removable when
// synod's config is broken or the agent's CLI is gone.
func (a *app) installedCaller(ctx context.Context, name string) (setup.Caller, error) {
	caller := setup.Caller{Name: name, Installation: provider.Installation{Shell: a.Shell}}
	machine, err := a.Machine(ctx)
	if err != nil {
		return caller, err
	}
	installed, err := machine.Installation(name)
	if err != nil {
		return caller, err
	}
	caller.Installation = installed
	return caller, nil
}
