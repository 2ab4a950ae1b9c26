package tomledit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// Path is the parts of a dotted key.
type Path []string

// ParsePath reads a dotted key. Only a part that has a dot in it needs quotes.
func ParsePath(key string) Path {
	d, err := Parse(key + " = 0")
	if err == nil && len(d.pairs) == 1 && len(d.sections) == 1 && d.pairs[0].value.from == len(key+" = ") {
		return d.pairs[0].path
	}
	return strings.Split(key, ".")
}

// String is the key as a file has it.
func (p Path) String() string {
	parts := slices.Clone(p)
	for i, part := range parts {
		if !bareKey.MatchString(part) {
			parts[i] = Quote(part)
		}
	}
	return strings.Join(parts, ".")
}

func (p Path) startsWith(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Quote writes a string as TOML, on one line and with as few escapes as it can.
func Quote(s string) string {
	fitsLiteral := !strings.Contains(s, "'") && !strings.ContainsFunc(s, unicode.IsControl)
	if fitsLiteral && strings.ContainsAny(s, `"\`) {
		return "'" + s + "'"
	}
	var quoted strings.Builder
	for _, r := range s {
		switch {
		case r == '"', r == '\\':
			quoted.WriteString(`\` + string(r))
		case r == '\n':
			quoted.WriteString(`\n`)
		case unicode.IsControl(r):
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
