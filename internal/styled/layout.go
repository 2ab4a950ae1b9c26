package styled

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// minWidth leaves room for text however deep it is indented.
const minWidth = 10

var wordOrGap = regexp.MustCompile(`\n|[ \t]+|[^ \t\n]+`)

// Wrap breaks prose into rows at its spaces and line feeds, and inside a word only if that is longer than a row.
func Wrap(width int, spans ...Span) []Row {
	w := wrapper{width: max(width, minWidth)}
	for _, span := range spans {
		for _, piece := range wordOrGap.FindAllString(span.Text, -1) {
			switch piece[0] {
			case '\n':
				w.endWord()
				w.endRow()
			case ' ', '\t':
				w.endWord()
				w.gap = Span{" ", span.Style}
			default:
				w.word = append(w.word, Span{piece, span.Style})
			}
		}
	}
	w.endWord()
	if len(w.row) > 0 {
		w.endRow()
	}
	return w.rows
}

type wrapper struct {
	width     int
	rows      []Row
	row, word Row
	gap       Span
}

func (w *wrapper) endRow() {
	w.rows = append(w.rows, w.row)
	w.row = nil
}

func (w *wrapper) endWord() {
	word := w.word
	w.word = nil
	switch {
	case len(word) == 0:
	case len(w.row) > 0 && w.row.Width()+1+word.Width() <= w.width:
		w.row = slices.Concat(w.row, Row{w.gap}, word)
	default:
		if len(w.row) > 0 {
			w.endRow()
		}
		parts := word.split(w.width)
		w.rows = append(w.rows, parts[:len(parts)-1]...)
		w.row = parts[len(parts)-1]
	}
}

// split cuts a row into at least one, each of at most width columns.
func (r Row) split(width int) []Row {
	rows := []Row{nil}
	used := 0
	for _, span := range r {
		for rest := span.Text; rest != ""; {
			character, columns := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			if used > 0 && used+columns > width {
				rows = append(rows, nil)
				used = 0
			}
			rows[len(rows)-1] = append(rows[len(rows)-1], Span{character, span.Style})
			used += columns
			rest = rest[len(character):]
		}
	}
	for i, row := range rows {
		rows[i] = joined(row)
	}
	return rows
}

// Truncate shortens the row to width columns, and marks the cut.
func (r Row) Truncate(width int) Row {
	if r.Width() <= width {
		return r
	}
	return append(r.split(width - 1)[0], Faint.Of("…"))
}

// Pad fills the row up to width columns.
func (r Row) Pad(width int) Row { return slices.Concat(r, Row{Spaces(width - r.Width())}) }

// Spaces is a gap of so many columns.
func Spaces(columns int) Span { return Span{Text: strings.Repeat(" ", max(columns, 0))} }

// Hang puts a lead before the first row, and indents the others as far.
func Hang(lead Row, rows []Row) []Row {
	if len(rows) == 0 {
		return []Row{lead}
	}
	return append([]Row{slices.Concat(lead, rows[0])}, Indent(Row{Spaces(lead.Width())}, rows[1:])...)
}

// Indent puts a margin before each row that is not empty.
func Indent(margin Row, rows []Row) []Row {
	indented := make([]Row, len(rows))
	for i, row := range rows {
		if len(row) > 0 {
			indented[i] = slices.Concat(margin, row)
		}
	}
	return indented
}

// Stack puts an empty row between each two blocks that have rows.
func Stack(blocks ...[]Row) []Row {
	var rows []Row
	for _, block := range blocks {
		if len(rows) > 0 && len(block) > 0 {
			rows = append(rows, nil)
		}
		rows = append(rows, block...)
	}
	return rows
}

// ColumnGap is the number of spaces between two columns.
const ColumnGap = 2

// Columns lines up the cells of each row. A column whose cells are all empty takes no room.
func Columns(cells [][]Row) []Row {
	widths := map[int]int{}
	for _, line := range cells {
		for i, cell := range line {
			widths[i] = max(widths[i], cell.Width())
		}
	}
	rows := make([]Row, len(cells))
	for n, line := range cells {
		start := 0
		for i, cell := range line {
			if cell.Width() > 0 {
				rows[n] = slices.Concat(rows[n].Pad(start), cell)
			}
			if widths[i] > 0 {
				start += widths[i] + ColumnGap
			}
		}
	}
	return rows
}

// Widest is the width of the longest row.
func Widest(rows []Row) int {
	width := 0
	for _, row := range rows {
		width = max(width, row.Width())
	}
	return width
}
