package text

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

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
	enc := detectEncoding(data)
	name := fmt.Sprint(enc)
	if !strings.HasPrefix(name, "UTF-16") && !strings.HasPrefix(name, "UTF-32") || plainRun.Match(data) {
		return Source{}, false
	}
	decoded, err := enc.NewDecoder().Bytes(data)
	if err != nil {
		return Source{}, false
	}
	again, err := enc.NewEncoder().Bytes(decoded)
	name, _, _ = strings.Cut(name, " ")
	return Source{Data: decoded, Wide: name}, err == nil && bytes.Equal(again, data)
}

// DecodeSource is Decode for a file of a repository, which may hold NUL bytes and still be code.
func DecodeSource(data []byte) string {
	source, _ := ReadSource(data)
	// Decode would take these two bytes for a byte order mark, though what follows is not UTF-16.
	content := bytes.TrimPrefix(bytes.TrimPrefix(source.Data, []byte{0xFF, 0xFE}), []byte{0xFE, 0xFF})
	decoded, _ := Decode(bytes.ReplaceAll(content, []byte{0}, nil))
	return decoded
}
