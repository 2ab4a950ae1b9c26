package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"

	"github.com/spf13/pflag"

	"github.com/synod/synod/internal/console"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/store"
)

// Main runs one command line on the process's own streams, and returns its exit code.
func Main(daemon Daemon, args []string) int {
	streams := &console.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	a := newApp(streams, os.Environ())
	a.daemon = daemon
	return int(execute(a, args))
}

// Parse checks a command line as far as that is possible without running it.
func Parse(args []string) error {
	cmd, rest, err := newRootCommand(&app{Console: &console.Console{}}).Find(args)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

func execute(a *app, args []string) ExitCode {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	root := newRootCommand(a)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if code, isCode := errors.AsType[ExitCode](err); isCode || err == nil {
		return code
	}
	// This is cobra's own complaint, about a command, a flag or the number of arguments.
	if !a.parsed && fault.NextStep(err) == "" {
		err = fault.Usage("%w", err).Next("see `%s --help`", cmd.CommandPath())
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if store.Full(err) && fault.NextStep(err) == "" {
		err = fault.New("%w", err).Next("free some room, as with `synod gc`, and try again")
	}
	if fault.NextStep(err) == "" && ctx.Err() == nil {
		err = fault.Advise(err, "`synod doctor` checks the set-up, and `synod status` says how a run stands")
	}
	a.complain(err, a.json || !a.parsed && asksForJSON(args))
	if fault.IsUsage(err) {
		return ExitUsage
	}
	return ExitFailed
}

// asksForJSON is for a command line whose parsing has failed, perhaps before it came to the flag.
func asksForJSON(args []string) bool {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	asked := flags.Bool("json", false, "")
	_ = flags.Parse(args) // the command's own parser has the complaint
	return *asked
}

// failure is an error as --json prints it.
type failure struct {
	Message string `json:"message"`
	Next    string `json:"next"`
}

func failureOf(err error) *failure { return &failure{Message: err.Error(), Next: fault.NextStep(err)} }

func (a *app) complain(err error, asJSON bool) {
	a.Say("synod: %s", err)
	if next := fault.NextStep(err); next != "" {
		a.Say("Next: %s", next)
	}
	if asJSON {
		_ = printJSON(a, map[string]*failure{"error": failureOf(err)}) // there is nowhere left to report to
	}
}
