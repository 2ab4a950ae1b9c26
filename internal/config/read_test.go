package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// endless counts what is read of it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return copy(p, strings.Repeat("y", len(p))), nil
}

func TestALimitAppliesBeforeTheInputIsReadWhole(t *testing.T) {
	var stream endless
	_, err := ReadTextFrom("the pipe", &stream, RulesLimit)
	require.EqualError(t, err, "the pipe is longer than 200 KB, the limit for rules")
	require.Less(t, stream.read, 2<<20)
}

func TestALimitIsOnTheTextAndNotOnItsEncoding(t *testing.T) {
	inUTF32 := func(letters int) *strings.Reader {
		return strings.NewReader("\xff\xfe\x00\x00" + strings.Repeat("y\x00\x00\x00", letters))
	}
	decoded, err := ReadTextFrom("f", inUTF32(RulesLimit.Bytes), RulesLimit)
	require.NoError(t, err)
	require.Len(t, decoded.Text, RulesLimit.Bytes)
	_, err = ReadTextFrom("f", inUTF32(RulesLimit.Bytes+1), RulesLimit)
	require.ErrorContains(t, err, "longer than 200 KB")
}

func TestTheConfigNamesTheFilesWhoseEncodingWasAssumed(t *testing.T) {
	home, project := sources(t, "# caf\xe9\n", "# th\xe9\n")
	cfg, err := Load(home, project, nil)
	require.NoError(t, err)
	require.Len(t, cfg.Notes, 2)
	require.Contains(t, cfg.Notes[0], home.ConfigFile+" is not UTF-8, so it was read as Windows-1252")
	require.Contains(t, cfg.Notes[1], ".synod/config.toml is not UTF-8")
}
