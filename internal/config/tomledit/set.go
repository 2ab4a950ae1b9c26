package tomledit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Set returns the text in which the key has that value, which is given as TOML.
func (d *Document) Set(key Path, literal string) (string, error) {
	for _, p := range slices.Backward(d.pairs) { // the innermost first
		switch {
		case slices.Equal(p.path, key):
			return d.replace(p.value, literal), nil
		case !key.startsWith(p.path):
		case p.kind != unstable.InlineTable:
			return "", fmt.Errorf("%s is not a table there", p.path)
		case p.lastMember == 0:
			return d.insert(p.value.from+len("{"), assign(key[len(p.path):], literal)), nil
		default:
			return d.insert(p.lastMember, ", "+assign(key[len(p.path):], literal)), nil
		}
	}
	s := d.sectionOf(key)
	rest := key[len(s.path):]
	// A table that dotted keys have begun cannot get a header.
	dotted := slices.ContainsFunc(s.keys, func(other Path) bool { return len(rest) > 0 && other[0] == rest[0] })
	switch {
	case len(rest) == 0:
		return "", fmt.Errorf("%s is a table there", key)
	case len(rest) > 1 && !dotted:
		return d.appendSection(key, literal), nil
	case s.last > 0:
		return d.insertLines(d.nextLine(s.last), s.indent+assign(rest, literal)), nil
	case len(d.sections) > 1:
		return d.insertLines(d.aboveComments(d.sections[1].header), assign(rest, literal), ""), nil
	default:
		return d.insertLines(len(d.text), assign(rest, literal)), nil
	}
}

func assign(key Path, literal string) string { return key.String() + " = " + literal }

// sectionOf is the innermost one that can hold the key.
func (d *Document) sectionOf(key Path) section {
	found := d.sections[0]
	for _, s := range d.sections {
		if key.startsWith(s.path) && len(s.path) > len(found.path) {
			found = s
		}
	}
	return found
}

func (d *Document) appendSection(key Path, literal string) string {
	last := len(key) - 1
	lines := []string{"[" + key[:last].String() + "]", assign(key[last:], literal)}
	if d.text != "" && !strings.HasSuffix(d.text, d.newline()+d.newline()) {
		lines = slices.Insert(lines, 0, "")
	}
	return d.insertLines(len(d.text), lines...)
}

// aboveComments is the start of a line, or of the comments just above it, which belong to it.
func (d *Document) aboveComments(offset int) int {
	start := d.lineStart(offset)
	for start > 0 {
		above := d.lineStart(start - 1)
		line := strings.TrimSpace(d.text[above:start])
		if !strings.HasPrefix(line, "#") || strings.HasPrefix(line, "#:") { // "#:schema" must stay first
			break
		}
		start = above
	}
	return start
}

func (d *Document) newline() string {
	if strings.HasSuffix(d.text[:d.nextLine(0)], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (d *Document) insertLines(at int, lines ...string) string {
	if at > 0 && d.text[at-1] != '\n' {
		lines = slices.Insert(lines, 0, "")
	}
	return d.insert(at, strings.Join(lines, d.newline())+d.newline())
}

func (d *Document) insert(at int, s string) string { return d.replace(span{at, at}, s) }

func (d *Document) replace(old span, s string) string { return d.text[:old.from] + s + d.text[old.to:] }
