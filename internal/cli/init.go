package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/setup"
)

func newInitCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Propose this project's checks and set-up from its files",
		Args:  cobra.NoArgs,
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "only print the proposal")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.init(cmd.Context(), *dryRun) }
	return a.jsonFlag(cmd)
}

func (a *app) init(ctx context.Context, dryRun bool) error {
	source, err := a.Discover(ctx)
	if err != nil {
		return err
	}
	machine, err := a.Machine(ctx)
	if err != nil {
		return err
	}
	project := config.Project{Root: source.Root}
	file := config.ProjectPath(config.File)
	proposal := setup.Propose(os.DirFS(source.Root))
	providers := machine.Installed()
	a.Say("Installed providers: %s.", cmp.Or(strings.Join(providers, ", "), "none; `synod doctor` says how to get one"))
	_, err = project.Read(config.File)
	next := "Nothing was written."
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		next = file + " exists, and stays as it is."
	case !dryRun:
		if err := project.Write(config.File, proposal.Config(providers)); err != nil {
			return err
		}
		next = "Wrote " + file + ".\n" +
			"Next: read it, run `synod trust` so that its commands may run, and `synod check` to see that they work"
	}
	defer a.Say("%s", next)
	if a.json {
		return printJSON(a, struct {
			Providers []string `json:"providers"`
			setup.Proposal
		}{providers, proposal})
	}
	a.Print("%s", proposal.Config(providers))
	return nil
}
