package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

var longLimit = Limit{Bytes: 2 * maxHeld, Kind: "an input"}

func TestALongTextIsReadInBlocksOfWholeLines(t *testing.T) {
	const lines = maxHeld/100 + 1
	line := strings.Repeat("x", 99)
	for name, test := range map[string]struct {
		saved, want string
		assumed     bool
	}{
		"CRLF":                           {saved: strings.Repeat(line+"\r\n", lines), want: strings.Repeat(line+"\n", lines)},
		"CR alone":                       {saved: strings.Repeat(line+"\r", lines), want: strings.Repeat(line+"\n", lines)},
		"Windows-1252 only near the end": {saved: strings.Repeat(line+"\n", lines) + "caf\xe9\n", want: strings.Repeat(line+"\n", lines) + "café\n", assumed: true},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "log")
			require.NoError(t, os.WriteFile(path, []byte(test.saved), 0o600))
			fromFile, err := OpenText(path, longLimit)
			require.NoError(t, err)
			fromPipe, err := OpenTextFrom("the pipe", strings.NewReader(test.saved), longLimit)
			require.NoError(t, err)
			for _, file := range []*text.File{fromFile, fromPipe} {
				var got []byte
				require.NoError(t, file.Blocks(func(block string) error {
					require.Less(t, len(block), maxHeld/8)
					require.True(t, block == "" || strings.HasSuffix(block, "\n"))
					got = append(got, block...)
					return nil
				}))
				require.Equal(t, run.Digest([]byte(test.want)), run.Digest(got))
				require.Equal(t, test.assumed, file.Assumed)
			}
		})
	}
}

func TestALongStreamIsRefusedAtItsLimitAndLeavesNoFile(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	_, err := OpenTextFrom("the pipe", &endless{}, longLimit)
	require.EqualError(t, err, "the pipe is longer than 16 MB, the limit for an input")
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	require.Empty(t, left)

	t.Setenv("TMPDIR", filepath.Join(temp, "missing"))
	_, err = OpenTextFrom("the pipe", &endless{}, longLimit)
	require.ErrorContains(t, err, "cannot keep the pipe in a temporary file")
}

func TestALongFileThatIsRotatedMeanwhileIsReadAsItWas(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	require.NoError(t, os.WriteFile(path, []byte(strings.Repeat("line\n", maxHeld/4)), 0o600))
	file, err := OpenText(path, longLimit)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(path, 0))
	lines := 0
	require.NoError(t, file.Blocks(func(block string) error {
		lines += strings.Count(block, "line\n")
		return nil
	}))
	require.Equal(t, maxHeld/4, lines)
}
