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

// markedEncodings lists UTF-32 first, since its little-endian mark starts with that of UTF-16.
var markedEncodings = []struct {
	mark     string
	encoding encoding.Encoding
}{
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.UseBOM)},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
	{"\xef\xbb\xbf", unicode.UTF8BOM},
}

// DecodeForEditing reads a file that Decode accepts, and keeps its CRLF line ends.
// encode saves an edited text as the file was saved. It fails for a character that the encoding lacks.
func DecodeForEditing(data []byte) (content string, encode func(string) ([]byte, error)) {
	saved := encodingOf(data)
	content, _ = saved.NewDecoder().String(string(data)) // these decoders replace what they cannot read
	endsInCR := strings.Contains(content, "\r") && !strings.Contains(content, "\n")
	if endsInCR {
		content = strings.ReplaceAll(content, "\r", "\n")
	}
	return content, func(edited string) ([]byte, error) {
		if endsInCR {
			edited = strings.ReplaceAll(edited, "\n", "\r")
		}
		return saved.NewEncoder().Bytes([]byte(edited))
	}
}

func encodingOf(data []byte) encoding.Encoding {
	for _, marked := range markedEncodings {
		if bytes.HasPrefix(data, []byte(marked.mark)) {
			return marked.encoding
		}
	}
	if utf8.Valid(data) {
		return unicode.UTF8
	}
	return charmap.Windows1252
}
