// Package tomledit sets one value in a TOML document, and leaves every other byte as it is.
// go-toml's parser finds the places; its encoder would drop comments and layout.
package tomledit

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Document is a text with the places of its keys.
type Document struct {
	text string
	// pairs has those inside inline tables too, each after the pair of its table.
	pairs []pair
	// sections starts with the one before the first header.
	sections []section
}

type span struct{ from, to int }

type pair struct {
	path  Path
	kind  unstable.Kind
	value span
	// lastMember is where the last pair of an inline table ends, if it has any.
	lastMember int
}

type section struct {
	path Path
	// header is an offset in its first line, and last one in the last line that has a header or a pair.
	header, last int
	// indent is that of its last pair, and keys are those of its pairs.
	indent string
	keys   []Path
}

// Parse checks the syntax only.
func Parse(text string) (*Document, error) {
	d := &Document{text: text, sections: []section{{}}}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		node := parser.Expression()
		key, keyEnd := keyOf(node)
		if node.Kind != unstable.KeyValue {
			d.sections = append(d.sections, section{path: key, header: keyEnd, last: keyEnd})
			continue
		}
		current := &d.sections[len(d.sections)-1]
		start := int(node.Raw.Offset)
		current.last = end(node)
		current.indent = text[d.lineStart(start):start]
		current.keys = append(current.keys, key)
		d.addPair(current.path, node)
	}
	return d, parser.Error()
}

func end(node *unstable.Node) int { return int(node.Raw.Offset + node.Raw.Length) }

func keyOf(node *unstable.Node) (key Path, keyEnd int) {
	for parts := node.Key(); parts.Next(); {
		key = append(key, string(parts.Node().Data))
		keyEnd = end(parts.Node())
	}
	return key, keyEnd
}

func (d *Document) addPair(table Path, node *unstable.Node) {
	key, keyEnd := keyOf(node)
	value := strings.TrimLeft(d.text[keyEnd:end(node)], " \t=")
	p := pair{path: slices.Concat(table, key), kind: node.Value().Kind, value: span{end(node) - len(value), end(node)}}
	at := len(d.pairs)
	d.pairs = append(d.pairs, p)
	if p.kind != unstable.InlineTable {
		return
	}
	for members := node.Value().Children(); members.Next(); {
		d.pairs[at].lastMember = end(members.Node())
		d.addPair(p.path, members.Node())
	}
}

// Has reports whether the key has a value, or is a table.
func (d *Document) Has(key Path) bool {
	return slices.ContainsFunc(d.pairs, func(p pair) bool { return p.path.startsWith(key) }) ||
		slices.ContainsFunc(d.sections, func(s section) bool { return s.path.startsWith(key) })
}

// StringAt gives a key's string as it is written, with its quotes.
func (d *Document) StringAt(key Path) (literal string, isString bool) {
	for _, p := range d.pairs {
		if p.kind == unstable.String && slices.Equal(p.path, key) {
			return d.text[p.value.from:p.value.to], true
		}
	}
	return "", false
}

func (d *Document) lineStart(offset int) int { return strings.LastIndexByte(d.text[:offset], '\n') + 1 }

// nextLine is the start of the line after the one with that offset, or the end of the text.
func (d *Document) nextLine(offset int) int {
	if length := strings.IndexByte(d.text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(d.text)
}
