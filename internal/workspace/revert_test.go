package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRevertLeavesNothingForTheWriteCheck(t *testing.T) {
	if testing.Short() {
		t.Skip("makes a checkout for each case")
	}
	source, snapshot := snapshotOf(t, "")
	outside := t.TempDir()
	for script, want := range map[string][]string{
		"true": nil,
		"cp -p a ../k; echo eno >a; touch -r ../k a": {"a"},
		"rm -r d; chmod +x a":                        {"a", "d/b"},
		"rm -r d; ln -s " + outside + " d":           {"d/b"},
		"rm a; mkdir -p a/deep; touch a/deep/er":     {"a"},
		"chmod 0 d":                                  nil,
		"chmod -R a-w .":                             {".gitignore", "a", "d/b"},
		"rm a; chmod 555 .":                          {"a"},
		"git commit -q --allow-empty -m x; git config core.fsmonitor planted": nil,
		"rm .git; git init -q": nil,
	} {
		checkout := source.Checkout(t.TempDir())
		require.NoError(t, checkout.Prepare(t.Context(), snapshot.Commit, snapshot.Commit))
		sh(t, checkout.Work(), "echo kept > new; "+script)

		reverted, err := checkout.Revert(t.Context(), snapshot.Commit)
		require.NoError(t, err, script)
		require.Equal(t, want, reverted, script)
		shown := sh(t, checkout.Work(), "cat a d/b new; git status --short; git diff base; git config core.fsmonitor || true")
		require.Empty(t, sh(t, checkout.Work(), "find . -type d ! -perm -700"), script)
		require.Equal(t, "one\ntwo\nkept\n?? new\n", shown, script)

		reverted, err = checkout.Revert(t.Context(), snapshot.Commit)
		require.NoError(t, err, script)
		require.Empty(t, reverted, script)
		report, err := checkout.CheckWrites(t.Context())
		require.NoError(t, err, script)
		require.Equal(t, WriteReport{Untracked: []string{"new"}}, report, script)
	}
	require.NoFileExists(t, filepath.Join(outside, "b"))
}

func TestACallThatBeganWithTheFormerGitDirectoryIsCheckedThere(t *testing.T) {
	source, snapshot := snapshotOf(t, "")
	checkout := source.Checkout(t.TempDir())
	require.NoError(t, checkout.Prepare(t.Context(), snapshot.Commit, ""))
	former := checkout.path(formerGitDir)
	require.NoError(t, os.Rename(checkout.AgentGitDir(), former))
	require.NoError(t, writePlain(filepath.Join(checkout.Work(), ".git"), "gitdir: "+former+"\n"))

	report, err := checkout.CheckWrites(t.Context())
	require.NoError(t, err)
	require.Empty(t, report.Violations)

	require.NoError(t, checkout.Prepare(t.Context(), snapshot.Commit, ""))
	require.NoDirExists(t, former)
	require.Equal(t, ".git", filepath.Base(checkout.AgentGitDir()))
}
