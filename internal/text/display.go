package text

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var escapeSequence = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))`)

// Uncoloured removes a terminal's escape sequences, which would keep a log's lines from being quoted.
func Uncoloured(s string) string { return escapeSequence.ReplaceAllString(s, "") }

// Safe removes whatever could steer a terminal or reorder what it shows. Tabs and line feeds stay.
func Safe(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, Uncoloured(s))
}

// Line is Safe on a single line.
func Line(s string) string {
	return strings.Join(strings.Fields(Safe(s)), " ")
}

// Clip shortens s to at most limit characters and marks the cut.
func Clip(s string, limit int) string {
	count, cut := 0, 0
	for i := range s {
		if count == limit-1 {
			cut = i
		}
		count++
		if count > limit {
			return s[:cut] + "…"
		}
	}
	return s
}

// Squeeze removes all white space, which is how quotes are compared.
func Squeeze(s string) string {
	var squeezed strings.Builder
	squeezed.Grow(len(s))
	for field := range strings.FieldsSeq(s) {
		squeezed.WriteString(field)
	}
	return squeezed.String()
}

// Capped joins the first limit names and counts the rest.
func Capped(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, +%d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

// Count writes a number with its regular noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
