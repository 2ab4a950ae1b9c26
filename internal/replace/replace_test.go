package replace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func sh(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// listing describes all under dir. With identity it also tells a file from a copy of it.
func listing(t *testing.T, dir string, identity bool) (lines []string) {
	t.Helper()
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		require.NoError(t, err)
		content, _ := os.ReadFile(path)
		target, _ := os.Readlink(path)
		line := fmt.Sprintf("%s %s%s", path[len(dir):], target, content)
		if identity && !info.IsDir() {
			line += fmt.Sprint(info.Mode(), info.ModTime(), info.Sys().(*syscall.Stat_t).Ino)
		}
		lines = append(lines, line)
		return nil
	}))
	return lines
}

// example has a step of each kind. wanted is the tree that they lead to.
func example(t *testing.T) (tree Tree, steps []Step, wanted string) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	sh(t, dir, `mkdir -p tree/was-folder/deep tree/emptied/deep tree/sub new/was-file new/added/deep new/sub state
		cd tree; for f in edited was-file was-folder/deep/f emptied/deep/f sub/f kept; do echo old > $f; done
		ln edited hard; ln -s kept link
		cd ../new; for f in edited was-folder was-file/f added/deep/f sub/f; do echo new > $f; done
		echo old > kept; echo old > hard; ln -s edited link`)
	tree = Tree{Root: filepath.Join(dir, "tree"), Journal: filepath.Join(dir, "state", "journal")}
	wanted = filepath.Join(dir, "new")
	digest := func(path string) string {
		sum, err := Digest(tree.path(path))
		require.NoError(t, err)
		return sum
	}
	for _, path := range []string{"was-file", "was-folder", "emptied/deep/f"} {
		steps = append(steps, Step{Path: path, Before: digest(path)})
	}
	for _, path := range []string{"was-file", "was-folder", "added"} {
		steps = append(steps, Step{Path: path, From: filepath.Join(wanted, path)})
	}
	for _, path := range []string{"edited", "link", "sub/f"} {
		steps = append(steps, Step{Path: path, Before: digest(path), From: filepath.Join(wanted, path)})
	}
	return tree, steps, wanted
}

// atWrite has a thing happen ahead of the tree's nth write, counted from 0.
func atWrite(tree Tree, n int, happen func() error) Tree {
	tree.before = func() error {
		n--
		if n == -1 {
			return happen()
		}
		return nil
	}
	return tree
}

// killed reports whether do was ended ahead of the nth write, with no chance to clean up.
func killed(tree Tree, n int, do func(Tree)) bool {
	finished, ended := false, make(chan struct{})
	go func() {
		defer close(ended)
		do(atWrite(tree, n, func() error { runtime.Goexit(); return nil }))
		finished = true
	}()
	<-ended
	return !finished
}

// writesOfExample counts six copies, twelve renames and two changes of the journal.
const writesOfExample = 20

func TestAllStepsAreTaken(t *testing.T) {
	tree, steps, wanted := example(t)
	leftovers, err := atWrite(tree, writesOfExample, func() error { return syscall.EIO }).Replace(t.Context(), steps)
	require.NoError(t, err)
	require.Empty(t, leftovers)
	require.Equal(t, listing(t, wanted, false), listing(t, tree.Root, false))
	require.Len(t, listing(t, filepath.Dir(tree.Journal), false), 1)
}

func TestAFailureAtAnyWriteChangesNothing(t *testing.T) {
	tree, steps, _ := example(t)
	before := listing(t, filepath.Dir(tree.Root), true)
	for n := range writesOfExample {
		_, err := atWrite(tree, n, func() error { return syscall.ENOSPC }).Replace(t.Context(), steps)
		require.ErrorIs(t, err, syscall.ENOSPC, n)
		require.Equal(t, before, listing(t, filepath.Dir(tree.Root), true), n)
	}
}

func TestAnInterruptChangesNothing(t *testing.T) {
	tree, steps, _ := example(t)
	before := listing(t, tree.Root, true)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := atWrite(tree, 12, func() error { cancel(); return nil }).Replace(ctx, steps)
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, before, listing(t, tree.Root, true))
}

func TestAKillAtAnyWriteIsUndoneEvenIfTheUndoingIsKilled(t *testing.T) {
	tree, steps, _ := example(t)
	before := listing(t, filepath.Dir(tree.Root), true)
	for n := range writesOfExample {
		require.True(t, killed(tree, n, func(tree Tree) { _, _ = tree.Replace(t.Context(), steps) }))
		for again := true; again; {
			again = killed(tree, 1, func(tree Tree) { _, _ = tree.Recover() })
		}
		require.Equal(t, before, listing(t, filepath.Dir(tree.Root), true), n)
	}
}

func TestAnEditAfterAKillIsKeptBesideTheOldVersion(t *testing.T) {
	tree, steps, _ := example(t)
	require.True(t, killed(tree, writesOfExample-1, func(tree Tree) { _, _ = tree.Replace(t.Context(), steps) }))
	sh(t, tree.Root, "echo mine > edited; echo mine > added/deep/mine")
	recovery, err := tree.Recover()
	require.NoError(t, err)
	require.True(t, recovery.Undone)
	require.Len(t, recovery.Leftovers, 1)
	sh(t, tree.Root, "grep mine edited; grep mine added/deep/mine; grep old sub/f; grep old "+recovery.Leftovers[0])
}

func TestAnEditDuringTheChangeStopsIt(t *testing.T) {
	for _, edit := range []string{
		"echo mine > sub/f", "echo mine > added", "echo mine > was-folder/deep/mine", "mv sub ../moved; ln -s ../moved sub",
	} {
		tree, steps, _ := example(t)
		var edited []string
		_, err := atWrite(tree, 0, func() error {
			sh(t, tree.Root, edit)
			edited = listing(t, tree.Root, true)
			return nil
		}).Replace(t.Context(), steps)
		require.ErrorIs(t, err, ErrChanged, edit)
		require.Equal(t, edited, listing(t, tree.Root, true), edit)
	}
}

func TestAFailureToUndoIsSaidAndMadeUpFor(t *testing.T) {
	tree, steps, _ := example(t)
	before := listing(t, tree.Root, true)
	failing, writes := tree, 0
	failing.before = func() error {
		writes++
		if writes > 12 {
			return syscall.EROFS
		}
		return nil
	}
	_, err := failing.Replace(t.Context(), steps)
	require.ErrorIs(t, err, ErrUnfinished)
	_, err = tree.Recover()
	require.NoError(t, err)
	require.Equal(t, before, listing(t, tree.Root, true))
}
