package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/store"
)

// applyBench is a repository at its base, with a result on the branch "result".
type applyBench struct {
	t      *testing.T
	source Source
	home   store.Home
}

// newApplyBench runs setup before the base is committed, and work in a worktree of its own.
func newApplyBench(t *testing.T, setup, work string) applyBench {
	t.Helper()
	dir := t.TempDir()
	sh(t, dir, `printf '[user]\nname = test\nemail = test@example.com\n' > gitconfig; mkdir repo outside`)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(dir, "gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	sh(t, filepath.Join(dir, "repo"), `git init -q --template=; mkdir d .git/info; seq 9 > a; seq 11 19 > d/b
		`+setup+`
		git add -A; git commit -qm base; git tag base; git worktree add -q -b result ../work; cd ../work
		`+work+`
		git add -Af; git commit -qm result --allow-empty`)
	source, err := Discover(t.Context(), filepath.Join(dir, "repo"))
	require.NoError(t, err)
	return applyBench{t, source, store.At(filepath.Join(dir, "home"))}
}

func (b applyBench) sh(script string) string {
	b.t.Helper()
	return sh(b.t, b.source.Root, script)
}

// onDisk is a path as a test remembers it.
type onDisk struct {
	mode    fs.FileMode
	content string
	// identity differs for a file that has been written again.
	identity string
}

// diskState has everything under dir but git's own folder.
func diskState(t *testing.T, dir string) map[string]onDisk {
	t.Helper()
	state := map[string]onDisk{}
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		require.NoError(t, err)
		name := strings.TrimPrefix(path, dir+"/")
		found := onDisk{mode: info.Mode()}
		switch {
		case path == dir:
			return nil
		case name == ".git" && info.IsDir():
			return filepath.SkipDir
		case info.Mode().IsRegular():
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			found.content = string(content)
		case !info.IsDir():
			found.content, _ = os.Readlink(path)
		}
		if !info.IsDir() {
			found.identity = fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino, info.ModTime())
		}
		state[name] = found
		return nil
	}))
	return state
}

// apply checks what holds for every apply: the index and the folder outside stay, and a refusal changes nothing.
func (b applyBench) apply(markers bool) Applied {
	b.t.Helper()
	const own = "cksum .git/index; ls .git"
	outside := filepath.Join(b.source.Root, "../outside")
	ownBefore, treeBefore, outsideBefore := b.sh(own), diskState(b.t, b.source.Root), diskState(b.t, outside)
	options := ApplyOptions{Base: "base", Result: "result", Markers: markers, Say: b.t.Errorf}
	applied, err := b.source.Apply(b.t.Context(), b.home, options)
	require.NoError(b.t, err)
	require.Equal(b.t, ownBefore, b.sh(own))
	require.Equal(b.t, outsideBefore, diskState(b.t, outside))
	if applied.Refused {
		require.Equal(b.t, treeBefore, diskState(b.t, b.source.Root))
	}
	return applied
}

const (
	withSubmodule = `git init -q sub; echo s > sub/s; git -C sub add s; git -C sub commit -qm s; git add sub 2>/dev/null`
	// withStripping has a clean filter that drops lines, as those for notebooks do.
	withStripping = `echo 'a filter=strip' > .gitattributes; git config filter.strip.clean 'grep -v output'`
	editLast      = `(seq 8; echo theirs) > a`
	editFirst     = `(echo mine; seq 2 9) > a`
)

func TestApplyRefusesEvenWithMarkers(t *testing.T) {
	if testing.Short() {
		t.Skip("makes a repository for each case")
	}
	const inTheWay, unmergeable = ConflictInTheWay, ConflictUnmergeable
	ignore := func(pattern string) string { return "echo '" + pattern + "' > .git/info/exclude; " }
	for name, c := range map[string]struct {
		setup, work, mine string
		want              Conflict
	}{
		"an ignored file":                {"", "echo x > n", ignore("n") + "echo y > n", Conflict{"n", inTheWay}},
		"an ignored folder, for a file":  {"", "echo x > n", ignore("n/") + "mkdir n; echo y > n/f", Conflict{"n", inTheWay}},
		"an ignored file, for a folder":  {"", "mkdir n; echo x > n/f", ignore("n") + "echo y > n", Conflict{"n", inTheWay}},
		"an ignored file in a swap":      {"", "rm -r d; echo x > d", ignore("*.o") + "echo y > d/f.o", Conflict{"d", inTheWay}},
		"an empty folder in a swap":      {"", "rm -r d; echo x > d", "mkdir d/empty", Conflict{"d", inTheWay}},
		"an untracked file in a swap":    {"", "rm -r d; echo x > d", "echo y > d/f", Conflict{"d", unmergeable}},
		"an empty folder":                {"", "echo x > n", "mkdir n", Conflict{"n", inTheWay}},
		"a pipe":                         {"", "echo x > n", "mkfifo n", Conflict{"n", inTheWay}},
		"a file too large to snapshot":   {"", "echo x > n", "head -c 11000000 /dev/zero > n", Conflict{"n", inTheWay}},
		"an ignored link as a parent":    {"", "mkdir n; echo x > n/f", ignore("n") + "ln -s ../outside n", Conflict{"n", inTheWay}},
		"a link in place of a folder":    {"", "echo x > d/f", "mv d ../outside; ln -s ../outside/d d", Conflict{"d", unmergeable}},
		"a nested repository":            {"", "mkdir n; echo x > n/f", "git init -q n", Conflict{"n", inTheWay}},
		"a submodule that is deleted":    {withSubmodule, "rmdir sub", "", Conflict{"sub", ConflictSubmodule}},
		"a submodule that is replaced":   {withSubmodule, "rmdir sub; echo x > sub", "", Conflict{"sub", ConflictSubmodule}},
		"a binary file":                  {"", `printf 'x\0' > a`, `printf 'y\0' > a`, Conflict{"a", unmergeable}},
		"a link":                         {"", "ln -s x n", "ln -s y n", Conflict{"n", unmergeable}},
		"a filtered file":                {withStripping, "echo x > a", "echo y > a", Conflict{"a", unmergeable}},
		"stripped lines of a file to go": {withStripping, "rm a", "echo output >> a", Conflict{"a", unmergeable}},
		"a deletion outside the cone":    {"", "rm d/b", "git sparse-checkout set e", Conflict{"d/b", ConflictSparse}},
		"hidden edits of a file to go": {
			"", "rm a", "git update-index --skip-worktree a; echo y >> a", Conflict{"a", unmergeable},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newApplyBench(t, c.setup, c.work+"; echo other > other")
			b.sh(c.mine)
			applied := b.apply(true)
			require.True(t, applied.Refused)
			require.Equal(t, []Conflict{c.want}, []Conflict(applied.Conflicts))
		})
	}
}

func TestApplyKeepsWhatIsTheUsers(t *testing.T) {
	if testing.Short() {
		t.Skip("makes a repository for each case")
	}
	const ends = "head -1 a; tail -1 a"
	for name, c := range map[string]struct{ setup, work, mine, look, want string }{
		"edits":            {"", editLast, editFirst, ends, "mine\ntheirs\n"},
		"a staged version": {"", editLast, "echo staged > a; git add a; " + editFirst, ends + "; git show :a", "mine\ntheirs\nstaged\n"},
		"skip-worktree":    {"", editLast, "git update-index --skip-worktree a; " + editFirst, ends, "mine\ntheirs\n"},
		"assume-unchanged": {"", editLast, "git update-index --assume-unchanged a; " + editFirst, ends, "mine\ntheirs\n"},
		"stripped lines":   {withStripping, editLast, "(echo output; seq 9) > a", ends, "output\ntheirs\n"},
		"a moved file":     {"", "mv a n", editFirst, "ls; head -1 n", "d\nn\nmine\n"},
		"a moved folder":   {"", "mv d e", "echo y > d/mine", "ls d e", "d:\nmine\n\ne:\nb\n"},
		"a change of case": {"", "mv a A; mv d D", editFirst, "ls | sort -f; head -1 A", "A\nD\nmine\n"},
		"swaps":            {"", "rm -r a d; mkdir a; echo x > a/f; echo y > d", "", "cat a/f d", "x\ny\n"},
		"a hard link":      {"", editLast, "ln a ../outside/a", "tail -1 ../outside/a; tail -1 a", "9\ntheirs\n"},
		"a link's target":  {"ln -s ../outside/f l", "rm l; echo x > l", "echo y > ../outside/f", "cat l ../outside/f", "x\ny\n"},
		"an empty folder":  {"", "rm -r d", "mkdir d/empty", "ls d", "empty\n"},
		"permissions": {
			"", editLast + "; chmod +x d/b", "chmod 400 a; chmod 660 d/b", "ls -l a d/b | cut -c1-10", "-r--------\n-rwxrwx---\n",
		},
		"a sparse checkout": {
			"", "echo x >> d/b; echo x > d/n", "git sparse-checkout set --sparse-index e",
			"git --no-optional-locks status -s", " M d/b\n?? d/n\n",
		},
		"line ends":        {"echo 'a eol=crlf' > .gitattributes", editLast, "", "tail -1 a", "theirs\r\n"},
		"new attributes":   {"echo > .gitattributes", "echo 'n eol=crlf' > .gitattributes; echo x > n", "", "cat n", "x\r\n"},
		"an ignored file":  {"echo n > .gitignore", "echo x > n", "", "cat n", "x\n"},
		"a submodule":      {withSubmodule, editLast, "echo mine > sub/s", "cat sub/s", "mine\n"},
		"unused submodule": {withSubmodule, "rmdir sub", "rm -rf sub; mkdir sub", "ls", "a\nd\n"},
		"odd names":        {"", `echo x > -n; echo y > ':(glob)*'; echo z > "$(printf 'a\nb')"`, "", "cat ./-n :* a?b", "x\ny\nz\n"},
		"a filter of the project's": {
			`echo 'tr a-z n-za-m' > rot; echo 'n filter=rot' > .gitattributes
			git config filter.rot.clean 'sh rot'; git config filter.rot.smudge 'sh rot'`,
			"echo plain > n", "", "cat n; git show result:n", "plain\ncynva\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newApplyBench(t, c.setup, c.work)
			b.sh(c.mine)
			applied := b.apply(false)
			require.Empty(t, applied.Conflicts)
			require.Equal(t, c.want, b.sh(c.look))
			require.Equal(t, Applied{}, b.apply(false), "a second time")
		})
	}
}

func TestApplyWritesMarkers(t *testing.T) {
	if testing.Short() {
		t.Skip("makes a repository for each case")
	}
	marked := func(mine, theirs string) string {
		return "<<<<<<< your working tree\n" + mine + "=======\n" + theirs + ">>>>>>> synod's result\n"
	}
	for name, c := range map[string]struct{ work, mine, want string }{
		"both edit":     {"echo x > a", "echo y > a", marked("y\n", "x\n")},
		"it deletes":    {"rm a", "printf y > a", marked("y\n", "")},
		"the user does": {"echo x > a", "rm a", marked("", "x\n")},
		"a hidden edit": {"echo x > a", "git update-index --skip-worktree a; echo y > a", marked("y\n", "x\n")},
		"with line ends": {
			"echo x > a", "echo 'a eol=crlf' > .gitattributes; echo y > a", strings.ReplaceAll(marked("y\n", "x\n"), "\n", "\r\n"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newApplyBench(t, "", c.work+"; echo other > other")
			b.sh(c.mine)
			require.True(t, b.apply(false).Refused)
			applied := b.apply(true)
			require.Equal(t, Applied{Changed: []string{"a", "other"}, Conflicts: []Conflict{{"a", ConflictText}}}, applied)
			require.Equal(t, c.want+"other\n", b.sh("cat a other"))
		})
	}
}

func TestAFilterThatFailsChangesNothing(t *testing.T) {
	b := newApplyBench(t, "echo 'z filter=x' > .gitattributes", editLast+"; echo x > z")
	b.sh("git config filter.x.smudge false; git config filter.x.required true")
	before := diskState(t, b.source.Root)
	_, err := b.source.Apply(t.Context(), b.home, ApplyOptions{Base: "base", Result: "result", Say: t.Errorf})
	require.ErrorContains(t, err, "nothing was changed")
	require.Equal(t, before, diskState(t, b.source.Root))
}

func TestApplyNamesTheNewFilesThatGitIgnores(t *testing.T) {
	b := newApplyBench(t, "echo '*.log' > .gitignore; seq 5 > old.log; git add -f old.log", "mv old.log d/new.log; echo x > n")
	require.Equal(t, []string{"d/new.log"}, b.apply(false).Ignored)
}

func TestApplyKeepsTheFormOfAFile(t *testing.T) {
	b := newApplyBench(t, `echo '* text=auto' > .gitattributes; echo x > conf`,
		editLast+"; mv d/b moved; rm conf; echo conf > .gitignore")
	b.sh(`chmod 600 d/b; seq 9 | sed 's/$/\r/' > a`)
	applied := b.apply(false)
	state := diskState(t, b.source.Root)
	require.Equal(t, fs.FileMode(0o600), state["moved"].mode)
	require.Equal(t, "1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n8\r\ntheirs\r\n", state["a"].content)
	require.Equal(t, []string{"conf"}, applied.Untracked)
}
