package table

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACellCannotBreakTheLayout(t *testing.T) {
	var out strings.Builder
	require.NoError(t, Write(&out, [][]string{{"ID", "TEXT"}, {"a\tlong\nid", "\x1b[31mred"}}))
	require.Equal(t, "ID         TEXT\na long id  red\n", out.String())
}
