package workspace

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASoleEditIsOneFilesContent(t *testing.T) {
	for work, want := range map[string]bool{
		`printf 'x\r\ny' > a`:         true,
		"echo x >> a; echo x >> d/b":  false,
		"echo x > new":                false,
		"rm a":                        false,
		"echo x >> a; chmod +x a":     false,
		"echo x >> a; mv a elsewhere": false,
	} {
		edit, isSole, err := newApplyBench(t, "echo old > a", work).source.SoleEdit(t.Context(), "base", "result")
		require.NoError(t, err)
		require.Equal(t, want, isSole, work)
		if want {
			require.Equal(t, Edit{"a", "old\n", "x\r\ny"}, edit)
		}
	}
}
