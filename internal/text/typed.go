package text

import (
	"regexp"
	"strings"
	"unicode"
)

const tabWidth = 4

// The parts of a list's marker. Pasted text has Word's private bullets, and any kind of space.
const (
	space  = `[\t\p{Zs}\x{200B}\x{FEFF}]`
	bullet = `[•◦‣⁃∙·●○◉■□▪▫◆◇►▶▸➢➤→✓✔☐☑・\x{F0A7}\x{F0B7}]`
	dash   = `[-*+–—−‐‑]`
	number = `\(?(?:\d+(?:\.\d+)*|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})[.)]`
)

var (
	lineEnd = regexp.MustCompile(`\r\n|[\n\r\v\f\x{85}\x{2028}\x{2029}]`)
	// markers are tried in turn. The first group is the marker, and the second the item's text.
	markers = []*regexp.Regexp{
		regexp.MustCompile(`^(` + bullet + `)` + space + `*(.*)`),
		regexp.MustCompile(`^(` + dash + `|` + number + `|\d+:)` + space + `+(.*)`),
		// The space is missing. A small letter would make it a flag, as in "-v".
		regexp.MustCompile(`^([-–—]|\d+[.)])([\p{Lu}\p{Lo}\[].*)`),
		regexp.MustCompile(`^([*+])(\[[\w.-]+\]` + space + `.*)`),
	}
)

// TypedLine is a line of a list as a person types or pastes it.
type TypedLine struct {
	// Number counts from 1.
	Number int
	// Raw is the line as it stands, and Text is that without the white space around it.
	Raw, Text string
	// Marker is the bullet or number that opens it, if any, and Item is what follows that.
	Marker, Item string
	// Indent is the column at which Text starts, and Margin that of Item.
	Indent, Margin int
}

// TypedLines splits content at line ends of any kind, and finds each line's list marker.
func TypedLines(content string) []TypedLine {
	var lines []TypedLine
	for i, raw := range lineEnd.Split(content, -1) {
		trimmed := strings.TrimRightFunc(raw, isBlank)
		line := TypedLine{Number: i + 1, Raw: raw, Text: strings.TrimLeftFunc(trimmed, isBlank)}
		line.Marker, line.Item = cutMarker(line.Text)
		line.Indent = columns(strings.TrimSuffix(trimmed, line.Text))
		line.Margin = columns(strings.TrimSuffix(trimmed, line.Item))
		lines = append(lines, line)
	}
	return lines
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func cutMarker(line string) (marker, item string) {
	for _, pattern := range markers {
		if found := pattern.FindStringSubmatch(line); found != nil {
			return found[1], found[2]
		}
	}
	return "", line
}

func columns(s string) int {
	column := 0
	for _, r := range s {
		if r == '\t' {
			column += tabWidth - column%tabWidth
		} else {
			column++
		}
	}
	return column
}
