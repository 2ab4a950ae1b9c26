package proc

import (
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// MayHaveWritten reports whether a file was last changed while the job ran, in a place that was open to the job.
// It goes by the change time, which a program cannot set back.
func (f Folder) MayHaveWritten(file string) bool {
	var stat unix.Stat_t
	if err := unix.Stat(file, &stat); err != nil {
		return true
	}
	changed := time.Unix(stat.Ctim.Unix())
	defined, err := os.Stat(f.path(jobFile))
	if err != nil || changed.Before(defined.ModTime()) {
		return false
	}
	ended, err := os.Stat(f.path(exitFile))
	if err == nil && changed.After(ended.ModTime()) {
		return false
	}
	job, err := f.Job()
	if err != nil || job.Sandbox == nil {
		return true
	}
	return insideAny(existing(slices.Concat(job.Sandbox.Shared, job.Sandbox.Own)...), resolved(file))
}
