package proc

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/store"
)

// Folder is the folder of one job.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Stdout is the file to which the process writes directly.
func (f Folder) Stdout() string { return f.path("stdout") }

// Stderr is its other stream.
func (f Folder) Stderr() string { return f.path("stderr") }

// Defined reports whether Define has been called.
func (f Folder) Defined() bool { return store.Exists(f.path(jobFile)) }

// Define stores the job.
func (f Folder) Define(job Job) error { return store.WriteJSON(f.path(jobFile), job) }

// Job reads what Define stored.
func (f Folder) Job() (Job, error) { return store.ReadJSON[Job](f.path(jobFile)) }

// Ended reports whether the job is over and all its processes are gone.
func (f Folder) Ended() bool { return store.Exists(f.path(exitFile)) }

// Launched reports whether the job's process has been started.
func (f Folder) Launched() bool {
	root, err := store.ReadJSON[identity](f.path(startedFile))
	return err == nil && root.PID != 0
}

// Stop asks the supervisor to end this job.
func (f Folder) Stop() error { return os.WriteFile(f.path(stopFile), nil, store.FileMode) }

// Foreign reports whether the job belongs to another machine than host.
func (f Folder) Foreign(host string) bool {
	if host == "" {
		return false
	}
	job, err := f.Job()
	return err == nil && job.Host != host
}

// Abandon is Wait for a foreign job. One that has not ended is lost, and is told to stop in case it lives.
func (f Folder) Abandon() (Exit, error) {
	if exit, err := store.ReadJSON[Exit](f.path(exitFile)); err == nil && exit.Ending != Stopped {
		return exit, nil
	}
	return Exit{Ending: Lost, Detail: "its host has left the pool"}, f.Stop()
}

// Submit gives a manual job its output. A second time fails with fs.ErrExist.
func (f Folder) Submit(output []byte) error {
	draft := f.path(fmt.Sprint("handed-in.", os.Getpid()))
	defer func() { _ = store.Remove(draft) }()
	if err := store.Write(draft, output); err != nil {
		return err
	}
	return os.Link(draft, f.Stdout())
}

// Refuse ends a job that no supervisor has taken up yet.
func (f Folder) Refuse(why string) error {
	if store.Exists(f.path(lockFile)) || f.Ended() {
		return nil
	}
	return store.WriteJSON(f.path(exitFile), Exit{Ending: Refused, Detail: why})
}

// Printed is the number of bytes that the process has written so far.
func (f Folder) Printed() int64 {
	var total int64
	for _, path := range []string{f.Stdout(), f.Stderr()} {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total
}

// Tail returns at most the last limit bytes of a file, or nothing if it cannot be read.
func Tail(path string, limit int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-limit, io.SeekEnd) // fails for a shorter file, which is then read whole
	data, _ := io.ReadAll(io.LimitReader(file, limit))
	return string(data)
}
