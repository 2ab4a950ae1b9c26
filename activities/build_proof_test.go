package activities

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/proof"
	"github.com/synod/synod/internal/store"
)

func TestOnlyTheTestsGoOnTheStartingCommit(t *testing.T) {
	const module = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn two() {}\n}\n"
	b := newBuildRun(t)
	b.edit("before", map[string]string{"lib.rs": "fn one() {}\n", "tests/gone.rs": "gone\n"})
	b.base = b.commit("before", nil).Commit
	dir := b.edit("one", map[string]string{"a.txt": "work\n", "lib.rs": "fn two() {}\n" + module, "tests/new.rs": "new\n"})
	require.NoError(t, os.Remove(filepath.Join(dir, "tests/gone.rs")))
	commit := b.commit("one", nil).Commit

	commands, err := store.PutByContent(b.folder, store.CallInputsDir, []build.Check{{Name: "test", Run: "true"}})
	require.NoError(t, err)
	request := TestsRequest{Step: b.step("one"), Commands: commands, Results: []build.CheckResult{{Check: "test", Passed: true}}}
	request.Seat = ""
	request.Commit = commit
	progress, err := b.SeparateTests(t.Context(), request)
	require.NoError(t, err)

	require.Equal(t, "M\tlib.rs\nD\ttests/gone.rs\nA\ttests/new.rs", b.git("diff", "--name-status", b.base, progress.Next))
	require.Equal(t, "fn one() {}\n\n"+module, b.git("show", progress.Next+":lib.rs")+"\n")
	attempt, err := store.GetJSON[proof.Attempt](b.folder, progress.File)
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"lib.rs", "tests/new.rs"}, attempt.Tests)
	require.FileExists(t, filepath.Join(dir, "tests/new.rs"))
}
