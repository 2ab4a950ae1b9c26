package preview

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/client/clienttest"
	"github.com/synod/synod/internal/store"
)

func previewOf(t *testing.T, c client.Client, options client.Options) *Preview {
	t.Helper()
	request, err := c.Request(t.Context(), options)
	require.NoError(t, err)
	p, err := Of(t.Context(), request)
	require.NoError(t, err)
	return p
}

func TestAPreviewKeepsNothingUntilItsPromptsAreSaved(t *testing.T) {
	c := clienttest.New(t)
	p := previewOf(t, c, client.Options{Type: "review", Brief: "mind the pager"})
	require.Empty(t, p.Branches)
	require.Len(t, p.Prompts, 2)
	require.Empty(t, p.Prompts[0].File)
	require.NoDirExists(t, p.dir)
	runs, err := c.Home.Runs()
	require.NoError(t, err)
	require.Empty(t, runs)

	stale := filepath.Join(p.dir, "earlier.md")
	require.NoError(t, store.Write(stale, nil))
	require.NoError(t, p.SavePrompts())
	require.NoFileExists(t, stale)
	saved, err := os.ReadFile(p.Prompts[0].File)
	require.NoError(t, err)
	require.Contains(t, string(saved), "mind the pager")
	require.Len(t, saved, p.Prompts[0].Bytes)
}

func TestBranchesHavePlaceholdersForWhatIsNotKnownYet(t *testing.T) {
	p := previewOf(t, clienttest.New(t), client.Options{Type: "ship", Brief: "add it", Task: "k", Checks: []string{"true"}})
	require.Equal(t, []string{"synod/k-RUN", "synod/stages/RUN/STAGE"}, []string(p.Branches))
}
