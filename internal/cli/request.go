package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
)

func newRequestCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "request RUN",
		Short: "Fetch what a run with --host asks of the calling agent",
		Args:  cobra.ExactArgs(1),
		RunE: a.onRun(func(ctx context.Context, r *client.Run, _ []string) error {
			request, err := r.Request(ctx)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(a, request)
			}
			a.Print("%s\nThe working directory that is meant above is %s", request.Prompt, request.Checkout)
			a.Say("Next: synod submit %s %s --file ANSWER", r.ID, request.ID)
			return nil
		}),
	})
}

func newSubmitCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "submit RUN REQUEST",
		Short: "Submit the calling agent's answer to a request",
		Long: "Submit the calling agent's answer to a request.\n" +
			"An answer that does not fit the request's schema is refused with the reason, and can be sent again.",
		Args: cobra.ExactArgs(2),
	}
	file := cmd.Flags().String("file", stdinName, "read the answer from `FILE`")
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, id []string) error {
		answer, err := a.readText(ctx, *file, config.FileLimit)
		if err != nil {
			return err
		}
		if err := r.Submit(ctx, id[0], answer); err != nil {
			return err
		}
		return a.acknowledge(r, "Taken.")
	})
	return a.jsonFlag(cmd)
}
