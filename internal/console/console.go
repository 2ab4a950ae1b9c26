// Package console shows a run on a terminal or in a log, and asks the person at the keyboard.
package console

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/synod/synod/internal/text"
)

// Console is the three streams of a command. Results go to Out, everything else to Err.
type Console struct {
	In       io.Reader
	Out, Err io.Writer

	// live is set while the live view has the terminal.
	live    *liveView
	reading sync.Once
	lines   chan string
	// said has, for each run, the events that its narration has told. That can pause for the narration of another run.
	said map[string]map[string]bool
}

func terminal[Stream any](stream Stream) (fd int, ok bool) {
	file, isFile := any(stream).(*os.File)
	if !isFile {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// InputIsTerminal reports whether stdin is a keyboard.
func (c *Console) InputIsTerminal() bool {
	_, ok := terminal(c.In)
	return ok
}

// OutputIsTerminal reports whether stdout is a screen.
func (c *Console) OutputIsTerminal() bool {
	_, ok := terminal(c.Out)
	return ok
}

// Interactive reports whether there is a person to ask.
func (c *Console) Interactive() bool {
	return c.ErrorIsTerminal() && c.InputIsTerminal()
}

// Say writes a line of progress. Whatever it holds cannot steer the terminal.
func (c *Console) Say(format string, args ...any) {
	line := text.Safe(fmt.Sprintf(format, args...))
	if c.live != nil {
		c.live.say(line)
		return
	}
	_, _ = fmt.Fprintln(c.Err, line)
}

// Print is Say for a result.
func (c *Console) Print(format string, args ...any) {
	_, _ = fmt.Fprintln(c.Out, text.Safe(fmt.Sprintf(format, args...)))
}

// Ask reads one line. It reports false if ctx or the input ends first.
func (c *Console) Ask(ctx context.Context, prompt string) (string, bool) {
	if c.live != nil {
		return c.live.ask(ctx, text.Safe(prompt))
	}
	c.reading.Do(func() {
		c.lines = make(chan string)
		go func() {
			defer close(c.lines)
			for scanner := bufio.NewScanner(c.In); scanner.Scan(); {
				c.lines <- scanner.Text()
			}
		}()
	})
	_, _ = fmt.Fprint(c.Err, text.Safe(prompt))
	select {
	case line, ok := <-c.lines:
		if ok {
			return strings.TrimSpace(line), true
		}
	case <-ctx.Done():
	}
	c.Say("")
	return "", false
}
