package reproduce

import (
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/synod/synod/internal/store"
)

// stdin gives the file from which the command reads. Its first run gets the user's standard input through a named
// pipe, so that nothing waits for input which the command never reads. Later runs get a copy of what went through.
func (r *Runner) stdin() (string, error) {
	if r.Stdin == nil {
		return "", nil
	}
	pipe, kept := filepath.Join(r.dir, "stdin.pipe"), filepath.Join(r.dir, "stdin")
	if store.Exists(kept) {
		return kept, nil
	}
	if err := syscall.Mkfifo(pipe, store.FileMode); err != nil {
		return "", err
	}
	keep, err := os.OpenFile(kept, os.O_CREATE|os.O_WRONLY, store.FileMode)
	if err != nil {
		return "", err
	}
	go func() {
		defer keep.Close()
		feed, err := os.OpenFile(pipe, os.O_WRONLY, 0) // it waits for the supervisor
		if err != nil {
			return
		}
		defer feed.Close()
		_, _ = io.Copy(io.MultiWriter(keep, feed), r.Stdin) // a command need not read all of it
	}()
	return pipe, nil
}
