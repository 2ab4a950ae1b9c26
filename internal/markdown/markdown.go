// Package markdown reads the part of Markdown that is safe to take from an agent.
//
// It knows paragraphs, lists, quotations, headings, tables, emphasis and code. It has no parser for HTML, links or
// images, so those stay the text that they were written as.
package markdown

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/synod/synod/internal/text"
)

var dialect = sync.OnceValue(func() goldmark.Markdown {
	reader := parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewListParser(), 1),
			util.Prioritized(parser.NewListItemParser(), 2),
			util.Prioritized(parser.NewCodeBlockParser(), 3),
			util.Prioritized(parser.NewATXHeadingParser(), 4),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 5),
			util.Prioritized(parser.NewBlockquoteParser(), 6),
			util.Prioritized(parser.NewParagraphParser(), 7),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(emphasis{parser.NewEmphasisParser()}, 2),
		),
	)
	return goldmark.New(goldmark.WithParser(reader), goldmark.WithExtensions(extension.Table),
		goldmark.WithRendererOptions(html.WithHardWraps(), html.WithWriter(literal{html.DefaultWriter})))
})

// literal leaves entities as they are written, since one can stand for a control character.
type literal struct{ html.Writer }

func (l literal) Write(out util.BufWriter, words []byte) {
	l.RawWrite(out, util.UnescapePunctuations(words))
}

// emphasis leaves alone what is more often code or a masked secret: __init__, a*b*c and ****.
type emphasis struct{ parser.InlineParser }

func (emphasis) Trigger() []byte { return []byte{'*'} }

func (e emphasis) Parse(parent ast.Node, block source.Reader, context parser.Context) ast.Node {
	const longestMark = 3
	line, at := block.PeekLine()
	rest := strings.TrimLeft(string(line), "*")
	length := len(line) - len(rest)
	after, _ := utf8.DecodeRuneInString(rest)
	if length <= longestMark && (!inWord(block.PrecendingCharacter()) || !inWord(after)) {
		return e.InlineParser.Parse(parent, block, context)
	}
	block.Advance(length)
	return ast.NewTextSegment(at.WithStop(at.Start + length))
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Parse returns the tree of a text, and the bytes to which the tree refers.
func Parse(s string) (ast.Node, []byte) {
	content := []byte(text.Safe(s))
	return dialect().Parser().Parse(source.NewReader(content)), content
}

// HTML renders a text for a page. Its headings rank below all of the page's own.
func HTML(s string) (string, error) {
	const headingLevel = 4
	tree, content := Parse(s)
	err := ast.Walk(tree, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		if heading, isHeading := node.(*ast.Heading); isHeading {
			heading.Level = headingLevel
		}
		return ast.WalkContinue, nil
	})
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = dialect().Renderer().Render(&out, content, tree)
	return out.String(), err
}
