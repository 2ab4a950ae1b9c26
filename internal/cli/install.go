package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/setup"
)

func (a *app) callerCommand(verb, short string, do func(context.Context, setup.Caller) error) *cobra.Command {
	return &cobra.Command{
		Use:       verb + " " + strings.Join(setup.Callers, "|"),
		Short:     short,
		ValidArgs: setup.Callers,
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			machine, err := a.Machine(cmd.Context())
			if err != nil {
				return err
			}
			installed, err := machine.Installation(args[0])
			if err != nil {
				return err
			}
			return do(cmd.Context(), setup.Caller{Name: args[0], Installation: installed})
		},
	}
}

func newInstallCommand(a *app) *cobra.Command {
	return a.callerCommand("install", "Add synod's skill and MCP server to an agent", a.install)
}

func newUninstallCommand(a *app) *cobra.Command {
	return a.callerCommand("uninstall", "Remove synod's skill and MCP server from an agent", a.uninstall)
}

func (a *app) install(ctx context.Context, caller setup.Caller) error {
	self, err := a.lastingExecutable()
	if err != nil {
		return err
	}
	machine, err := a.Machine(ctx)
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
		a.Say("%s will pass this shell's variables on to synod, keys included. Only their names are stored.", caller.Name)
	}
	a.Say("Added the MCP server synod, and %s. `synod uninstall %s` removes both.", caller.SkillFile(), caller.Name)
	a.Say("Next: start %s, and ask it for a synod review", caller.Name)
	return nil
}

// lastingExecutable prefers the name on the PATH, which outlasts an upgrade that moves the file behind it.
func (a *app) lastingExecutable() (string, error) {
	if self, onPath := a.Shell.LookPath("synod"); onPath {
		return self, nil
	}
	return os.Executable()
}

func (a *app) uninstall(ctx context.Context, caller setup.Caller) error {
	removed, err := caller.Uninstall(ctx)
	if err != nil {
		return err
	}
	if removed {
		a.Say("Removed the MCP server and the skill from %s.", caller.Name)
	} else {
		a.Say("synod is not installed in %s.", caller.Name)
	}
	return nil
}
