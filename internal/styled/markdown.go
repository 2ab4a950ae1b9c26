package styled

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"github.com/synod/synod/internal/markdown"
)

// Markdown lays out the dialect of package markdown. If tint is given, it colours bold words and cells by their text.
func Markdown(width int, source string, tint func(words string) Colour) []Row {
	tree, content := markdown.Parse(source)
	return page{content, tint}.blocks(tree, width)
}

type page struct {
	source []byte
	tint   func(string) Colour
}

func children(parent ast.Node) []ast.Node {
	var nodes []ast.Node
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		nodes = append(nodes, node)
	}
	return nodes
}

// blocks keeps code and the parts of a list's item close to what leads in to them.
func (p page) blocks(parent ast.Node, width int) []Row {
	var rows []Row
	for _, node := range children(parent) {
		previous := node.PreviousSibling()
		ledIn := node.Kind() == ast.KindFencedCodeBlock && previous != nil && previous.Kind() == ast.KindParagraph
		if ledIn || parent.Kind() == ast.KindListItem {
			rows = append(rows, p.block(node, width)...)
		} else {
			rows = Stack(rows, p.block(node, width))
		}
	}
	return rows
}

func (p page) block(node ast.Node, width int) []Row {
	switch node := node.(type) {
	case *ast.Heading:
		return Wrap(width, p.inline(node, Bold)...)
	case *ast.FencedCodeBlock:
		return Code(width, string(node.Language(p.source)), string(node.Lines().Value(p.source)))
	case *ast.CodeBlock:
		return Code(width, "", string(node.Lines().Value(p.source)))
	case *ast.Blockquote:
		margin := Row{Faint.Of("> ")}
		return Indent(margin, p.blocks(node, width-margin.Width()))
	case *ast.List:
		return p.list(node, width)
	case *tables.Table:
		return p.table(node, width)
	default:
		return Wrap(width, p.inline(node, Plain)...)
	}
}

func (p page) list(list *ast.List, width int) []Row {
	var rows []Row
	for i, item := range children(list) {
		marker := Row{Faint.Of(string(list.Marker) + " ")}
		if list.IsOrdered() {
			marker = Row{Faint.Of(fmt.Sprintf("%d%c ", list.Start+i, list.Marker))}
		}
		rows = append(rows, Hang(marker, p.blocks(item, width-marker.Width()))...)
	}
	return rows
}

// table becomes a list, with an item for each row, if its columns do not fit.
func (p page) table(table *tables.Table, width int) []Row {
	var cells [][]Row
	for _, row := range children(table) {
		style := Style{Faint: row.Kind() == tables.KindTableHeader}
		var line []Row
		for _, cell := range children(row) {
			line = append(line, p.tinted(p.inline(cell, style)))
		}
		cells = append(cells, line)
	}
	rows := Columns(cells)
	if Widest(rows) <= width {
		return rows
	}
	rows = nil
	marker := Row{Faint.Of("- ")}
	for _, line := range cells {
		var item Row
		for _, cell := range line {
			if len(item) > 0 && len(cell) > 0 {
				item = append(item, Faint.Of(" · "))
			}
			item = append(item, cell...)
		}
		rows = append(rows, Hang(marker, Wrap(width-marker.Width(), item...))...)
	}
	return rows
}

func (p page) tinted(words Row) Row {
	if p.tint == nil {
		return words
	}
	colour := p.tint(words.String())
	for i := range words {
		if colour != 0 {
			words[i].Style.Colour = colour
		}
	}
	return words
}

func (p page) inline(parent ast.Node, style Style) Row {
	var spans Row
	for _, node := range children(parent) {
		inner := style
		switch node := node.(type) {
		case *ast.Text:
			spans = append(spans, style.Of(p.words(node)))
		case *ast.CodeSpan:
			inner.Colour = Cyan
			spans = append(spans, p.inline(node, inner)...)
		case *ast.Emphasis:
			inner.Bold = style.Bold || node.Level > 1
			inner.Italic = style.Italic || node.Level == 1
			spans = slices.Concat(spans, p.tinted(p.inline(node, inner)))
		default:
			spans = append(spans, p.inline(node, style)...)
		}
	}
	return spans
}

// words leaves entities as they are written, since one can stand for a control character.
func (p page) words(node *ast.Text) string {
	written := node.Value(p.source)
	if node.IsRaw() {
		return strings.ReplaceAll(string(written), "\n", " ")
	}
	words := string(util.UnescapePunctuations(written))
	if node.SoftLineBreak() || node.HardLineBreak() {
		words += "\n"
	}
	return words
}
