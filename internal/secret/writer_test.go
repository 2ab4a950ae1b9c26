package secret

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWriterHidesASecretWhereverItsTextIsDivided(t *testing.T) {
	const value = "first line\nsecond line"
	mask := Mask{{Name: "key", Value: value}}
	firstWrite := chunkSize + mask.reach() // after which all up to chunkSize is passed on
	for _, start := range []int{chunkSize - len("first line\n"), firstWrite - len("first line\n"), firstWrite - 3} {
		whole := strings.Repeat("\n", start) + value + strings.Repeat("\n", mask.reach())
		var got bytes.Buffer
		writer := mask.Writer(&got)
		for _, part := range []string{whole[:firstWrite], whole[firstWrite:]} {
			_, err := writer.Write([]byte(part))
			require.NoError(t, err)
			require.Positive(t, got.Len())
		}
		require.NoError(t, writer.Close())
		require.Equal(t, len(whole), got.Len())
		require.Equal(t, "**********\n***********", strings.TrimSpace(got.String()), "from byte %d", start)
	}
}

func TestAWriterHoldsLittleOfALongText(t *testing.T) {
	var got bytes.Buffer
	writer := Mask{{Name: "key", Value: "a secret"}}.Writer(&got)
	block := bytes.Repeat([]byte("log\n"), chunkSize/16)
	for range 20 {
		_, err := writer.Write(block)
		require.NoError(t, err)
		require.Less(t, len(writer.held), 2*chunkSize)
	}
}
