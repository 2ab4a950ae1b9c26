package secret

import (
	"bytes"
	"html"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// maxNesting bounds how often backslash escapes are undone, as for JSON in a string of JSON.
	maxNesting = 8
	// maxPercentNesting allows for a URL in the query of another.
	maxPercentNesting = 2
)

// view is a text with some levels of escapes undone. It can tell where each of its bytes came from.
type view struct {
	text []byte
	// outer is the view that this one was decoded from, and nil for the original.
	outer   *view
	escapes []escape
}

// escape has the place of one escape sequence in the outer view, and of what it stands for in the inner.
type escape [2]span

type side int

const (
	outerSide side = iota
	innerSide
)

// viewsOf returns data and all its decodings, and among them the one with every backslash escape undone.
func viewsOf(data []byte) (views []*view, innermost *view) {
	for v, depth := (&view{text: data}), 0; v != nil && depth <= maxNesting; depth++ {
		views = append(views, v)
		innermost = v
		plain := v
		for range maxPercentNesting {
			plain = plain.decode('%', plain.percentEscape)
			if plain == nil {
				break
			}
			views = append(views, plain)
		}
		if markup := v.decode('&', v.characterReference); markup != nil {
			views = append(views, markup)
		}
		v = v.decode('\\', v.backslashEscape)
	}
	return views, innermost
}

// decode undoes the escapes that start with mark, and returns nil if there are none.
// read returns what the escape at an offset stands for and its length, which is 0 if it is none.
func (v *view) decode(mark byte, read func(at int) (string, int)) *view {
	inner := &view{outer: v}
	copied := 0
	for at := 0; ; {
		i := bytes.IndexByte(v.text[at:], mark)
		if i < 0 {
			break
		}
		at += i
		meaning, length := read(at)
		if length == 0 {
			at++
			continue
		}
		inner.text = append(inner.text, v.text[copied:at]...)
		from := len(inner.text)
		inner.text = append(inner.text, meaning...)
		inner.escapes = append(inner.escapes, escape{{at, at + length}, {from, len(inner.text)}})
		at += length
		copied = at
	}
	if len(inner.escapes) == 0 {
		return nil
	}
	inner.text = append(inner.text, v.text[copied:]...)
	return inner
}

func (v *view) percentEscape(at int) (string, int) {
	code, ok := v.number(at+1, 2, 16)
	if !ok {
		return "", 0
	}
	return string([]byte{byte(code)}), len("%00")
}

// characterReference reads an escape of HTML or XML, as in a test report or an error page.
func (v *view) characterReference(at int) (string, int) {
	const longest = len("&#x10FFFF;")
	end := bytes.IndexByte(v.text[at:min(at+longest, len(v.text))], ';')
	written := string(v.text[at : at+end+1])
	meaning := html.UnescapeString(written)
	if utf8.RuneCountInString(meaning) != 1 {
		return "", 0
	}
	return meaning, len(written)
}

// backslashEscape reads the escapes of JSON, and those that shells, git, Markdown and most languages add.
func (v *view) backslashEscape(at int) (string, int) {
	const letters, controls = "bfnrt", "\b\f\n\r\t"
	if at+1 == len(v.text) {
		return "", 0
	}
	next := v.text[at+1]
	switch {
	case next == '"' && !v.wasEscaped(at+1): // it ends a string of an outer level
		return "", 0
	case next == 'u':
		return v.unicodeEscape(at)
	case next == 'x':
		return v.byteEscape(at+2, 2, 16)
	case '0' <= next && next <= '3':
		return v.byteEscape(at+1, 3, 8)
	case strings.IndexByte(letters, next) >= 0:
		i := strings.IndexByte(letters, next)
		return controls[i : i+1], 2
	case strings.IndexByte(" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", next) >= 0:
		return string(v.text[at+1 : at+2]), 2
	default:
		return "", 0
	}
}

func (v *view) byteEscape(at, digits, base int) (string, int) {
	code, ok := v.number(at, digits, base)
	if !ok {
		return "", 0
	}
	return string([]byte{byte(code)}), len(`\x00`)
}

func (v *view) unicodeEscape(at int) (string, int) {
	const length = len(`\u0000`)
	first, ok := v.number(at+2, 4, 16)
	if !ok {
		return "", 0
	}
	if utf16.IsSurrogate(first) && bytes.HasPrefix(v.text[at+length:], []byte(`\u`)) {
		second, _ := v.number(at+length+2, 4, 16)
		pair := utf16.DecodeRune(first, second)
		if pair != utf8.RuneError {
			return string(pair), 2 * length
		}
	}
	return string(first), length
}

func (v *view) number(at, digits, base int) (rune, bool) {
	if at+digits > len(v.text) {
		return 0, false
	}
	code, err := strconv.ParseUint(string(v.text[at:at+digits]), base, 16)
	return rune(code), err == nil
}

// wasEscaped reports whether a byte was written as an escape in the outer view. In the original, any byte counts.
func (v *view) wasEscaped(at int) bool {
	if v.outer == nil {
		return true
	}
	i := sort.Search(len(v.escapes), func(i int) bool { return v.escapes[i][innerSide].to > at })
	return i < len(v.escapes) && v.escapes[i][innerSide].from <= at
}

func (v *view) toOriginal(s span) span {
	for ; v.outer != nil; v = v.outer {
		s = v.translate(s, innerSide, outerSide)
	}
	return s
}

func (v *view) fromOriginal(s span) span {
	if v.outer == nil {
		return s
	}
	return v.translate(v.outer.fromOriginal(s), outerSide, innerSide)
}

// translate moves a span from one side to the other. It grows to take in an escape that it holds a part of.
func (v *view) translate(s span, have, want side) span {
	moved := s
	starts := sort.Search(len(v.escapes), func(i int) bool { return v.escapes[i][have].from > s.from })
	if starts > 0 {
		e := v.escapes[starts-1]
		moved.from = e[want].to + s.from - e[have].to
		if s.from < e[have].to {
			moved.from = e[want].from
		}
	}
	ends := sort.Search(len(v.escapes), func(i int) bool { return v.escapes[i][have].from >= s.to })
	if ends > 0 {
		e := v.escapes[ends-1]
		moved.to = e[want].to + max(s.to-e[have].to, 0)
	}
	return moved
}
