package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/demo"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/store"
)

func newDemoCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "demo",
		Short: "See a whole review of a sample repository, with scripted agents and at no cost",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context()) },
	})
}

func (a *app) demo(ctx context.Context) error {
	home, err := store.Locate()
	if err != nil {
		return err
	}
	request, err := demo.Request(ctx, home, a.shell)
	if err != nil {
		return err
	}
	r, err := client.Start(ctx, request)
	if err != nil {
		return err
	}
	defer r.Close()
	a.Introduce(r.Spec)
	if err := a.own(ctx, r); !errors.Is(err, exitOK) {
		return err
	}
	a.Say("\nThe same report as a page: %s\nThe run in the Temporal Web UI: synod ui %s\n"+
		"The daemon exits after half an hour of rest, or at `synod server stop`.", report.File(r.Folder, report.HTML), r.ID)
	return nil
}
