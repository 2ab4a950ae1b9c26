package daemonctl

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

// fakeDaemon is a server whose binary is a script. It runs in the server's folder, and logs one line for each start.
func fakeDaemon(t *testing.T, script string) Server {
	t.Helper()
	s := Embedded(store.At(t.TempDir()))
	s.Executable = filepath.Join(t.TempDir(), "fake")
	prelude := "#!/bin/sh\ncd \"$2/server/$3\"\necho started\n"
	require.NoError(t, os.WriteFile(s.Executable, []byte(prelude+script), 0o700))
	require.NoError(t, os.MkdirAll(s.Path(""), store.DirMode))
	return s
}

// failingDaemon reports cause as a real daemon does, each time that it is started.
func failingDaemon(t *testing.T, cause error) Server {
	t.Helper()
	s := fakeDaemon(t, "cp prepared "+failureFile+"; exit 1")
	require.NoError(t, s.ReportFailure(cause))
	require.NoError(t, os.Rename(s.Path(failureFile), s.Path("prepared")))
	return s
}

func starts(s Server) int {
	log, _ := os.ReadFile(s.Path(LogFile))
	return strings.Count(string(log), "started\n")
}

func TestADaemonSaysWhyItDidNotStart(t *testing.T) {
	s := failingDaemon(t, fault.New("the database\nis 100%% damaged").Next("move it away"))
	require.NoError(t, store.Write(s.Path(PortsFile), []byte("{}")))
	_, err := s.Ensure(t.Context())
	require.EqualError(t, err, "the daemon did not start: the database is 100% damaged")
	require.Equal(t, "move it away", fault.NextStep(err))
	require.Equal(t, 1, starts(s))
	require.FileExists(t, s.Path(PortsFile))
}

func TestATakenPortIsTriedAgainWithNewPorts(t *testing.T) {
	s := failingDaemon(t, fmt.Errorf("listen: %w", syscall.EADDRINUSE))
	require.NoError(t, store.Write(s.Path(PortsFile), []byte("{}")))
	_, err := s.Ensure(t.Context())
	require.EqualError(t, err, "the daemon did not start: listen: address already in use")
	require.Equal(t, "see "+s.Path(LogFile), fault.NextStep(err))
	require.Equal(t, startTries, starts(s))
	require.NoFileExists(t, s.Path(PortsFile))
}

func TestWithoutAReportTheWayThatTheProcessEndedIsGiven(t *testing.T) {
	for script, want := range map[string]string{
		"echo 'synod: address already in use'; exit 3": "exit status 3",
		"kill -KILL $$":                          "signal: killed",
		"echo '{' > " + failureFile + "; exit 1": "exit status 1",
	} {
		s := fakeDaemon(t, script)
		require.NoError(t, s.ReportFailure(errors.New("left by an earlier start")))
		_, err := s.Ensure(t.Context())
		require.EqualError(t, err, "the daemon did not start: its process ended ("+want+")")
		require.Equal(t, "see "+s.Path(LogFile), fault.NextStep(err))
		require.Equal(t, 1, starts(s))
	}
}

func TestADaemonThatStillRunsHasTimedOut(t *testing.T) {
	failure := Embedded(store.At(t.TempDir())).failureOf(process{exited: make(chan struct{})})
	require.Equal(t, startFailure{Message: "it was not ready after 60 seconds"}, failure)
}

func TestEnsureKeepsADaemonOfTheNamedBinary(t *testing.T) {
	s := fakeDaemon(t, "exit 1")
	build, err := Build(s.Executable)
	require.NoError(t, err)
	unlock, err := store.Lock(t.Context(), s.Path(LockFile))
	require.NoError(t, err)
	defer unlock()
	running := Info{PID: 1 << 30, Build: build, Address: "here"} // no process has that id
	require.NoError(t, store.WriteJSON(s.Path(InfoFile), running))
	require.NoError(t, store.Write(s.Path(stoppedFile), nil))

	info, err := s.Ensure(t.Context())
	require.NoError(t, err)
	require.Equal(t, running, info)
	require.Zero(t, starts(s))
	require.NoFileExists(t, s.Path(stoppedFile))
}

func TestOnlyALaterReleaseIsNewer(t *testing.T) {
	require.True(t, isNewer("v1.10.0", "v1.9.0"))
	require.False(t, isNewer("v1.9.0", "v1.9.0"))
	require.False(t, isNewer("(devel)", "v1.9.0"))
	require.False(t, isNewer("v1.9.0", "(devel)"))
	require.False(t, isNewer("v1.9.0", ""))
}

func TestTheVersionIsThatOfTheNamedBinary(t *testing.T) {
	require.Equal(t, Version(), Server{}.version())
	require.Empty(t, fakeDaemon(t, "").version())
}

func TestWakeStartsADeadDaemonOnceUnlessItWasStopped(t *testing.T) {
	s := fakeDaemon(t, "exit 1")
	for _, id := range []string{"a", "b"} {
		require.NoError(t, store.Write(s.Home.OpenMarker(id), []byte(s.Name)))
	}
	require.NoError(t, Wake(t.Context(), s.Home, s.Executable), "this home has never had such a daemon")

	require.NoError(t, store.Write(s.Path(LockFile), nil))
	require.ErrorContains(t, Wake(t.Context(), s.Home, s.Executable), "did not start")
	require.Equal(t, 1, starts(s))

	require.NoError(t, s.Stop(t.Context()))
	require.NoError(t, Wake(t.Context(), s.Home, s.Executable))
	require.Equal(t, 1, starts(s))
}

func TestOnlyAClustersWorkerInheritsTheTemporalSettings(t *testing.T) {
	shell := proc.Environment{"PATH=/bin", "MY_API_KEY=secret", "TEMPORAL_ADDRESS=there", "PWD=/here"}
	require.ElementsMatch(t, []string{"PATH=/bin", "PWD=/"}, Server{Name: "embedded"}.environment(shell))
	require.ElementsMatch(t, []string{"PATH=/bin", "PWD=/", "TEMPORAL_ADDRESS=there"},
		Server{Name: "external-1"}.environment(shell))
}

func TestALongFailureKeepsItsCause(t *testing.T) {
	message := withoutMiddle("cannot start: " + strings.Repeat("could not build: ", 100) + "no such table")
	require.Regexp(t, `^cannot start: .* … .*no such table$`, message)
	require.Less(t, len(message), 700)
}
