package secret

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"
)

// scrubbed appends the writes to a new file, scrubs after each, and returns what the file then holds.
func scrubbed(t require.TestingT, path string, mask Mask, writes ...string) string {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(t, err)
	defer file.Close()
	scrubber := mask.Scrubber(path)
	for _, write := range writes {
		_, err := file.WriteString(write)
		require.NoError(t, err)
		require.NoError(t, scrubber.Scrub(false))
	}
	require.NoError(t, scrubber.Scrub(true))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// cut splits a text between characters, at random.
func cut(t *rapid.T, text string) []string {
	var parts []string
	for rest := []rune(text); len(rest) > 0; {
		length := rapid.IntRange(1, min(len(rest), 40)).Draw(t, "length")
		parts, rest = append(parts, string(rest[:length])), rest[length:]
	}
	return parts
}

func TestASecretAcrossTwoReadsIsScrubbed(t *testing.T) {
	filler := strings.Repeat(".", chunkSize-3)
	got := scrubbed(t, filepath.Join(t.TempDir(), "stream"), In("TOKEN=abc-12345"), filler+"abc-12345 abc-", "12345")
	require.Equal(t, "********* *********", got[len(filler):])
}

func TestScrubbingDoesNotDependOnHowTheOutputIsWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stream")
	mask := In("A_TOKEN=made-up-1", "B_TOKEN=made-up-1-and-more", "C_SECRET=ab\ncd-made-up\nef", `D_TOKEN={"k1":"v1","n":12}`)
	lines := []string{
		"made-up-1", "made-up-1-and-more", "x ab\ncd-made-up\nef y", `{"a":"made\u002dup-1","b":{"k1":"v1","n":12}}`,
		strings.Repeat("plain ", 30),
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 1, 8).Draw(t, "lines"), "\n")
		require.Equal(t, mask.Text(text), scrubbed(t, path, mask, cut(t, text)...))
	})
}

func TestASecretIsScrubbedFromStreamedPieces(t *testing.T) {
	const value = `pä"ss-made-up-123`
	path := filepath.Join(t.TempDir(), "stream")
	formats := [][2]string{
		{"event.delta.text", `{"type":"stream_event","event":{"index":0,"delta":{"type":"text_delta","text":%s}}}`},
		{"event.delta.partial_json", `{"event": {"delta": {"type": "input_json_delta", "partial_json": %s}}}`},
		{"event.delta.thinking", `{"event":{"delta":{"type":"thinking_delta","thinking":%s}}}`},
		{"content", `{"type":"message","role":"assistant","content":%s,"delta":true}`},
		{"step_update.text_delta", `{"event":"step_update","step_update":{"text_delta":%s}}`},
	}
	rapid.Check(t, func(t *rapid.T) {
		format := rapid.SampledFrom(formats).Draw(t, "format")
		var events []string
		for _, piece := range cut(t, `{"summary":`+quoted(t, "It is "+value+".")+`}`) {
			encoded, _ := json.Marshal(piece)
			events = append(events, fmt.Sprintf(format[1], encoded)+"\n", `{"type":"ping","text":"no piece"}`+"\n")
		}
		joined := ""
		for line := range strings.Lines(scrubbed(t, path, In("DB_PASSWORD="+value), events...)) {
			require.True(t, json.Valid([]byte(line)), line)
			joined += gjson.Get(line, format[0]).String()
		}
		require.True(t, json.Valid([]byte(joined)), joined)
		require.Regexp(t, `^It is \*+\.$`, gjson.Get(joined, "summary").String())
	})
}

func BenchmarkHide(b *testing.B) {
	var env []string
	for i := range 20 {
		env = append(env, fmt.Sprintf("TOKEN_%d=made-up-%d-1234567890", i, i))
	}
	mask := In(env...)
	data := []byte(strings.Repeat(`{"type":"user","content":"func a() {\n\treturn \"100%d\\n\"\n}"}`+"\n", 1<<14))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		mask.Hide(data)
	}
}
