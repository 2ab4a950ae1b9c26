// Package replace changes many paths of a folder, all of them or none.
//
// It first writes each new version beside its place, so that a full disk or an unwritable folder stops it before
// anything has changed. Then it renames the old versions away and the new ones in. Undoing that needs no room,
// and gives back the very same files. A journal lets a later process undo the work of one that was killed.
package replace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/synod/synod/internal/store"
)

// ErrChanged means that a path no longer holds what its step expects.
var ErrChanged = errors.New("it was changed meanwhile")

// ErrUnfinished means that the tree is changed in part, until Recover succeeds.
var ErrUnfinished = errors.New("the changes could not all be undone")

// Step adds, replaces or deletes one file, link or whole folder. Steps happen in their order.
type Step struct {
	// Path is relative to the root. Its parent must be there.
	Path string
	// Before is the Digest of what is at Path. It is empty if nothing may be there.
	Before string
	// From is where the new version is copied from. It is empty for a deletion.
	From string
}

// Tree is a folder to change. The caller lets only one process work on it at a time.
type Tree struct {
	// Root has no symbolic link in it.
	Root string
	// Journal is the path, without an extension, of a file that exists while a change is under way.
	Journal string

	// before lets a test fail, or end the process, ahead of each write.
	before func() error
}

// Replace takes all steps. If it fails or ctx ends, the tree is as it was, unless the error is ErrUnfinished.
// It lists the old versions that it could not delete afterwards.
func (t Tree) Replace(ctx context.Context, steps []Step) (leftovers []string, err error) {
	if len(steps) == 0 {
		return nil, nil
	}
	entries, err := entriesOf(steps)
	if err != nil {
		return nil, err
	}
	if err := t.writeJournal(entries); err != nil {
		return nil, err
	}
	err = t.perform(ctx, entries)
	recovery, errRecover := t.Recover()
	switch {
	case err == nil: // the journal says that it is done, so a failure to tidy up is only left for next time
		return recovery.Leftovers, nil
	case errRecover != nil:
		return nil, fmt.Errorf("%w, and %w", err, errRecover)
	case len(recovery.Leftovers) > 0:
		return nil, fmt.Errorf("%w, and %w: see %s", err, ErrUnfinished, strings.Join(recovery.Leftovers, ", "))
	default:
		return nil, err
	}
}

// entry is a step as the journal has it. Old and New are beside Path.
type entry struct {
	Step
	After, Old, New string
}

func entriesOf(steps []Step) ([]entry, error) {
	id := strings.ToLower(rand.Text()[:8])
	entries := make([]entry, len(steps))
	for i, step := range steps {
		name := filepath.Join(filepath.Dir(step.Path), fmt.Sprintf(".synod-%s-%d", id, i))
		entries[i] = entry{Step: step, Old: name + ".old", New: name + ".new"}
		if step.From == "" {
			continue
		}
		after, err := Digest(step.From)
		if err != nil {
			return nil, err
		}
		entries[i].After = after
	}
	return entries, nil
}

func (t Tree) perform(ctx context.Context, entries []entry) error {
	if err := forEach(ctx, entries, t.prepare); err != nil {
		return err
	}
	if err := t.advance(preparing, renaming); err != nil {
		return err
	}
	if err := forEach(ctx, entries, t.swap); err != nil {
		return err
	}
	return t.advance(renaming, done)
}

func forEach(ctx context.Context, entries []entry, do func(entry) error) error {
	for _, e := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := do(e); err != nil {
			return fmt.Errorf("cannot write %s: %w", e.Path, withoutPath(err))
		}
	}
	return nil
}

// withoutPath drops the name of a temporary file, which would mean nothing to a person.
func withoutPath(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

func (t Tree) prepare(e entry) error {
	if !t.reaches(e) {
		return ErrChanged
	}
	if e.From == "" {
		return nil
	}
	if err := t.intercept(); err != nil {
		return err
	}
	if err := copyAll(e.From, t.path(e.New)); err != nil {
		return err
	}
	if e.Before == "" {
		return nil
	}
	return inherit(t.path(e.New), e.From, t.path(e.Path))
}

func (t Tree) swap(e entry) error {
	if !t.reaches(e) {
		return ErrChanged
	}
	if e.Before != "" {
		if err := t.rename(e.Path, e.Old); err != nil {
			return err
		}
		// It is read after the rename, since an editor can no longer save to it then.
		if !t.holds(e.Old, e.Before) {
			return ErrChanged
		}
	}
	if e.From == "" {
		return nil
	}
	if t.exists(e.Path) {
		return ErrChanged
	}
	return t.rename(e.New, e.Path)
}

// reaches reports whether the entry's names are in one folder under the root, with no link on the way.
func (t Tree) reaches(e entry) bool {
	dir := filepath.Dir(e.Path)
	strays := func(name string) bool { return !filepath.IsLocal(name) || filepath.Dir(name) != dir }
	if slices.ContainsFunc([]string{e.Path, e.Old, e.New}, strays) {
		return false
	}
	resolved, err := filepath.EvalSymlinks(t.path(dir))
	return err == nil && resolved == t.path(dir)
}

func (t Tree) path(name string) string { return filepath.Join(t.Root, name) }

func (t Tree) exists(name string) bool { return store.Exists(t.path(name)) }

func (t Tree) holds(name, digest string) bool {
	found, err := Digest(t.path(name))
	return err == nil && found == digest
}

func (t Tree) rename(from, to string) error {
	if err := t.intercept(); err != nil {
		return err
	}
	return os.Rename(t.path(from), t.path(to))
}

func (t Tree) intercept() error {
	if t.before == nil {
		return nil
	}
	return t.before()
}

// absent reports whether an error says that a path is not there.
func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
