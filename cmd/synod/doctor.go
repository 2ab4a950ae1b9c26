package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/setup"
	"github.com/synod/synod/internal/store"
)

func newDoctorCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "doctor",
		Short: "Check git, the providers, the sandbox and the server, and say how to mend each",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context()) },
	})
}

func (a *app) doctor(ctx context.Context) error {
	home, err := store.Locate()
	if err != nil {
		return err
	}
	var findings []setup.Finding
	if machine, err := a.machine(ctx); err != nil {
		findings = append(findings, setup.Fault("config", setup.Broken, err))
	} else {
		findings = setup.Examine(ctx, home, machine)
		findings = append(findings, setup.OutdatedInstalls(machine.Shell)...)
	}
	var rows [][]string
	for _, f := range findings {
		if rows = append(rows, []string{string(f.Health), f.Part, f.Detail}); f.Fix != "" {
			rows = append(rows, []string{"", "", "→ " + f.Fix})
		}
	}
	if a.json {
		err = printJSON(a, findings)
	} else {
		err = a.printTable(rows)
	}
	if err == nil && slices.ContainsFunc(findings, func(f setup.Finding) bool { return f.Health == setup.Broken }) {
		return exitFailed
	}
	return err
}
