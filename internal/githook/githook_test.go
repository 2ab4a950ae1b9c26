package githook

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/workspace"
)

// recorder stands in for synod. It notes its branch, and the variables that must not reach it.
const recorder = `#!/bin/sh
echo "$4$GIT_DIR$GIT_INDEX_FILE$GIT_AUTHOR_DATE" >> "$WORK/reported"
echo noise; echo noise >&2
`

// world is a folder with a real repository, a home and a stand-in for synod.
type world struct {
	*testing.T
	dir string
}

func newWorld(t *testing.T, setUp string) world {
	t.Helper()
	w := world{t, filepath.Join(resolved(t.TempDir()), "it's here")}
	t.Setenv("WORK", w.dir)
	t.Setenv("GIT_CONFIG_GLOBAL", w.path("gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	require.NoError(t, os.MkdirAll(w.path("repo"), 0o700))
	require.NoError(t, write(w.path("gitconfig"), "[user]\nname = t\nemail = t@example.com\n[init]\ndefaultBranch = main\n", 0o600))
	require.NoError(t, write(w.path("synod"), recorder, executable))
	w.sh(`git init -q; git commit -q --allow-empty -m base
		script() { file=$1; shift; mkdir -p "$(dirname "$file")"; printf '%s\n' "$@" > "$file"; chmod +x "$file"; }
		note='echo ran >> "$WORK/ran"'
		` + setUp)
	_ = os.Remove(w.path("ran"))
	return w
}

func (w world) path(names ...string) string { return filepath.Join(w.dir, filepath.Join(names...)) }

func (w world) sh(script string) string {
	w.Helper()
	cmd := exec.CommandContext(w.Context(), "sh", "-ec", script)
	cmd.Dir = w.path("repo")
	out, err := cmd.CombinedOutput()
	require.NoError(w, err, "%s", out)
	return string(out)
}

func (w world) repo(name string) run.Repository {
	source, err := workspace.Discover(w.Context(), w.path(name))
	require.NoError(w, err)
	return source.Repository
}

func (w world) install(name string, shared bool) (*Hook, error) {
	target := Target{Executable: w.path("synod"), Home: store.At(w.path("home"))}
	_, added, err := Install(w.Context(), w.repo(name), Options{Target: target, Shared: shared})
	return added, err
}

func (w world) mustInstall(name string, shared bool) *Hook {
	w.Helper()
	added, err := w.install(name, shared)
	require.NoError(w, err)
	return added
}

func (w world) uninstall(name string) []string {
	w.Helper()
	notes, err := Uninstall(w.Context(), w.repo(name), store.At(w.path("home")))
	require.NoError(w, err)
	return notes
}

// commit requires that the hook prints nothing.
func (w world) commit(name string) {
	w.Helper()
	require.Empty(w, w.sh(`cd "../`+name+`"; git commit -q --allow-empty -m more`))
}

func (w world) lines(name string) []string {
	data, _ := os.ReadFile(w.path(name))
	return strings.Fields(string(data))
}

func (w world) awaitReports(branches ...string) {
	w.Helper()
	testkit.Await(func() bool { return len(w.lines("reported")) >= len(branches) })
	require.ElementsMatch(w, branches, w.lines("reported"))
}

// files lists the mode and content of all that a commit leaves alone.
func (w world) files() (listing []string) {
	require.NoError(w, filepath.Walk(w.dir, func(path string, info fs.FileInfo, err error) error {
		switch info.Name() {
		case "objects", "logs", "refs", "home":
			return filepath.SkipDir
		case "index", "COMMIT_EDITMSG", "ran", "reported":
			return err
		}
		content, _ := os.ReadFile(path)
		link, _ := os.Readlink(path)
		listing = append(listing, fmt.Sprint(path, info.Mode(), link, run.Digest(content)))
		return err
	}))
	return listing
}

// husky lays out what version 9 of husky does: ignored stubs that run the scripts in the folder above.
const husky = `script .husky/_/h 'own=$(dirname "$(dirname "$0")")/$(basename "$0")' '[ -f "$own" ] || exit 0' 'sh -e "$own"'
	script .husky/_/post-commit '#!/usr/bin/env sh' '. "${0%/*}/h"'
	echo '*' > .husky/_/.gitignore; echo true > .husky/pre-commit; git config core.hooksPath .husky/_
	`

const track = "; git add -A; git commit -qm hooks"

func TestTheHookRunsBesideAnyOtherAndLeavesNoTrace(t *testing.T) {
	if testing.Short() {
		t.Skip("makes many real repositories")
	}
	for name, c := range map[string]struct {
		setUp          string
		shared, hasOwn bool
	}{
		"no hook":          {},
		"no folder":        {setUp: "rm -r .git/hooks"},
		"ends in exit":     {setUp: `script .git/hooks/post-commit '#!/bin/sh' "$note" 'exit 3'`, hasOwn: true},
		"ends in exec":     {setUp: `script .git/hooks/post-commit '#!/bin/sh' "$note" 'exec true'`, hasOwn: true},
		"no shebang":       {setUp: `script .git/hooks/post-commit "$note"`, hasOwn: true},
		"switched off":     {setUp: `script .git/hooks/post-commit '#!/bin/sh' "$note"; chmod -x .git/hooks/post-commit`},
		"dangling link":    {setUp: `ln -s gone .git/hooks/post-commit`},
		"another language": {setUp: `script .git/hooks/post-commit "#!$(command -v awk) -f" 'BEGIN { print "ran" >> (ENVIRON["WORK"] "/ran") }'`, hasOwn: true},
		"relative link":    {setUp: `script tools/hook '#!/bin/sh' "$note"; ln -s ../../tools/hook .git/hooks/post-commit`, hasOwn: true},
		"goes by its name and folder": {
			setUp:  `script .git/hooks/all '#!/bin/sh' '"$(dirname "$0")/$(basename "$0").d/a"'; ln -s all .git/hooks/post-commit; script .git/hooks/post-commit.d/a "$note"`,
			hasOwn: true,
		},
		"hooksPath that is missing": {setUp: `git config core.hooksPath tools/hooks`},
		"hooksPath":                 {setUp: `git config core.hooksPath "$WORK/own"; script ../own/post-commit "$note"`, hasOwn: true},
		"global hooksPath":          {setUp: `git config --global core.hooksPath "$WORK/all"; script ../all/post-commit "$note"`, shared: true, hasOwn: true},
		"linked folder":             {setUp: `script ../all/post-commit "$note"; rm -r .git/hooks; ln -s ../../all .git/hooks`, shared: true, hasOwn: true},
		"not yet tracked":           {setUp: `git config core.hooksPath ci; script ci/post-commit '#!/bin/sh' "$note"`, shared: true, hasOwn: true},
		"tracked":                   {setUp: `git config core.hooksPath ci; script ci/post-commit '#!/bin/sh -eu' "$note" exit` + track, shared: true, hasOwn: true},
		"tracked through a link":    {setUp: `script ci/pre-push true; rm -r .git/hooks; ln -s ../ci .git/hooks` + track, shared: true},
		"husky":                     {setUp: husky + "true" + track, shared: true},
		"husky with a script":       {setUp: husky + `printf %s "$note" > .husky/post-commit` + track, shared: true, hasOwn: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.setUp)
			before := w.files()
			if c.shared {
				_, err := w.install("repo", false)
				require.Contains(t, fault.NextStep(err), "--shared")
				require.Equal(t, before, w.files())
			}
			require.NotNil(t, w.mustInstall("repo", c.shared))
			once := w.files()
			require.Nil(t, w.mustInstall("repo", false))
			require.Equal(t, once, w.files())

			w.commit("repo")
			w.awaitReports("main")
			if c.hasOwn {
				require.Len(t, w.lines("ran"), 1)
			} else {
				require.Empty(t, w.lines("ran"))
			}
			require.Empty(t, w.uninstall("repo"))
			require.Equal(t, before, w.files())
		})
	}
}

func TestOnlyAPersonsCommitsOnABranchAreReported(t *testing.T) {
	w := newWorld(t, `git switch -qc topic; touch a; git add a; git commit -qm a; git switch -q main; touch b; git add b; git commit -qm b`)
	w.mustInstall("repo", false)
	w.sh(`git rebase -q main topic; git switch -q --detach; git commit -q --allow-empty -m detached; git switch -q main`)
	require.NoError(t, git.In(w.path("repo")).Run(t.Context(), "commit", "--allow-empty", "-m", "synod's own"))
	w.sh(`git worktree add -q -b linked ../linked`)
	w.commit("linked")
	w.awaitReports("linked")
}

func TestAnotherHookThatLinksToThisOneReportsNothing(t *testing.T) {
	w := newWorld(t, `script .git/hooks/post-commit "$note"; ln -s post-commit .git/hooks/post-checkout`)
	w.mustInstall("repo", false)
	w.sh(`git switch -qc first; git switch -qc second; git commit -q --allow-empty -m one`)
	require.True(t, testkit.Await(func() bool { return store.Exists(w.path("reported")) }))
	require.Equal(t, "second\n", w.sh(`cat "$WORK/reported"`))
	require.Equal(t, "ran\nran\nran\n", w.sh(`cat "$WORK/ran"`))
}

func TestUninstallSaysWhatItCouldNotPutBack(t *testing.T) {
	for script, want := range map[string]string{
		"rm -r .git/hooks.before-synod":         "which is gone",
		"echo 3 >.git/hooks.before-synod/count": "whose names are taken",
	} {
		w := newWorld(t, `script .git/hooks/post-commit "$note"; echo 0 >.git/hooks/count`)
		w.mustInstall("repo", false)
		w.sh(script)
		notes, err := Uninstall(t.Context(), w.repo("repo"), store.At(w.path("home")))
		require.NoError(t, err)
		require.Contains(t, strings.Join(notes, " "), want)
	}
}

func TestACommitNeitherWaitsForSynodNorFailsWithIt(t *testing.T) {
	w := newWorld(t, `script .git/hooks/post-commit "$note"; mkfifo ../gate`)
	w.mustInstall("repo", false)
	require.NoError(t, write(w.path("synod"), "#!/bin/sh\ncat \"$WORK/gate\"\n", executable))
	w.commit("repo")
	w.sh(`echo > ../gate`)
	require.NoError(t, write(w.path("synod"), "#!/no/such/program\n", executable))
	w.commit("repo")
	w.sh(`rm ../synod; mkdir ../bin; for p in git sh ln; do ln -s "$(command -v $p)" ../bin; done`)
	require.Empty(t, w.sh(`PATH="$WORK/bin" git commit -q --allow-empty -m gone`))
	require.Len(t, w.lines("ran"), 3)
}

func TestASharedHookServesOnlyTheRepositoriesThatAskedAndGoesWithTheLast(t *testing.T) {
	w := newWorld(t, `git config --global core.hooksPath "$WORK/all/hooks"; git init -q -b second ../second; git init -q -b third ../third`)
	w.mustInstall("repo", true)
	w.mustInstall("second", false)
	require.Len(t, w.uninstall("repo"), 1)
	for _, name := range []string{"repo", "third", "second"} {
		w.commit(name)
	}
	w.awaitReports("second")
	require.Empty(t, w.uninstall("second"))
	require.NoDirExists(t, w.path("all"))
}

func TestEachWorktreeOfARelativeHooksPathIsRestored(t *testing.T) {
	w := newWorld(t, `git config core.hooksPath ci; script ci/post-commit "$note"`+track+`; git worktree add -q ../linked`)
	w.mustInstall("repo", true)
	w.mustInstall("linked", true)
	w.uninstall("repo")
	require.Empty(t, w.sh(`git status --porcelain; git -C ../linked status --porcelain`))
}

func TestTheAdviceForAProjectsHookInAnotherLanguageWorks(t *testing.T) {
	w := newWorld(t, `git config core.hooksPath ci; script ci/post-commit "#!$(command -v awk) -f" 'BEGIN {}'`+track)
	_, err := w.install("repo", true)
	_, line, found := strings.Cut(fault.NextStep(err), "again: ")
	require.True(t, found, err)
	own := strings.Replace(w.sh("cat ci/post-commit"), "{}", fmt.Sprintf("{ system(%q) }", line), 1)
	require.NoError(t, write(w.path("repo/ci/post-commit"), own, executable))
	require.Nil(t, w.mustInstall("repo", false))
	w.commit("repo")
	w.awaitReports("main")
	w.uninstall("repo")
	require.Equal(t, own, w.sh("cat ci/post-commit"))
}

func TestUninstallLosesNothingThatCameLater(t *testing.T) {
	const own = `script .git/hooks/post-commit '#!/bin/sh' "$note" 'echo kept > "$(dirname "$0")/log"'`
	t.Run("a file that the hook wrote beside itself", func(t *testing.T) {
		w := newWorld(t, own)
		w.mustInstall("repo", false)
		w.commit("repo")
		w.awaitReports("main")
		w.uninstall("repo")
		require.Equal(t, []string{"kept"}, w.lines("repo/.git/hooks/log"))
	})
	t.Run("a line that was appended", func(t *testing.T) {
		w := newWorld(t, own)
		w.mustInstall("repo", false)
		w.sh(`echo 'echo later >> "$WORK/ran"' >> .git/hooks/post-commit`)
		require.Len(t, w.uninstall("repo"), 1)
		w.commit("repo")
		require.Equal(t, []string{"ran", "later"}, w.lines("ran"))
	})
	t.Run("another tool's wrapper", func(t *testing.T) {
		w := newWorld(t, own)
		w.mustInstall("repo", false)
		const wrapper = "#!/bin/sh\n\"$0.legacy\"\n"
		w.sh(`mv .git/hooks/post-commit .git/hooks/post-commit.legacy`)
		require.NoError(t, write(w.path("repo/.git/hooks/post-commit"), wrapper, executable))
		require.NotNil(t, w.mustInstall("repo", false))
		w.commit("repo")
		w.awaitReports("main", "main")
		w.uninstall("repo")
		require.Equal(t, wrapper, w.sh(`cat .git/hooks/post-commit`))
		w.commit("repo")
		require.Len(t, w.lines("ran"), 2)
	})
}

func TestARepositoryThatMovedKeepsItsHooksAndIsRestored(t *testing.T) {
	w := newWorld(t, `script .git/hooks/post-commit "$note"`)
	before := w.files()
	w.mustInstall("repo", false)
	w.sh(`cp -Rp ../repo ../copy`)
	w.commit("copy")
	w.awaitReports("main")
	w.uninstall("copy")
	require.Equal(t, w.sh("cat .git/hooks.before-synod/post-commit"), w.sh("cat ../copy/.git/hooks/post-commit"))
	w.sh(`rm -rf ../copy`)
	require.NoError(t, os.Rename(w.path("repo"), w.path("moved")))
	w.uninstall("moved")
	require.NoError(t, os.Rename(w.path("moved"), w.path("repo")))
	require.Equal(t, before, w.files())
}

func TestHooksThatAreSwitchedOffAreReported(t *testing.T) {
	_, err := newWorld(t, `git config core.hooksPath /dev/null`).install("repo", true)
	require.ErrorContains(t, err, "git runs no hooks here")
}
