package text

import (
	"math/rand/v2"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestReveal(t *testing.T) {
	for line, want := range map[string]string{
		"\tplain é 日本 ⚠️":      "\tplain é 日本 ⚠️",
		"\ufeffa\u200db\u202e": "<U+FEFF>a<U+200D>b<U+202E>",
		"a\x00b\rc\u00a0":      "a<U+0000>b<U+000D>c<U+00A0>",
		"é caf\xe9":            "é caf<0xE9>",
		"<U+200B> <b>":         "<U+003C>U+200B> <b>",
	} {
		shown := Reveal(line, false)
		require.Equal(t, want, shown)
		file := DecodeSource([]byte(line + "\n"))
		require.Equal(t, file, Unreveal(shown)+"\n", "a quote of the diff is found in the file")
	}
	require.Equal(t, "café<0x81>", Reveal("caf\xe9\x81", true))
}

func TestDifferentLinesNeverReadTheSame(t *testing.T) {
	pieces := []string{"a", "é", "\xe9", "\xc3", "\r", "\x00", "\u200d", "\ufffd", "<", "U+000D>", "0xE9>", "U+003C>"}
	random, lines := rand.New(rand.NewPCG(1, 2)), map[string]string{}
	for range 20000 {
		line := ""
		for range random.IntN(5) {
			line += pieces[random.IntN(len(pieces))]
		}
		shown := Reveal(line, false)
		require.True(t, utf8.ValidString(shown))
		if other, seen := lines[shown]; seen {
			require.Equal(t, other, line)
		}
		lines[shown] = line
	}
}

func TestReadSource(t *testing.T) {
	for data, want := range map[string]Source{
		"x = 1 # \x00\n":                 {Data: []byte("x = 1 # \x00\n")},
		"\xff\xfeh\x00i\x00\r\x00\n\x00": {Data: []byte("\ufeffhi\r\n"), Wide: "UTF-16LE"},
		"\x00h\x00i\x00\n":               {Data: []byte("hi\n"), Wide: "UTF-16BE"},
		"\xff\xfe\x00\x00h\x00\x00\x00":  {Data: []byte("\ufeffh"), Wide: "UTF-32LE"},
	} {
		source, isText := ReadSource([]byte(data))
		require.True(t, isText, "%q", data)
		require.Equal(t, want, source)
	}
	disguised := "\xff\xfe\n\x00\nrm -rf /home/somebody/work\n"
	source, isText := ReadSource([]byte(disguised))
	require.True(t, isText)
	require.Equal(t, Source{Data: []byte(disguised)}, source)

	_, isText = ReadSource([]byte("\x7fELF\x02\x01\x01\x00\x00\x00\xb7\x00"))
	require.False(t, isText)
}
