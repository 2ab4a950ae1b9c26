package cli

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/console"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// app is what the commands are handed. It looks nothing up until asked, so --help needs no repository.
type app struct {
	*console.Console
	shell  proc.Environment
	daemon Daemon

	// autoApprove approves where there is nobody to ask. Only the demo has one.
	autoApprove func(context.Context) error

	// wizard means that the flags were chosen in the wizard, whose preview leaves no file.
	wizard bool

	json      bool
	parsed    bool
	stdinRead bool
}

func (a *app) jsonFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print one JSON document")
	return cmd
}

// source is the repository of the working directory. Unless it is trusted, the programs in its git config do not run.
func (a *app) source(ctx context.Context) (workspace.Source, error) {
	source, err := discover(ctx)
	if home, errHome := store.Locate(); err == nil && (errHome != nil || !config.Trusted(home, config.Project{Root: source.Root})) {
		source = source.Distrusted(ctx)
	}
	return source, err
}

func discover(ctx context.Context) (workspace.Source, error) {
	dir, err := os.Getwd()
	if err != nil {
		return workspace.Source{}, fault.Usage("the working directory is gone: %w", err).Next("change to the project's folder")
	}
	return workspace.Discover(ctx, dir)
}

// here only names the repository of the working directory. It is the zero value outside any.
func (a *app) here(ctx context.Context) run.Repository {
	source, _ := discover(ctx)
	return source.Repository
}

func (a *app) settings(project config.Project) (store.Home, config.Config, error) {
	home, err := store.Locate()
	if err != nil {
		return home, config.Config{}, err
	}
	cfg, err := config.Load(home, project, a.shell)
	return home, cfg, err
}

// machine finds the providers as a run that starts here would.
func (a *app) machine(ctx context.Context) (intake.Machine, error) {
	project := config.Project{Root: a.here(ctx).Root}
	home, cfg, err := a.settings(project)
	return intake.Machine{
		Config: cfg, ConfigFile: home.ConfigFile, Shell: proc.ForAgents(a.shell, project.Root), Root: project.Root, Trusted: config.Trusted(home, project),
	}, err
}

// command runs synod's own command line on other streams, as the MCP server and the wizard do.
func (a *app) command(ctx context.Context, args ...string) error {
	root := newRootCommand(a)
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

// open resolves a RUN. The caller closes it.
func (a *app) open(ctx context.Context, name string) (*client.Run, error) {
	home, err := store.Locate()
	if err != nil {
		return nil, err
	}
	var folder store.Folder
	if name == store.LastRun {
		folder, err = home.Last(a.here(ctx))
	} else {
		folder, err = home.Find(name)
	}
	if err != nil {
		return nil, err
	}
	a.wake(ctx, home)
	return client.Open(ctx, home, folder, a.shell)
}

// onRun makes the body of a command whose first argument is a RUN.
func (a *app) onRun(do func(ctx context.Context, r *client.Run, rest []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			args = []string{store.LastRun}
		}
		r, err := a.open(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer r.Close()
		return do(cmd.Context(), r, args[1:])
	}
}

func printJSON[T any](a *app, value T) error {
	data, err := store.Encode(value)
	if err == nil {
		_, err = a.Out.Write(data)
	}
	return err
}

func (a *app) printReport(r *record.Record, format report.Format) error {
	data, err := report.Render(r, format)
	if format == report.Markdown && a.OutputIsTerminal() {
		data = []byte(report.Unescaped(string(data)))
	}
	if err == nil {
		_, err = a.Out.Write(data)
	}
	return err
}

func (a *app) printTable(rows [][]string) error {
	out := bufio.NewWriter(a.Out)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			end := "\t"
			if i == len(row)-1 {
				end = "\n"
			}
			_, _ = io.WriteString(table, text.Line(cell)+end) // Flush reports a failure
		}
	}
	return cmp.Or(table.Flush(), out.Flush())
}

// acknowledge ends a command that has steered a run.
func (a *app) acknowledge(r *client.Run, what string) error {
	current, err := r.Record()
	if err != nil {
		return err
	}
	a.Say("%s\nNext: %s", what, current.Next())
	if a.json {
		return a.printReport(current, report.JSON)
	}
	return nil
}

// wake starts the daemons of the open runs, if a crash or a reboot has taken them. Any command that looks at runs does.
func (a *app) wake(ctx context.Context, home store.Home) {
	if err := daemonctl.Wake(ctx, home, ""); err != nil {
		a.Say("Open runs stand still: %s", err)
	}
}

// sourceOf is the repository in which a run's commits are to be found.
func (a *app) sourceOf(ctx context.Context, r *client.Run) (workspace.Source, error) {
	here, _ := a.source(ctx) // outside any, it is the run's own
	return r.Source(ctx, here)
}
