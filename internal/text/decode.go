// Package text reads text as people save it and makes foreign text safe to show.
package text

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// Decoded is a file's text as UTF-8, with LF line ends and no byte order mark.
type Decoded struct {
	Text string
	// Assumed means that the file has no byte order mark and is not UTF-8, and was read as Windows-1252.
	Assumed bool
}

// Notes tell the user, if so, that the encoding of the file was assumed.
func (d Decoded) Notes(name string) []string {
	if !d.Assumed {
		return nil
	}
	return []string{name + " is not UTF-8, so it was read as Windows-1252. If that is wrong, save it as UTF-8."}
}

// Decode reads data with the first decoder that accepts all of it. It reports false for binary data.
// Charset detectors are no use here: they sample or count, and take some valid UTF-8 for a legacy encoding.
func Decode(data []byte) (Decoded, bool) {
	for _, candidate := range []struct {
		decoder transform.Transformer
		assumed bool
	}{
		{decoder: utf32.UTF32(utf32.BigEndian, utf32.ExpectBOM).NewDecoder()},
		{decoder: unicode.BOMOverride(transform.Nop)}, // UTF-16 and UTF-8
		{decoder: unicode.BOMOverride(charmap.Windows1252.NewDecoder()), assumed: true},
	} {
		decoded, _, err := transform.Bytes(transform.Chain(candidate.decoder, encoding.UTF8Validator), data)
		if err == nil && !bytes.Contains(decoded, []byte{0}) {
			return Decoded{Text: withLineFeeds(string(decoded)), Assumed: candidate.assumed}, true
		}
	}
	return Decoded{}, false
}

func withLineFeeds(s string) string {
	s = strings.ReplaceAll(s, "\r\n", "\n")
	if strings.Contains(s, "\n") {
		return s // beside LF a lone CR is content, and must not shift line numbers
	}
	return strings.ReplaceAll(s, "\r", "\n")
}
