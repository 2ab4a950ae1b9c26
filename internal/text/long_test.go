package text

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALongTextIsReadNoFurtherOnceItsContextHasEnded(t *testing.T) {
	lines := strings.NewReader(strings.Repeat("a line\n", blockSize))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	visited := 0
	err := Until(ctx, Stored{io.NewSectionReader(lines, 0, lines.Size())}).Blocks(func(string) error {
		visited++
		cancel()
		return nil
	})
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, 1, visited)
}
