package text

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDecode(t *testing.T) {
	for name, saved := range map[string]string{
		"UTF-8":            "abc é\nd",
		"with BOM":         "\xef\xbb\xbfabc é\r\nd",
		"old Mac":          "abc é\rd",
		"Windows-1252":     "abc \xe9\r\nd",
		"UTF-16LE":         "\xff\xfea\x00b\x00c\x00 \x00\xe9\x00\n\x00d\x00",
		"UTF-16BE":         "\xfe\xff\x00a\x00b\x00c\x00 \x00\xe9\x00\n\x00d",
		"UTF-16LE, no BOM": "a\x00b\x00c\x00 \x00\xe9\x00\n\x00d\x00",
	} {
		got, isText := Decode([]byte(saved))
		require.True(t, isText, name)
		require.Equal(t, "abc é\nd", got, name)
	}
	_, isText := Decode([]byte("\x7fELF\x02\x01\x01\x00\x00\x00\x00"))
	require.False(t, isText)
}

func TestLastJSONObject(t *testing.T) {
	for said, want := range map[string]string{
		`{"a": {"b": 1}}`: `{"a": {"b": 1}}`,
		"Like {\"a\": 1}, or func() { x }:\n```json\n{\"a\": \"}{\"}\n```\nDone {.": `{"a": "}{"}`,
		`{"open: {"a": 2}`: `{"a": 2}`,
		`no object [1]`:    ``,
		`{"cut": "` + strings.Repeat("x", 5000) + `", "inner": {"summary": "part"}, "more`: ``,
		strings.Repeat(`{"a":`, 200_000): ``,
	} {
		got, found := LastJSONObject(said)
		require.Equal(t, want, string(got))
		require.Equal(t, want != "", found)
	}
}

func TestForeignTextCannotSteerATerminal(t *testing.T) {
	require.Equal(t, "red title\tx\ny", Safe("\x1b[31mred \x1b]0;owned\atitle\u202e\u009b\r\tx\ny"))
	require.Equal(t, "äö…", Clip("äöüß", 3))
	require.Equal(t, "äöü", Clip("äöü", 3))
}
