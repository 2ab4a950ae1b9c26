package proc

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

// The test binary is its own supervisor, and a client for the tests' servers.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == SuperviseCommand {
		if Supervise(Folder(os.Args[2])) != nil {
			os.Exit(1)
		}
		return
	}
	if len(os.Args) == 4 && os.Args[1] == dialCommand {
		dial(os.Args[2], os.Args[3])
		return
	}
	os.Exit(m.Run())
}

func define(t *testing.T, script string, limits run.Limits) (Folder, string) {
	t.Helper()
	job := Folder(t.TempDir())
	require.NoError(t, job.Define(Job{Argv: []string{"/bin/sh", "-c", script}, Dir: string(job), Set: []string{"PATH=/usr/bin:/bin"}, Limits: limits}))
	self, err := os.Executable()
	require.NoError(t, err)
	return job, self
}

func finish(t *testing.T, job Folder, self string) Exit {
	t.Helper()
	exit, err := job.Wait(t.Context(), self, func() {})
	require.NoError(t, err)
	return exit
}

func pidIn(t *testing.T, job Folder, name string) (pid int) {
	t.Helper()
	require.True(t, testkit.Await(func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(Tail(job.path(name), 20)))
		return pid > 0
	}))
	return pid
}

func TestEndings(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for limits to pass in real time")
	}
	t.Parallel()
	for script, want := range map[string]struct {
		limits run.Limits
		ending Ending
		code   int
	}{
		"exit 7":                             {ending: Exited, code: 7},
		"kill -9 $$":                         {ending: Exited, code: 137},
		"cat":                                {ending: Exited},
		"echo once; sleep 300":               {limits: run.Limits{Stall: 200 * time.Millisecond}, ending: Stalled},
		"while :; do echo; sleep 0.01; done": {limits: run.Limits{Timeout: 300 * time.Millisecond, Stall: time.Minute}, ending: TimedOut},
	} {
		job, self := define(t, script, want.limits)
		exit := finish(t, job, self)
		require.Equal(t, Exit{Ending: want.ending, Code: want.code}, Exit{Ending: exit.Ending, Code: exit.Code}, script)
	}
}

func TestNothingOutlivesAJob(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for seconds of real time")
	}
	t.Parallel()
	job, self := define(t, testkit.Program(t, "setsid")+` sh -c 'trap "" TERM; echo $$ > escaped; exec sleep 300' & until test -s escaped; do sleep 0.01; done`, run.Limits{})
	require.Equal(t, Exit{Ending: Exited}, finish(t, job, self))
	require.False(t, identify(pidIn(t, job, "escaped")).alive())
}

func TestAJobOutlivesItsWaiterAndItsSupervisor(t *testing.T) {
	t.Parallel()
	job, self := define(t, `echo started; echo $PPID > supervisor; until test -e go; do sleep 0.01; done; echo finished`, run.Limits{})
	require.NoError(t, job.Launch(t.Context(), self))
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := job.Wait(gone, self, func() {})
	require.ErrorIs(t, err, context.Canceled)

	require.NoError(t, syscall.Kill(pidIn(t, job, "supervisor"), syscall.SIGKILL))
	require.NoError(t, store.Write(filepath.Join(string(job), "go"), nil))
	require.Equal(t, Lost, finish(t, job, self).Ending)
	require.Equal(t, "started\nfinished\n", Tail(job.Stdout(), 100))
}

func TestJobsTakeTurnsOrElseSlots(t *testing.T) {
	t.Parallel()
	shared := t.TempDir()
	start := func(script, turn string) (Folder, string) {
		job, self := define(t, "cd "+shared+"; echo $SYNOD_SLOT; "+script, run.Limits{})
		defined, err := job.Job()
		require.NoError(t, err)
		defined.Turn, defined.Slots = turn, filepath.Join(shared, "slots")
		require.NoError(t, job.Define(defined))
		_, err = job.ensureSupervisor(self)
		require.NoError(t, err)
		return job, self
	}
	turn := filepath.Join(shared, "turn")
	first, self := start("until test -e go; do sleep 0.01; done; touch over", turn)
	require.NoError(t, first.Launch(t.Context(), self))
	second, _ := start("test -e over", turn)
	parallel, _ := start("test ! -e over && touch go", "")

	for _, job := range []Folder{first, second, parallel} {
		require.Equal(t, Exit{Ending: Exited}, finish(t, job, self))
	}
	require.Equal(t, "0\n1\n", Tail(first.Stdout(), 9)+Tail(parallel.Stdout(), 9))
}

func TestTimeAsleepIsNoTimeout(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for seconds of real time")
	}
	t.Parallel()
	job, self := define(t, "echo $PPID > supervisor; until test -f awake; do sleep 0.02; done", run.Limits{Timeout: 3 * time.Second, Stall: 3 * time.Second})
	require.NoError(t, job.Launch(t.Context(), self))
	supervisor := pidIn(t, job, "supervisor")
	require.NoError(t, syscall.Kill(supervisor, syscall.SIGSTOP))
	time.Sleep(3500 * time.Millisecond)
	require.NoError(t, syscall.Kill(supervisor, syscall.SIGCONT))
	time.Sleep(4 * watchEvery)
	require.NoError(t, os.WriteFile(job.path("awake"), nil, 0o600))
	require.Equal(t, Exit{Ending: Exited}, finish(t, job, self))
}

func TestEndlessOutputLeavesLittleOnDisk(t *testing.T) {
	if testing.Short() {
		t.Skip("writes 256 MB")
	}
	job, self := define(t, "trap '' TERM; yes", run.Limits{})
	require.Equal(t, Overflowed, finish(t, job, self).Ending)
	require.EqualValues(t, keptOfOverflow, job.Printed())
}
