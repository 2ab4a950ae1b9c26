package text

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// sampleLength is how much of a source file shows whether it is UTF-16.
const sampleLength = 1024

// plainRun is ASCII text, which decoding as UTF-16 would turn into Chinese characters. Kana are full of the byte "0".
var plainRun = regexp.MustCompile(`[\t\n -/1-~]{24}`)

// Source is a file's text with nothing removed: line ends, byte order mark, NUL and undecodable bytes are all there.
type Source struct {
	Data []byte
	// Wide names the encoding, UTF-16 or UTF-32, from which Data was converted. It is empty for any other.
	Wide string
}

// ReadSource reports whether data is text. Unlike git and Decode, it does not give up at a NUL byte.
func ReadSource(data []byte) (Source, bool) {
	source, isWide := readWide(data)
	if !isWide {
		source = Source{Data: data}
	}
	controls := 0
	for _, b := range source.Data {
		if b < '\t' || b > '\r' && b < ' ' && b != '\x1b' {
			controls++
		}
	}
	if utf8.Valid(source.Data) {
		return source, controls*2 <= len(source.Data)
	}
	return source, controls*20 <= len(source.Data) // in compressed data, one byte in ten is a control character
}

// readWide converts UTF-16 and UTF-32, if that loses nothing.
func readWide(data []byte) (Source, bool) {
	if bytes.IndexByte(data, 0) < 0 {
		return Source{}, false
	}
	name, enc := wideEncoding(data)
	if enc == nil || plainRun.Match(data) {
		return Source{}, false
	}
	decoded, err := enc.NewDecoder().Bytes(data)
	if err != nil {
		return Source{}, false
	}
	again, err := enc.NewEncoder().Bytes(decoded)
	return Source{Data: decoded, Wide: name}, err == nil && bytes.Equal(again, data)
}

// wideEncoding needs no byte order mark for UTF-16. A user's file can be refused for lacking one, but a
// change's file would pass for binary, and so hide its code from the review.
func wideEncoding(data []byte) (string, encoding.Encoding) {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE, 0, 0}):
		return "UTF-32LE", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0, 0, 0xFE, 0xFF}):
		return "UTF-32BE", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), mostlyZeroAt(data, 1):
		return "UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), mostlyZeroAt(data, 0):
		return "UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		return "", nil
	}
}

// mostlyZeroAt recognises UTF-16 by the zero half of each Latin letter.
func mostlyZeroAt(data []byte, half int) bool {
	pairs, zeros := min(len(data), sampleLength)/2, 0
	for i := range pairs {
		if data[2*i+half] == 0 && data[2*i+1-half] >= '\t' {
			zeros++
		}
	}
	return len(data)%2 == 0 && pairs > 1 && zeros*3 > pairs*2
}

// DecodeSource gives a repository's file as its diff shows it, so that a quote of the one is found in the other.
// It never fails: the file may hold NUL bytes, or mix encodings, and still be code.
func DecodeSource(data []byte) string {
	source, _ := ReadSource(data)
	var enc encoding.Encoding = charmap.Windows1252
	if bytes.ContainsFunc(source.Data, isMultibyte) || utf8.Valid(source.Data) {
		enc = unicode.UTF8
	}
	decoded, _ := enc.NewDecoder().Bytes(bytes.ReplaceAll(source.Data, []byte{0}, nil)) // both take any bytes
	return withLineFeeds(strings.TrimPrefix(string(decoded), "\ufeff"))
}

func isMultibyte(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }

func withLineFeeds(s string) string {
	s = strings.ReplaceAll(s, "\r\n", "\n")
	if strings.Contains(s, "\n") {
		return s // beside LF a lone CR is content, and must not shift line numbers
	}
	return strings.ReplaceAll(s, "\r", "\n")
}
