package text

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func TestEachLineEmptiesOnlyALineThatIsTooLong(t *testing.T) {
	var visits []string
	visit := func(line []byte, length int64) { visits = append(visits, fmt.Sprintf("%q %d", line, length)) }
	require.NoError(t, EachLine(strings.NewReader("a\n\n"+strings.Repeat("x", MaxLine)+"\nlast"), visit))
	require.Equal(t, []string{`"a\n" 2`, `"\n" 1`, `"" 16777217`, `"last" 4`}, visits)

	visits = nil
	broken := io.MultiReader(strings.NewReader("cut"), iotest.ErrReader(io.ErrClosedPipe))
	require.ErrorIs(t, EachLine(broken, visit), io.ErrClosedPipe)
	require.Equal(t, []string{`"cut" 3`}, visits)
}
