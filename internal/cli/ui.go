package cli

import (
	"context"
	"net/url"
	"os/exec"
	"path"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

func newUICommand(a *app) *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:   "ui [RUN]",
		Short: "Open the Temporal Web UI",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.ui(cmd.Context(), args, printOnly) },
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "only print the address")
	return a.jsonFlag(cmd)
}

// uiDocument has the address, and the record of the run if one was named.
type uiDocument struct {
	*record.Record
	UI string `json:"ui"`
}

func (a *app) ui(ctx context.Context, args []string, printOnly bool) error {
	server, err := a.server(ctx)
	if err != nil {
		return err
	}
	page := path.Join("/namespaces", daemonctl.Namespace, "workflows")
	var document uiDocument
	if len(args) > 0 {
		r, err := a.Open(ctx, args[0])
		if err != nil {
			return err
		}
		server.Name = r.Spec.Server
		page = path.Join(page, r.ID)
		document.Record, _ = r.Record() // the Web UI is of most use for a run whose record cannot be read
	}
	if server.External() {
		return fault.Usage("an external cluster has its own Web UI").
			Next("open that; with synod's docker-compose.yml it is http://127.0.0.1:8233")
	}
	info, err := server.Ensure(ctx)
	if err != nil {
		return err
	}
	address, err := url.Parse(info.UIURL)
	if err != nil {
		return err
	}
	address.Path = page
	if a.json {
		document.UI = address.String()
		return printJSON(a, document)
	}
	a.Print("%s", address)
	if printOnly || !a.Interactive() {
		return nil
	}
	return a.browse(ctx, server.Path("open.html"), address)
}

// browse goes through a private file, since any local user could read the token off a command line.
func (a *app) browse(ctx context.Context, file string, address *url.URL) error {
	link := `<!doctype html><title>synod</title><meta http-equiv="refresh" content="0; url=` + address.String() + `">`
	if err := store.Write(file, []byte(link)); err != nil {
		return err
	}
	if startBrowser(ctx, file) != nil {
		a.Say("Open that address in a browser.")
	}
	return nil
}

func startBrowser(ctx context.Context, file string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	return exec.CommandContext(context.WithoutCancel(ctx), opener, file).Start()
}
