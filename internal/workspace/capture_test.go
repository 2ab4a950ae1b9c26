package workspace

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

// buildCheckoutOf returns a build checkout that is set up on the snapshot of what the script leaves, and that commit.
func buildCheckoutOf(t *testing.T, script string, include ...string) (BuildCheckout, string) {
	t.Helper()
	source, snapshot := snapshotOf(t, helpers+script)
	checkout := source.BuildCheckout(t.TempDir())
	contents := Contents{Commit: snapshot.Commit, SetupConfig: run.SetupConfig{Include: include}}
	_, err := checkout.Restore(t.Context(), contents)
	require.NoError(t, err)
	require.NoError(t, checkout.Seal(t.Context(), contents))
	return checkout, snapshot.Commit
}

func TestCaptureSaysWhatItCannotCommit(t *testing.T) {
	checkout, _ := buildCheckoutOf(t, `sub module x; git add module 2>/dev/null; echo 1 > d/ignored`, "d/ignored")
	sh(t, checkout.Work(), helpers+`
		mkdir -p new/deep empty/inside cache; touch new/deep/kept new/deep/ignored cache/ignored module/new
		sub new/nested x; mkfifo pipe; head -c 10485761 /dev/zero > new/huge; echo 2 > d/ignored`)
	report, err := checkout.Capture(t.Context(), []string{"d/ignored"})
	require.NoError(t, err)
	require.Equal(t, []string{"new/deep/kept"}, report.Changed)
	require.Equal(t, map[string]Cause{
		"cache/": CauseIgnored, "d/ignored": CauseIncluded, "new/deep/ignored": CauseIgnored, "empty/": CauseEmpty,
		"module/": CauseSubmodule, "new/nested/": CauseNested, "pipe": CauseSpecial, "new/huge": CauseTooLarge,
	}, report.Causes)
	require.Len(t, report.Untracked, len(report.Causes))
}

func TestNarrowKeepsOnlyTheNamedChanges(t *testing.T) {
	checkout, commit := buildCheckoutOf(t, "")
	sh(t, checkout.Work(), `rm -r d; echo file > d; mv a moved; echo x > 'ü stray'; echo more >> .gitignore`)
	report, err := checkout.Capture(t.Context(), nil)
	require.NoError(t, err)
	added, err := checkout.source.Added(t.Context(), commit, report.Tree)
	require.NoError(t, err)
	require.Equal(t, []string{"d", "ü stray"}, added)

	for _, paths := range [][]string{nil, {"d/b"}, {".gitignore", "d", "d/b"}} {
		tree, err := checkout.Narrow(t.Context(), commit, report.Tree, paths)
		require.NoError(t, err)
		changed, err := checkout.source.Changed(t.Context(), commit, tree)
		require.NoError(t, err)
		require.Equal(t, paths, changed)
	}
}

func TestAMovedFileStaysInTheCommit(t *testing.T) {
	if testing.Short() {
		t.Skip("makes a repository for each case")
	}
	const large = "head -c 10485761 /dev/zero > big; git add big"
	const jar = "echo j > d/j.jar; git add d; echo '*.jar' > .gitignore"
	for name, test := range map[string]struct{ before, work, want string }{
		"large":                  {large, "mkdir n; mv big n/big", "n/big"},
		"large and edited":       {large, "mv big other; echo x >> other", "other"},
		"ignored":                {jar, "mv d core", "core/j.jar"},
		"ignored and edited":     {jar, "mv d core; echo x >> core/j.jar", "core/j.jar"},
		"to an ignored place":    {"", "mkdir ignored; mv a ignored/kept; echo x > ignored/not", "ignored/kept"},
		"empty, with its folder": {"touch d/empty; git add d", "mv d ignored", "ignored/empty"},
		"a folder to a file":     {"", "mv d/b t; rmdir d; mv t d", "d"},
		"only in case":           {"git config core.ignoreCase true", "mv a A", "A"},
		"its folder's case":      {"git config core.ignoreCase true; touch d/c", "mkdir D; mv d/b D", "D/b"},
	} {
		checkout, commit := buildCheckoutOf(t, test.before)
		sh(t, checkout.Work(), test.work)
		report, err := checkout.Capture(t.Context(), nil)
		require.NoError(t, err, name)
		added := sh(t, checkout.source.Root, "git diff-tree -r --name-only --diff-filter=A "+commit+" "+report.Tree)
		require.Contains(t, strings.Fields(added), test.want, name)
		require.NotContains(t, added, "ignored/not", name)
	}
}

func TestWhatIsOnlyInTheIndexIsCommitted(t *testing.T) {
	if testing.Short() {
		t.Skip("makes a repository for each case")
	}
	const withCRLF = `printf 'x\r\n' > dos; git add dos`
	const attributes = `echo '* text=auto' > .gitattributes; `
	for name, test := range map[string]struct{ before, work, show, want string }{
		"renormalized":     {withCRLF, attributes + "git add --renormalize .", "git show $tree:dos", "x\n"},
		"not renormalized": {withCRLF, attributes + "echo y >> dos; git add -A", "git show $tree:dos", "x\r\ny\n"},
		"a mode, where git ignores those of files": {
			"git config core.fileMode false", "git update-index --chmod=+x a",
			"git ls-tree --format='%(objectmode)' $tree a", executableMode + "\n",
		},
		"a mode that the file has lost again": {
			"", "chmod +x a; git add a; chmod -x a", "git ls-tree --format='%(objectmode)' $tree a", regularMode + "\n",
		},
	} {
		checkout, _ := buildCheckoutOf(t, test.before)
		sh(t, checkout.Work(), test.work)
		report, err := checkout.Capture(t.Context(), nil)
		require.NoError(t, err, name)
		require.Equal(t, test.want, sh(t, checkout.source.Root, "tree="+report.Tree+"; "+test.show), name)
	}
}

func TestABuildCheckoutHasTheFilesAsTheUserDoes(t *testing.T) {
	checkout, _ := buildCheckoutOf(t, `
		printf '*.bat eol=crlf\n*.ps1 working-tree-encoding=UTF-16\n*.c ident\n' > .gitattributes
		printf 'x\r\n' > a.bat; echo w | iconv -t UTF-16 > a.ps1; echo '$Id$' > a.c
		git add -A; git commit -qm more; git config core.autocrlf true; rm a a.*; git checkout -q .`)
	const show = "cat a a.bat a.ps1 a.c; git status --porcelain"
	require.Equal(t, sh(t, checkout.source.Root, show), sh(t, checkout.Work(), show))

	sh(t, checkout.Work(), `echo plain > a.ps1; printf 'y\r\n' >> a.bat`)
	report, err := checkout.Capture(t.Context(), nil)
	require.NoError(t, err)
	require.Equal(t, map[string]Cause{"a.ps1": CauseEncoding}, report.Causes)
	require.Equal(t, "x\ny\n", sh(t, checkout.source.Root, "git show "+report.Tree+":a.bat"))
}

func TestABranchLosesOnlySynodsOwnCommits(t *testing.T) {
	source, _ := snapshotOf(t, "")
	child := func(message string) string {
		return strings.TrimSpace(sh(t, source.Root, "git commit-tree -p HEAD -m "+message+" HEAD^{tree}"))
	}
	first, second, theirs := child("first"), child("second"), child("theirs")
	require.NoError(t, source.SetBranch(t.Context(), "b", first))
	require.NoError(t, source.SetBranch(t.Context(), "b", second, first))
	sh(t, source.Root, "git switch -q b")
	require.ErrorContains(t, source.SetBranch(t.Context(), "b", first, second), "is checked out")
	sh(t, source.Root, "git reset -q "+theirs+"; git switch -q --detach")
	require.ErrorContains(t, source.SetBranch(t.Context(), "b", first, second), "somebody has moved")
	require.Equal(t, theirs+"\n", sh(t, source.Root, "git rev-parse b"))
}
