package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/text"
)

func newModelsCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "models",
		Short: "List the models whose aliases, efforts and prices synod knows",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, cfg, err := a.Settings(config.Project{Root: a.Here(cmd.Context()).Root})
			if err != nil {
				return err
			}
			catalogue, err := cfg.Catalogue()
			if err != nil {
				return err
			}
			return a.printModels(catalogue)
		},
	})
}

func (a *app) printModels(catalogue config.Catalogue) error {
	type entry struct {
		Provider string `json:"provider"`
		Name     string `json:"model"`
		config.Model
	}
	var entries []entry
	rows := [][]string{{"SEAT", "ALIASES", "ROLES", "EFFORTS", "$/M: INPUT, CACHED, OUTPUT"}}
	for _, name := range slices.Sorted(maps.Keys(catalogue)) {
		model := catalogue[name]
		price := "unknown"
		if p := model.Price; p != nil {
			price = fmt.Sprintf("%g, %g, %g (%s)", p.Input, p.Cached, p.Output, p.Date)
		}
		efforts := "any"
		if n := len(model.Efforts); n > 0 {
			efforts = model.Efforts[0] + "…" + model.Efforts[n-1]
		}
		provider, id, _ := strings.Cut(name, ":")
		entries = append(entries, entry{provider, id, model})
		roles := cmp.Or(strings.Join(text.Strings(model.Roles), ","), "any")
		rows = append(rows, []string{name, strings.Join(model.Aliases, ","), roles, efforts, price})
	}
	if a.json {
		return printJSON(a, entries)
	}
	defer a.Say("Any other model is passed to its CLI as it is, with its price unknown. " +
		"Add your own under [models] in the config.")
	return a.printTable(rows)
}
