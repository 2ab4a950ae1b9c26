package githook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/store"
)

const (
	executable = 0o755
	ignoreFile = ".gitignore"
)

// Hook is a post-commit hook that synod has changed.
type Hook struct {
	Path string `json:"path"`
	// Edited means that synod put its lines into the user's own script.
	Edited bool `json:"edited,omitempty"`
	// Kept is where the earlier hook was moved to.
	Kept string `json:"kept,omitempty"`
	// NewDirs are the folders that had to be made, the deepest first.
	NewDirs []string `json:"newDirs,omitempty"`
}

// Active reports whether the hook calls synod, be it through a line that the user has put there.
func (l Location) Active() bool {
	info, err := os.Stat(l.Path)
	if err != nil || !l.husky && info.Mode()&0o111 == 0 {
		return false
	}
	return l.hasCall()
}

func (l Location) hasCall() bool {
	script, _ := os.ReadFile(l.Path) // one that cannot be read calls nothing
	for line := range strings.Lines(string(script)) {
		if strings.Contains(line, trigger) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			return true
		}
	}
	return false
}

// add makes the hook call synod.
func (l Location) add() (Hook, error) {
	info, err := os.Lstat(l.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return l.create()
	case err != nil:
		return Hook{}, err
	case l.hasCall():
		return Hook{}, fault.Usage("%s calls synod, but git does not run it, since it is not executable", l.Path).
			Next("run `chmod +x %s`", l.Path)
	case l.Sharing == Tracked || l.husky:
		return l.edit(info)
	default:
		return l.wrap()
	}
}

func (l Location) create() (Hook, error) {
	hook := Hook{Path: l.Path}
	for dir := filepath.Dir(l.Path); !store.Exists(dir); dir = filepath.Dir(dir) {
		hook.NewDirs = append(hook.NewDirs, dir)
	}
	if err := os.MkdirAll(filepath.Dir(l.Path), executable); err != nil {
		return hook, err
	}
	return hook, write(l.Path, shebang+block, executable)
}

// edit is for a script that others get through git, and who would lack a hook that was moved.
func (l Location) edit(info fs.FileInfo) (Hook, error) {
	script, _ := os.ReadFile(l.Path) // what cannot be read is refused below, or when it is written
	edited, isShell := withBlock(string(script))
	runs := l.husky || info.Mode()&0o111 != 0
	if !isShell || !runs || !info.Mode().IsRegular() || int64(len(script)) != info.Size() {
		return Hook{}, fault.Usage("%s belongs to the project, and is no shell script that synod can add to", l.Path).
			Next("have that hook run this shell command, then run `synod install git` again: %s", call)
	}
	return Hook{Path: l.Path, Edited: true}, write(l.Path, edited, info.Mode().Perm())
}

// wrap moves the hook, whatever it is, and puts one in its place that calls both. Each wrapper has a folder of its
// own, since another tool may have wrapped an earlier one in turn.
func (l Location) wrap() (Hook, error) {
	first := filepath.Dir(l.Path) + ".before-synod"
	dir := first
	for n := 2; store.Exists(dir); n++ {
		dir = fmt.Sprint(first, "-", n)
	}
	hook := Hook{Path: l.Path, Kept: filepath.Join(dir, hookName)}
	if err := os.Mkdir(dir, executable); err != nil {
		return hook, err
	}
	err := write(filepath.Join(dir, ignoreFile), "*\n", 0o644)
	if err == nil {
		err = os.Rename(l.Path, hook.Kept)
	}
	if err != nil {
		return hook, errors.Join(err, os.RemoveAll(dir))
	}
	if err := write(l.Path, shebang+block+chain(filepath.Base(dir)), executable); err != nil {
		return hook, errors.Join(err, hook.restore())
	}
	return hook, nil
}

// remove takes synod out of the hook. It returns a note if it cannot be left as it was before.
func (h Hook) remove() (note string, err error) {
	info, err := os.Lstat(h.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", h.restore()
	}
	if err != nil {
		return "", err
	}
	script, _ := os.ReadFile(h.Path) // one that cannot be read is not synod's
	rest := strings.Replace(string(script), block, "", 1)
	if rest == string(script) || !info.Mode().IsRegular() {
		return h.noteOnKept("has been replaced since, and stays as it is"), nil
	}
	own := shebang
	if name, isWrapper := keptDirIn(rest); isWrapper {
		own += chain(name)
		h.Kept = filepath.Join(filepath.Dir(filepath.Dir(h.Path)), name, hookName)
	}
	if rest != own || h.Edited {
		return h.noteOnKept("has been edited since, and keeps those edits"), write(h.Path, rest, info.Mode().Perm())
	}
	if err := os.Remove(h.Path); err != nil {
		return "", err
	}
	if h.Kept != "" && !store.Exists(h.Kept) {
		return fmt.Sprintf("The hook that was there before synod's was kept as %s, which is gone.", h.Kept), nil
	}
	if err := h.restore(); err != nil || h.Kept == "" || !store.Exists(filepath.Dir(h.Kept)) {
		return "", err
	}
	return fmt.Sprintf("Your hook has written files to %s, whose names are taken in %s. Move the ones that you want.",
		filepath.Dir(h.Kept), filepath.Dir(h.Path)), nil
}

func (h Hook) noteOnKept(what string) string {
	if !store.Exists(h.Kept) {
		return ""
	}
	return fmt.Sprintf("%s %s. The hook that was there before synod's is %s.", h.Path, what, h.Kept)
}

// restore puts back what was there, with any file that the earlier hook has since written beside itself.
func (h Hook) restore() error {
	for _, dir := range h.NewDirs {
		_ = os.Remove(dir) // one that is in use by now stays
	}
	if !store.Exists(h.Kept) {
		return nil
	}
	keptDir, hooksDir := filepath.Dir(h.Kept), filepath.Dir(h.Path)
	if err := os.MkdirAll(hooksDir, executable); err != nil {
		return err
	}
	entries, err := os.ReadDir(keptDir)
	for _, entry := range entries {
		kept, original := filepath.Join(keptDir, entry.Name()), filepath.Join(hooksDir, entry.Name())
		isOwn := entry.Name() == ignoreFile || entry.Type() == fs.ModeSymlink && entry.Name() != hookName
		switch {
		case isOwn:
			err = errors.Join(err, os.Remove(kept))
		case !store.Exists(original):
			err = errors.Join(err, os.Rename(kept, original))
		}
	}
	_ = os.Remove(keptDir) // it stays if it has a file whose name is taken
	return err
}

func write(path, content string, mode fs.FileMode) error {
	return renameio.WriteFile(path, []byte(content), mode,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(mode))
}
