package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func snapshotOf(t *testing.T, script string) (Source, run.Snapshot) {
	t.Helper()
	config := filepath.Join(t.TempDir(), "gitconfig")
	require.NoError(t, store.Write(config, []byte("[user]\nname = test\nemail = test@example.com\n")))
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := t.TempDir()
	sh(t, dir, "git init -q; mkdir d; echo one > a; echo two > d/b; echo ignored > .gitignore; git add -A; git commit -qm base\n"+script)
	source, err := Discover(t.Context(), dir)
	require.NoError(t, err)
	snapshot, err := source.Snapshot(t.Context(), filepath.Join(t.TempDir(), "index"), t.TempDir())
	require.NoError(t, err)
	return source, snapshot
}

func TestTheSnapshotIsTheWorkingTree(t *testing.T) {
	source, snapshot := snapshotOf(t, `
		git init -q sub; git -C sub commit -q --allow-empty -m x; git add sub 2>/dev/null; git commit -qm sub; touch sub/dirty
		echo staged > a; git add a; echo unstaged > a; git update-index --assume-unchanged a
		rm d/b; echo new > 'ü new'; touch ignored`)
	require.Equal(t, ".gitignore\na\nsub\nü new\nunstaged\n",
		sh(t, source.Root, "git -c core.quotePath=off ls-tree -r --name-only "+snapshot.Commit+"; git show "+snapshot.Commit+":a"))
	require.Equal(t, run.List[string]{"ü new"}, snapshot.Untracked)
	require.Equal(t, run.List[run.Omission]{{Path: "sub", Reason: "submodule with uncommitted work"}}, snapshot.Omitted)
}

func TestTheWriteCheckCannotBeBlinded(t *testing.T) {
	source, snapshot := snapshotOf(t, "")
	checkout, planted := source.Checkout(t.TempDir()), filepath.Join(t.TempDir(), "planted")
	for script, want := range map[string]WriteReport{
		"cp -p a ../keep; echo eno > a; touch -r ../keep a":                                                 {Violations: []string{"a"}},
		"git update-index --assume-unchanged a; echo x > a":                                                 {Violations: []string{"a"}},
		"git config core.fsmonitor 'touch " + planted + "'; chmod +x d/b":                                   {Violations: []string{"d/b"}},
		"echo '* filter=x' > .gitattributes; git config filter.x.clean 'touch " + planted + "'; echo x > a": {Violations: []string{"a"}, Untracked: []string{".gitattributes"}},
		"rm -r d; ln -s /tmp d":                                {Violations: []string{"d/b"}, Untracked: []string{"d"}},
		"cp -p d/b d/c; touch -r ../work d; rm d/b; mkdir d/b": {Violations: []string{"d/b"}, Untracked: []string{"d/b/", "d/c"}},
		"cp -a d ../e; touch d/c; touch -r ../e d; rm -r ../e": {Untracked: []string{"d/c"}},
		"chmod 0 d":                        {Violations: []string{"d", "d/b"}},
		"rm a; mkfifo a":                   {Violations: []string{"a"}},
		"git commit -q --allow-empty -m x": {Violations: []string{"HEAD"}},
		"rm .git; git init -q":             {Violations: []string{".git"}},
		"git checkout -qb same; touch a; cp a a2; mv a2 a":                       {},
		"touch ignored; mkdir -p new/deep; touch new/deep/f; chmod 500 new/deep": {Untracked: []string{"ignored", "new/"}},
	} {
		require.NoError(t, checkout.Prepare(t.Context(), snapshot.Commit, ""))
		require.Equal(t, "one\ntwo\n", sh(t, checkout.Work(), "git status --porcelain --ignored; cat a d/b"), "before: "+script)
		sh(t, checkout.Work(), script)
		report, err := checkout.CheckWrites(t.Context())
		require.NoError(t, err, script)
		report.Patch = nil
		require.Equal(t, want, report, script)
		require.NoError(t, checkout.Tidy(report))
		_, err = os.Stat(planted)
		require.ErrorIs(t, err, os.ErrNotExist, script)
	}
}

func TestACheckoutThatHasMovedIsCheckedAsItIsNow(t *testing.T) {
	source, first := snapshotOf(t, "mkdir e; touch e/kept")
	sh(t, source.Root, "chmod +x a; rm -r d; echo file > d; mkdir -p n/m; echo new > n/m/o")
	second, err := source.Snapshot(t.Context(), filepath.Join(t.TempDir(), "index"), t.TempDir())
	require.NoError(t, err)
	checkout := source.Checkout(t.TempDir())
	require.NoError(t, checkout.Prepare(t.Context(), first.Commit, ""))
	kept := sh(t, checkout.Work(), "ls -i e/kept")
	require.NoError(t, checkout.Prepare(t.Context(), second.Commit, ""))
	require.Equal(t, kept, sh(t, checkout.Work(), "git status --porcelain; test -x a; ls -i e/kept; echo x > e/kept; echo x > n/m/o"))
	report, err := checkout.CheckWrites(t.Context())
	require.NoError(t, err)
	require.Equal(t, [][]string{{"e/kept", "n/m/o"}, nil}, [][]string{report.Violations, report.Untracked})
}
