package console

import (
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/synod/synod/internal/styled"
)

// defaultWidth is for a terminal that does not tell its own.
const defaultWidth = 80

func isDumb() bool { return os.Getenv("TERM") == "dumb" }

// OutputTerminal describes the screen behind stdout.
func (c *Console) OutputTerminal() styled.Terminal { return describe(c.Out) }

// ErrorTerminal describes the screen behind stderr.
func (c *Console) ErrorTerminal() styled.Terminal { return describe(c.Err) }

// ErrorIsTerminal reports whether stderr is a screen.
func (c *Console) ErrorIsTerminal() bool {
	_, ok := terminal(c.Err)
	return ok
}

func describe(stream io.Writer) styled.Terminal {
	described := styled.Terminal{Width: defaultWidth}
	fd, ok := terminal(stream)
	if !ok {
		return described
	}
	if width, _, err := term.GetSize(fd); err == nil && width > 0 {
		described.Width = width
	}
	described.Host, _ = os.Hostname() // a link without one means this machine
	switch {
	case isDumb():
		described.Mode = styled.TextOnly
	case os.Getenv("NO_COLOR") != "":
		described.Mode = styled.NoColour
	default:
		described.Mode = styled.Coloured
	}
	return described
}

// SayRendered is Say for what ErrorTerminal has rendered, whose escape sequences are synod's own.
func (c *Console) SayRendered(page string) {
	if c.live != nil {
		c.live.say(strings.TrimSuffix(page, "\n"))
		return
	}
	_, _ = io.WriteString(c.Err, page)
}
