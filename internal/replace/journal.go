package replace

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/synod/synod/internal/store"
)

// phase is the journal's extension, so that it changes atomically and on a full disk too.
type phase string

const (
	// preparing means that every path has its old version, and some new ones may lie beside them.
	preparing phase = ".preparing"
	// renaming means that all new versions were written, and each is either beside its place or in it.
	renaming phase = ".renaming"
	// done means that every path has its new version, and some old ones may lie beside them.
	done phase = ".done"
)

func (t Tree) journal(p phase) string { return t.Journal + string(p) }

// writeJournal uses gob, since JSON cannot hold a file name that is not UTF-8.
// gob stores fields by name, so those of entry and Step must keep theirs.
func (t Tree) writeJournal(entries []entry) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(entries); err != nil {
		return err
	}
	if err := store.Write(t.journal(preparing), encoded.Bytes()); err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(t.Journal), withoutPath(err))
	}
	return nil
}

// readJournal gives no phase if no change is under way.
func (t Tree) readJournal() (phase, []entry, error) {
	for _, p := range []phase{preparing, renaming, done} {
		data, err := os.ReadFile(t.journal(p))
		if absent(err) {
			continue
		}
		if err != nil {
			return "", nil, err
		}
		var entries []entry
		if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&entries); err != nil {
			return "", nil, fmt.Errorf("%s is damaged: %w", t.journal(p), err)
		}
		return p, entries, nil
	}
	return "", nil, nil
}

func (t Tree) advance(from, to phase) error {
	if err := t.intercept(); err != nil {
		return err
	}
	return os.Rename(t.journal(from), t.journal(to))
}

// Recovery is what Recover did.
type Recovery struct {
	// Undone means that a change was cut off half way, and has been taken back.
	Undone bool
	// Leftovers are the versions that still lie beside their paths.
	// An old one stays if somebody has edited its path since, so that neither is lost.
	Leftovers []string
}

// Recover undoes a change that was cut off, or tidies up after one that was complete. It can itself be cut off.
func (t Tree) Recover() (Recovery, error) {
	p, entries, err := t.readJournal()
	if err != nil || p == "" {
		return Recovery{}, err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return !t.reaches(e) })
	recovery := Recovery{Undone: p == renaming}
	if p == renaming {
		if err := t.undoAll(entries); err != nil {
			return recovery, fmt.Errorf("%w: %w", ErrUnfinished, err)
		}
		p = preparing
	}
	for _, e := range entries {
		unwanted := e.New
		if p == done {
			unwanted = e.Old
		}
		_ = store.RemoveAll(t.path(unwanted)) // what stays is listed
		for _, name := range []string{e.Old, e.New} {
			if t.exists(name) {
				recovery.Leftovers = append(recovery.Leftovers, name)
			}
		}
	}
	if p == done {
		t.removeEmptiedFolders(entries)
	}
	return recovery, os.Remove(t.journal(p))
}

func (t Tree) undoAll(entries []entry) error {
	for _, e := range slices.Backward(entries) {
		if err := t.undo(e); err != nil {
			return fmt.Errorf("cannot put %s back: %w", e.Path, withoutPath(err))
		}
	}
	return t.advance(renaming, preparing)
}

func (t Tree) undo(e entry) error {
	placed := e.From != "" && !t.exists(e.New)
	restorable := e.Before == "" || t.exists(e.Old)
	if placed && restorable && t.holds(e.Path, e.After) {
		if err := t.rename(e.Path, e.New); err != nil {
			return err
		}
	}
	if t.exists(e.Old) && !t.exists(e.Path) {
		return t.rename(e.Old, e.Path)
	}
	return nil
}

// removeEmptiedFolders spares the working directory, as git does.
func (t Tree) removeEmptiedFolders(entries []entry) {
	current, _ := os.Stat(".") // one that is gone needs no sparing
	for _, e := range entries {
		if e.From != "" {
			continue
		}
		for dir := filepath.Dir(e.Path); dir != "."; dir = filepath.Dir(dir) {
			info, err := os.Lstat(t.path(dir))
			if err != nil || os.SameFile(info, current) {
				break
			}
			if err := syscall.Rmdir(t.path(dir)); err != nil {
				break
			}
		}
	}
}
