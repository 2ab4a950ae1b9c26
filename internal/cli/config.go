package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/text"
)

func newConfigCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show each setting's value, and where it comes from",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := a.LocateHome()
			if err != nil {
				return err
			}
			origins, err := config.Explain(home, config.Project{Root: a.Here(cmd.Context()).Root}, a.Shell)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(a, origins)
			}
			rows := [][]string{{"KEY", "VALUE", "FROM"}}
			for _, o := range origins {
				rows = append(rows, []string{o.Key, cmp.Or(text.Clip(o.Value, 60), "–"), o.Source})
			}
			defer a.Say("Your own settings go in %s, and a project's in %s.", home.ConfigFile, config.ProjectPath(config.File))
			return a.printTable(rows)
		},
	}
	cmd.AddCommand(newConfigSetCommand(a))
	return a.jsonFlag(cmd)
}
