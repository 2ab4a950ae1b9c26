package workspace

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

// workshopOf returns a workshop that is set up on the snapshot of what the script leaves, and that commit.
func workshopOf(t *testing.T, script string, include ...string) (Workshop, string) {
	t.Helper()
	source, snapshot := snapshotOf(t, helpers+script)
	workshop := source.Workshop(t.TempDir())
	blueprint := Blueprint{Commit: snapshot.Commit, Furnishing: run.Furnishing{Include: include}}
	_, err := workshop.Restore(t.Context(), blueprint)
	require.NoError(t, err)
	require.NoError(t, workshop.Seal(t.Context(), blueprint))
	return workshop, snapshot.Commit
}

func TestCaptureSaysWhatItCannotCommit(t *testing.T) {
	workshop, _ := workshopOf(t, `sub module x; git add module 2>/dev/null; echo 1 > d/ignored`, "d/ignored")
	sh(t, workshop.Work(), helpers+`
		mkdir -p new/deep empty/inside cache; touch new/deep/kept new/deep/ignored cache/ignored module/new
		sub new/nested x; mkfifo pipe; head -c 10485761 /dev/zero > new/huge; echo 2 > d/ignored`)
	audit, err := workshop.Capture(t.Context(), []string{"d/ignored"})
	require.NoError(t, err)
	require.Equal(t, []string{"new/deep/kept"}, audit.Changed)
	require.Equal(t, map[string]Cause{
		"cache/": CauseIgnored, "d/ignored": CauseIgnored, "new/deep/ignored": CauseIgnored, "empty/": CauseEmpty,
		"module/": CauseSubmodule, "new/nested/": CauseNested, "pipe": CauseSpecial, "new/huge": CauseTooLarge,
	}, audit.Causes)
	require.Len(t, audit.Untracked, len(audit.Causes))
}

func TestNarrowKeepsOnlyTheNamedChanges(t *testing.T) {
	workshop, commit := workshopOf(t, "")
	sh(t, workshop.Work(), `rm -r d; echo file > d; mv a moved; echo x > 'ü stray'; echo more >> .gitignore`)
	audit, err := workshop.Capture(t.Context(), nil)
	require.NoError(t, err)
	added, err := workshop.source.Added(t.Context(), commit, audit.Tree)
	require.NoError(t, err)
	require.Equal(t, []string{"d", "ü stray"}, added)

	for _, paths := range [][]string{nil, {"d/b"}, {".gitignore", "d", "d/b"}} {
		tree, err := workshop.Narrow(t.Context(), commit, audit.Tree, paths)
		require.NoError(t, err)
		changed, err := workshop.source.Changed(t.Context(), commit, tree)
		require.NoError(t, err)
		require.Equal(t, paths, changed)
	}
}
