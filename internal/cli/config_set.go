package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
)

// setDocument is what `config set --json` prints. It leaves out the value, which may be a secret.
type setDocument struct {
	Key   string           `json:"key"`
	File  string           `json:"file"`
	Notes run.List[string] `json:"notes"`
}

func newConfigSetCommand(a *app) *cobra.Command {
	var inProject bool
	cmd := &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Write a setting to your own config, or to the project's",
		Long: "Write a setting to your own config, or to the project's, and leave the rest of the file as it is.\n" +
			"KEY is written as `synod config` shows it. A list is given with commas, or as a TOML array.",
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.setConfig(cmd.Context(), args[0], args[1], inProject)
		},
	}
	cmd.Flags().BoolVar(&inProject, "project", false, "write to this repository's .synod/config.toml")
	return a.jsonFlag(cmd)
}

func (a *app) setConfig(ctx context.Context, key, value string, inProject bool) error {
	home, err := a.LocateHome()
	if err != nil {
		return err
	}
	here, err := a.Discover(ctx)
	if err != nil && inProject {
		return err
	}
	editor := config.Editor{Home: home, Project: config.Project{Root: here.Root}, InProject: inProject, Shell: a.Shell}
	written, err := editor.Set(ctx, key, value)
	if err != nil {
		return err
	}
	a.Say("Set %s in %s.", written.Key, written.File)
	a.sayNotes(written.Notes)
	if a.json {
		return printJSON(a, setDocument{written.Key, written.File, written.Notes})
	}
	return nil
}
