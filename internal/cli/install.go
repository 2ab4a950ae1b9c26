package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/setup"
)

func (a *app) callerCommand(verb, short string, do func(context.Context, setup.Caller) error) *cobra.Command {
	return &cobra.Command{
		Use: verb + " " + strings.Join(setup.Callers, "|"), Short: short, ValidArgs: setup.Callers, Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			machine, errConfig := a.Machine(cmd.Context())
			installed, errProgram := machine.Installation(args[0])
			if err := cmp.Or(errConfig, errProgram); err != nil {
				return err
			}
			return do(cmd.Context(), setup.Caller{Name: args[0], Installation: installed})
		},
	}
}

func newInstallCommand(a *app) *cobra.Command {
	return a.callerCommand("install", "Give an agent synod's skill and MCP server", func(ctx context.Context, host setup.Caller) error {
		// The name on the PATH outlasts an upgrade that moves the file behind it.
		self, onPath := a.Shell.LookPath("synod")
		var err error
		if !onPath {
			self, err = os.Executable()
		}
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
		passed, err := host.Install(ctx, server)
		if err != nil {
			return err
		}
		if len(passed) > 0 {
			a.Say("%s will pass this shell's variables on to synod, keys included. Only their names are stored.", host.Name)
		}
		a.Say("Added the MCP server synod, and %s. `synod uninstall %s` takes both away.\nNext: start %[2]s, and ask it for a synod review", host.SkillFile(), host.Name)
		return nil
	})
}

func newUninstallCommand(a *app) *cobra.Command {
	return a.callerCommand("uninstall", "Take them away again", func(ctx context.Context, host setup.Caller) error {
		removed, err := host.Uninstall(ctx)
		switch {
		case err != nil:
		case removed:
			a.Say("Removed the MCP server and the skill from %s.", host.Name)
		default:
			a.Say("synod is not installed in %s.", host.Name)
		}
		return err
	})
}
