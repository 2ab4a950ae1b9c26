package proc

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/store"
)

func TestAJobMayHaveWrittenWhatChangedInItsTimeAndReach(t *testing.T) {
	t.Parallel()
	const clockTick = 20 * time.Millisecond
	dir := resolved(t.TempDir())
	write := func(name string) string {
		time.Sleep(clockTick)
		defer time.Sleep(clockTick)
		require.NoError(t, store.Write(filepath.Join(dir, name), nil))
		return filepath.Join(dir, name)
	}
	define := func(sandbox *Sandbox) Folder {
		job := Folder(t.TempDir())
		require.NoError(t, job.Define(Job{Sandbox: sandbox}))
		return job
	}
	before := write("before")
	ended, running, sharing, confined := define(nil), define(nil), define(&Sandbox{Shared: []string{dir}}), define(&Sandbox{})
	during := write("during")
	require.NoError(t, ended.Refuse("over"))
	after := write("after")
	for job, want := range map[Folder][]bool{
		ended: {false, true, false}, running: {false, true, true},
		sharing: {false, true, true}, confined: {false, false, false},
	} {
		require.Equal(t, want, []bool{job.MayHaveWritten(before), job.MayHaveWritten(during), job.MayHaveWritten(after)})
	}
}
