package demo

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/intake"
)

func TestTheBugsAreRealAndNewAndTheFalseAlarmIsFalse(t *testing.T) {
	for title, proof := range proofs {
		source, err := repository(t.Context(), t.TempDir(), reviewed)
		require.NoError(t, err)
		sh := func(script string) error {
			cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
			cmd.Dir = source.Root
			return cmd.Run()
		}
		require.NoError(t, sh("sh shop_test.sh && . ./pages.sh && ! first_on_page 25 0"))
		require.NoError(t, proof.writeTest(source.Root))
		require.Error(t, sh("sh "+proof.test), title)
		require.NoError(t, proof.writeFix(source.Root))
		require.NoError(t, sh("sh "+proof.test+" && sh shop_test.sh"), title)
		require.NoError(t, sh("git switch -qf main && sh "+proof.test), title)
	}
}

func TestOnlyTheInventedFindingQuotesWhatTheSampleLacks(t *testing.T) {
	source, err := repository(t.Context(), t.TempDir(), reviewed)
	require.NoError(t, err)
	for _, findings := range raised {
		for _, f := range findings {
			code, err := os.ReadFile(filepath.Join(source.Root, f.Evidence[0].Path))
			require.NoError(t, err)
			require.Equal(t, f.Title != invented.Title, strings.Contains(string(code), f.Evidence[0].Quote), f.Title)
		}
	}
}

func TestWithoutASandboxTheDemoGoesOnAndSaysWhatItLacks(t *testing.T) {
	var request intake.Request
	askForProofs(&request, errors.New("bwrap is not on the PATH"))
	require.False(t, request.Prove)
	require.Contains(t, request.Notes[0], "only in a sandbox, and bwrap is not on the PATH.")
}
