// Package styled lays text out for a terminal: it wraps, colours, links and highlights.
//
// Text and style stay apart until Render, which cleans every piece of text, so none can steer the terminal.
package styled

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/synod/synod/internal/text"
)

// Colour is one of the terminal's own, which its theme has fitted to a light or a dark background.
type Colour ansi.BasicColor

// The colours. The zero value leaves the colour as it is.
const (
	Red     = Colour(ansi.Red)
	Green   = Colour(ansi.Green)
	Yellow  = Colour(ansi.Yellow)
	Blue    = Colour(ansi.Blue)
	Magenta = Colour(ansi.Magenta)
	Cyan    = Colour(ansi.Cyan)
)

// Style is how a span looks, and where a click on it leads.
type Style struct {
	Colour              Colour
	Bold, Faint, Italic bool
	Link                string
}

// The styles that most text has.
var (
	Plain = Style{}
	Bold  = Style{Bold: true}
	Faint = Style{Faint: true}
)

// Span is a stretch of text in one style.
type Span struct {
	Text  string
	Style Style
}

// Of is a text in this style.
func (s Style) Of(words string) Span { return Span{text.Safe(words), s} }

// Row is one line of the screen.
type Row []Span

// Width is the number of columns that the row takes.
func (r Row) Width() int { return ansi.StringWidth(r.String()) }

// String is the row's text without its styles.
func (r Row) String() string {
	var out strings.Builder
	for _, span := range r {
		out.WriteString(span.Text)
	}
	return out.String()
}

// Mode is what a terminal may be sent.
type Mode int

// The modes.
const (
	// TextOnly sends no escape sequence.
	TextOnly Mode = iota
	// NoColour keeps bold text and links.
	NoColour
	Coloured
)

// Terminal is the screen that rows are made for.
type Terminal struct {
	Width int
	Mode  Mode
	// Host is the machine whose files the links name, which differs from the terminal's under ssh.
	Host string
}

// Render ends each row with a line feed, and leaves no style or link open at the end of one.
func (t Terminal) Render(rows []Row) string {
	var out strings.Builder
	for _, row := range rows {
		for _, span := range joined(row) {
			out.WriteString(t.paint(span))
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// joined makes one span of neighbours that have the same style.
func joined(row Row) Row {
	var spans Row
	for _, span := range row {
		last := len(spans) - 1
		if last >= 0 && spans[last].Style == span.Style {
			spans[last].Text += span.Text
		} else {
			spans = append(spans, span)
		}
	}
	return spans
}

func (t Terminal) paint(span Span) string {
	words := strings.ReplaceAll(text.Safe(span.Text), "\n", " ")
	if t.Mode == TextOnly || words == "" {
		return words
	}
	var style ansi.Style
	if span.Style.Bold {
		style = style.Bold()
	}
	if span.Style.Faint {
		style = style.Faint()
	}
	if span.Style.Italic {
		style = style.Italic(true)
	}
	if span.Style.Colour != 0 && t.Mode == Coloured {
		style = style.ForegroundColor(ansi.BasicColor(span.Style.Colour))
	}
	words = style.Styled(words)
	if span.Style.Link == "" {
		return words
	}
	return ansi.SetHyperlink(text.Line(span.Style.Link)) + words + ansi.ResetHyperlink()
}
