package text

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestDecodeReadsEveryEncodingOfTheManual(t *testing.T) {
	texts := []string{
		"abc é\nd",
		"café",
		"„Gruß“ – 5 €\n", // in Windows-1252, two of these bytes are valid UTF-8
		strings.Repeat("A long start in plain ASCII.\n", 500) + "café\n",
		"<meta charset=\"koi8-r\"> é\n",
	}
	for name, enc := range map[string]encoding.Encoding{
		"UTF-8":             unicode.UTF8,
		"UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE":          unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":          unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"UTF-32LE":          utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		"UTF-32BE":          utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
		"Windows-1252":      charmap.Windows1252,
	} {
		for _, want := range texts {
			for _, end := range []string{"\n", "\r\n", "\r"} {
				saved, err := enc.NewEncoder().String(strings.ReplaceAll(want, "\n", end))
				require.NoError(t, err)
				got, isText := Decode([]byte(saved))
				require.True(t, isText, name)
				require.Equal(t, Decoded{Text: want, Assumed: name == "Windows-1252"}, got, name)
			}
		}
	}
}

func TestDecodeAssumesNothingOfShortOrPlainText(t *testing.T) {
	for _, plain := range []string{"", "a", "ab", "abc", "日本 🚀", "\x1b[31mred"} {
		got, isText := Decode([]byte(plain))
		require.True(t, isText)
		require.Equal(t, Decoded{Text: plain}, got)
		require.Empty(t, got.Notes("f"))
	}
}

func TestDecodeRefusesWhatItWouldHaveToGuess(t *testing.T) {
	for name, saved := range map[string]string{
		"a program":            "\x7fELF\x02\x01\x01\x00\x00\x00\x00",
		"UTF-16 with no mark":  "a\x00b\x00c\x00\xe9\x00",
		"a mark that is false": "\xef\xbb\xbfcaf\xe9\n",
	} {
		_, isText := Decode([]byte(saved))
		require.False(t, isText, name)
	}
}
