// Package text reads text as people save it and makes foreign text safe to show.
package text

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const sniffLength = 1024

// Decode returns data as UTF-8 with LF line ends and no byte order mark.
// It reports false for binary data.
func Decode(data []byte) (string, bool) {
	if enc := detectEncoding(data); enc != nil {
		decoded, err := enc.NewDecoder().Bytes(data)
		if err != nil {
			return "", false
		}
		data = decoded
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", false
	}
	s := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	if !strings.Contains(s, "\n") {
		// Beside LF a lone CR is content, and must not shift line numbers.
		s = strings.ReplaceAll(s, "\r", "\n")
	}
	return s, true
}

// detectEncoding returns nil for UTF-8.
func detectEncoding(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE, 0, 0}):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0, 0, 0xFE, 0xFF}):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), mostlyZeroAt(data, 1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), mostlyZeroAt(data, 0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case utf8.Valid(data):
		return nil
	case hasMultibyteRune(data):
		return unicode.UTF8 // damaged UTF-8, such as a log cut in mid-character
	default:
		return charmap.Windows1252
	}
}

// mostlyZeroAt recognises UTF-16 with no byte order mark by the zero half of each Latin letter.
func mostlyZeroAt(data []byte, half int) bool {
	pairs, zeros := min(len(data), sniffLength)/2, 0
	for i := range pairs {
		if data[2*i+half] == 0 && data[2*i+1-half] >= '\t' {
			zeros++
		}
	}
	return len(data)%2 == 0 && pairs > 1 && zeros*3 > pairs*2
}

func hasMultibyteRune(data []byte) bool {
	return bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError })
}
