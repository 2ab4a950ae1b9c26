package secret

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// hit is a place where a secret, or one line of it, stands in a text.
type hit struct {
	span
	name string
}

// search finds the secrets as they are, and under any mix of escapes. No hit holds a line break or half an escape.
func (m Mask) search(data []byte) []hit {
	if len(m) == 0 {
		return nil
	}
	views, innermost := viewsOf(data)
	var hits []hit
	for _, s := range m {
		for _, spelling := range s.spellings() {
			for _, v := range views {
				for _, found := range s.occurrences(v.text, spelling) {
					whole := innermost.toOriginal(innermost.fromOriginal(v.toOriginal(found)))
					hits = append(hits, hit{whole, s.Name})
				}
			}
		}
	}
	return hits
}

// spellings are the value and the forms of it that undoing escapes does not lead back from:
// those of a shell's single quotes, of a web form, and of a file that one bad byte has had read as Windows-1252.
func (s Secret) spellings() []string {
	value := string(s.Value)
	spellings := []string{value}
	if strings.Contains(value, "'") {
		spellings = append(spellings, strings.ReplaceAll(value, "'", `'\''`), strings.ReplaceAll(value, "'", `'"'"'`))
	}
	if strings.Contains(value, " ") {
		spellings = append(spellings, strings.ReplaceAll(value, " ", "+"))
	}
	if misread, err := charmap.Windows1252.NewDecoder().String(value); err == nil && misread != value {
		spellings = append(spellings, misread)
	}
	return slices.DeleteFunc(spellings, func(spelling string) bool { return spelling == "" })
}

// occurrences gives a span for each line of each place where text has the spelling.
func (s Secret) occurrences(text []byte, spelling string) []span {
	needle := []byte(s.Before + spelling + s.After)
	var spans []span
	for offset := 0; ; {
		i := bytes.Index(text[offset:], needle)
		if i < 0 {
			return spans
		}
		from := offset + i + len(s.Before)
		for line := range strings.Lines(spelling) {
			length := len(strings.TrimRight(line, "\r\n"))
			if length > 0 {
				spans = append(spans, span{from, from + length})
			}
			from += len(line)
		}
		offset = from
	}
}
