package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/agent/tools"
	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/console"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

const maxStderrShown = 16 << 10

type logOptions struct {
	seat        string
	raw, follow bool
}

func newLogsCommand(a *app) *cobra.Command {
	var o logOptions
	cmd := &cobra.Command{
		Use:   "logs [RUN]",
		Short: "Show what the agents did and said",
		Args:  cobra.MaximumNArgs(1),
		RunE:  a.onRun(func(ctx context.Context, r *client.Run, _ []string) error { return a.logs(ctx, r, o) }),
	}
	cmd.Flags().StringVar(&o.seat, "seat", "", "only the calls of `SEAT`")
	cmd.Flags().BoolVar(&o.raw, "raw", false, "show the providers' own event streams")
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "go on until the run ends or needs you")
	return a.jsonFlag(cmd)
}

// logsDocument is the run's record with one more key.
type logsDocument struct {
	*record.Record
	Logs run.List[report.LogLine] `json:"logs"`
}

func (a *app) logs(ctx context.Context, r *client.Run, o logOptions) error {
	if _, seated := r.Spec.Seats.Named(o.seat); o.seat != "" && !seated {
		return fault.Usage("run %s has no seat %q", r.ID, o.seat).
			Next("choose one of %s", strings.Join(slices.Compact(slices.Sorted(slices.Values(r.Spec.Seats.Names()))), ", "))
	}
	log := callLog{
		app: a, run: r, options: o,
		streams: map[run.CallKey]*console.Stream{}, finished: map[run.CallKey]bool{},
	}
	current, err := r.Record()
	if err != nil {
		return err
	}
	log.catchUp(current)
	if o.follow {
		current, err = r.Follow(ctx, log.catchUp)
	}
	if err != nil || !a.json {
		return err
	}
	return printJSON(a, logsDocument{current, log.lines})
}

// callLog prints what is new, under a heading whenever the call changes.
type callLog struct {
	*app
	run      *client.Run
	options  logOptions
	streams  map[run.CallKey]*console.Stream
	finished map[run.CallKey]bool
	current  run.CallKey
	// lines are kept instead of printed, under --json.
	lines []report.LogLine
}

func (l *callLog) catchUp(r *record.Record) {
	for _, d := range r.Dispatches {
		if l.finished[d.CallKey] {
			continue
		}
		l.finished[d.CallKey] = true
		l.drain(d.CallKey, true)
		if d.Commands == run.CommandsUnknown && !l.options.raw { // a vendor's CLI shows these in its own stream
			for _, command := range tools.Commands(l.run.Call(d.CallKey, store.CommandsDir)) {
				l.line(d.CallKey, "ran: "+l.run.Secrets().Text(command))
			}
		}
		for line := range strings.Lines(proc.Tail(proc.Folder(l.run.Call(d.CallKey)).Stderr(), maxStderrShown)) {
			l.line(d.CallKey, "stderr: "+strings.TrimRight(line, "\n"))
		}
		if d.Error != nil {
			l.line(d.CallKey, string(d.Error.Code)+": "+d.Error.Message)
		}
	}
	for _, active := range r.Active {
		l.drain(active.CallKey, false)
	}
}

func (l *callLog) drain(key run.CallKey, ended bool) {
	if l.streams[key] == nil {
		l.streams[key] = console.OpenStream(l.run.Folder, l.run.Spec, key, l.options.raw)
	}
	l.streams[key].Read(ended, func(doing provider.Doing) { l.line(key, doing.String()) })
}

func (l *callLog) line(key run.CallKey, words string) {
	if l.options.seat != "" && key.Worker != l.options.seat {
		return
	}
	if l.json {
		l.lines = append(l.lines, report.LogLine{CallKey: key, Text: words})
		return
	}
	if key != l.current {
		l.current = key
		l.Print("== %s: %s", key.Worker, key.Label())
	}
	l.Print("%s", words)
}
