package text

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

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
}

func TestClipCountsCharacters(t *testing.T) {
	for s, want := range map[string]string{"": "", "äöü": "äöü", "äöüß": "äö…"} {
		require.Equal(t, want, Clip(s, 3))
	}
}
