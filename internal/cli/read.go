package cli

import (
	"context"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/text"
)

const (
	// stdinName is the FILE that means standard input.
	stdinName = client.Stdin
	// quietWait is how long a pipe may take before the command says that it is waiting.
	quietWait = time.Second
)

// shownName is what messages call a FILE.
func shownName(name string) string {
	if name == stdinName {
		return "standard input"
	}
	return name
}

// readText reads a FILE for a command that starts no run, and so says at once if it assumed an encoding.
func (a *app) readText(ctx context.Context, name string, limit config.Limit) (string, error) {
	decoded, err := a.readFile(ctx, name, limit)
	a.sayNotes(decoded.Notes(shownName(name)))
	return decoded.Text, err
}

func (a *app) sayNotes(notes []string) {
	for _, note := range notes {
		a.Say("%s", note)
	}
}

// readFile reads a FILE, however it was saved.
func (a *app) readFile(ctx context.Context, name string, limit config.Limit) (text.Decoded, error) {
	return readWith(ctx, a, name, limit, config.ReadText, config.ReadTextFrom)
}

// openFile is readFile for a text that may be too long to hold in memory.
func (a *app) openFile(ctx context.Context, name string, limit config.Limit) (*text.File, error) {
	return readWith(ctx, a, name, limit, config.OpenText, config.OpenTextFrom)
}

func readWith[T any](
	ctx context.Context, a *app, name string, limit config.Limit,
	fromFile func(string, config.Limit) (T, error), fromStream func(string, io.Reader, config.Limit) (T, error),
) (T, error) {
	if name == stdinName {
		return readStdin(ctx, a, func() (T, error) { return fromStream(shownName(stdinName), a.In, limit) })
	}
	read := func() (T, error) { return fromFile(name, limit) }
	if !mayBlock(os.Stat(name)) {
		return read()
	}
	return awaitText(ctx, a, read, quietWait, "Waiting for the end of "+name+".")
}

func readStdin[T any](ctx context.Context, a *app, read func() (T, error)) (none T, err error) {
	if a.stdinRead {
		return none, fault.Usage("standard input is named twice").Next("give one of the two as a file")
	}
	a.stdinRead = true
	if a.InputIsTerminal() {
		return awaitText(ctx, a, read, 0, "Reading standard input. End it with Ctrl-D on a line of its own.")
	}
	return awaitText(ctx, a, read, quietWait,
		"Waiting for the end of standard input. If nothing is meant to come, run the command with </dev/null.")
}

// mayBlock is true of a pipe or a device, such as /dev/stdin.
func mayBlock(info fs.FileInfo, err error) bool { return err == nil && !info.Mode().IsRegular() }

// awaitText shows the notice if read takes longer than quiet. Unlike read, it yields to Ctrl-C.
func awaitText[T any](
	ctx context.Context, a *app, read func() (T, error), quiet time.Duration, notice string,
) (none T, err error) {
	type outcome struct {
		decoded T
		err     error
	}
	done := make(chan outcome, 1)
	go func() {
		decoded, err := read()
		done <- outcome{decoded, err}
	}()
	slow := time.After(quiet)
	for {
		select {
		case result := <-done:
			return result.decoded, result.err
		case <-slow:
			a.Say("%s", notice)
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}
