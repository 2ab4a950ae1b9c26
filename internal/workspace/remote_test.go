package workspace

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRemotesAreChosenAndReadAsGitAndGHWould(t *testing.T) {
	source, _ := snapshotOf(t, `git remote add origin hub:me/n; git remote add upstream hub:them/n
		git config url.https://example.com/.insteadOf hub:`)
	target, push, err := source.Remotes(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{"upstream", "origin"}, []string{target, push})
	require.Equal(t, []string{"hub:me/n", "https://example.com/me/n"}, source.Addresses(t.Context(), push))

	for _, key := range []string{"gh-resolved", "glab-resolved", "glab-resolved-base"} {
		sh(t, source.Root, "git config remote.origin."+key+" base")
		target, _, err = source.Remotes(t.Context())
		require.NoError(t, err)
		require.Equal(t, "origin", target, key)
		sh(t, source.Root, "git config remote.origin."+key+" head")
	}
}
