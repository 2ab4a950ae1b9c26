package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/config"
)

func newTrustCommand(a *app) *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let this repository's config name programs and servers",
		Long: "Let this repository's .synod/config.toml name programs and servers.\n" +
			"Its commit hooks, and the programs that its git config names, then run too.\n" +
			"The trust is for those settings as they are now: a branch that changes them is untrusted again.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.trust(cmd.Context(), revoke) },
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "stop trusting the repository")
	return cmd
}

func (a *app) trust(ctx context.Context, revoke bool) error {
	source, err := a.Source(ctx)
	if err != nil {
		return err
	}
	home, err := a.LocateHome()
	if err != nil {
		return err
	}
	project := config.Project{Root: source.Root}
	if revoke {
		defer a.Say("%s is not trusted.", source.Root)
		return config.Distrust(home, project)
	}
	granted, err := config.Trust(home, project)
	switch {
	case err != nil:
		return err
	case granted.String() == "":
		a.Say("Trusted. %s names no program or server; the repository's commit hooks will run.",
			config.ProjectPath(config.File))
	default:
		a.Say("Trusted in %s:", source.Root)
		a.Print("%s", granted)
	}
	return nil
}
