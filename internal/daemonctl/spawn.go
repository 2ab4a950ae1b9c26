package daemonctl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

const maxLogSize = 10 << 20

// The daemon outlives the shell that started it, so it gets only what git and a Temporal client need.
var (
	daemonVariables = []string{
		"PATH", "HOME", "XDG_CONFIG_HOME", "TMPDIR", "TZ",
		"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GOCOVERDIR",
	}
	externalVariables = []string{"TEMPORAL_*", "SSL_CERT_*", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"}
)

// startFailure is why a daemon could not start. The daemon writes it, and the command that spawned it reads it.
type startFailure struct {
	Message string `json:"message"`
	Next    string `json:"next,omitempty"`
	// PortTaken means that another try, on other ports, may succeed.
	PortTaken bool `json:"portTaken,omitempty"`
}

// ReportFailure is how a daemon tells the command that spawned it why it cannot start.
func (s Server) ReportFailure(cause error) error {
	return store.WriteJSON(s.Path(failureFile), startFailure{
		Message:   cause.Error(),
		Next:      fault.NextStep(cause),
		PortTaken: errors.Is(cause, syscall.EADDRINUSE),
	})
}

// start spawns the installed binary and waits until it is ready. The caller holds the start lock.
func (s Server) start(ctx context.Context) (Info, error) {
	if err := store.CheckRoom(s.Home.Dir); err != nil {
		return Info{}, err
	}
	var failure startFailure
	for range startTries {
		daemon, err := s.spawn()
		if err != nil {
			return Info{}, fmt.Errorf("start the daemon: %w", err)
		}
		info, ready := s.awaitReady(ctx, daemon.exited)
		if ready || ctx.Err() != nil {
			return info, ctx.Err()
		}
		failure = s.failureOf(daemon)
		if !failure.PortTaken {
			break
		}
		if err := store.Remove(s.Path(PortsFile)); err != nil {
			return Info{}, err
		}
	}
	message := withoutMiddle(text.Line(failure.Message))
	next := cmp.Or(failure.Next, "see "+s.Path(LogFile))
	return Info{}, fault.New("the daemon did not start: %s", message).Next("%s", next)
}

// withoutMiddle shortens a long chain of errors. It keeps the end, where the cause is.
func withoutMiddle(message string) string {
	const kept = 300
	runes := []rune(message)
	if len(runes) <= 2*kept {
		return message
	}
	return string(runes[:kept]) + " … " + string(runes[len(runes)-kept:])
}

// failureOf says why a daemon is not ready. One that has crashed, or is of an earlier release, leaves no report.
func (s Server) failureOf(daemon process) startFailure {
	select {
	case <-daemon.exited:
	default:
		return startFailure{Message: fmt.Sprintf("it was not ready after %.0f seconds", startTimeout.Seconds())}
	}
	failure, err := store.ReadJSON[startFailure](s.Path(failureFile))
	if err != nil {
		return startFailure{Message: fmt.Sprintf("its process ended (%s)", daemon.cmd.ProcessState)}
	}
	return failure
}

// process is a daemon that this command has spawned.
type process struct {
	cmd *exec.Cmd
	// exited is closed once cmd.ProcessState is set.
	exited chan struct{}
}

func (s Server) spawn() (process, error) {
	for _, stale := range []string{InfoFile, failureFile} {
		if err := store.Remove(s.Path(stale)); err != nil {
			return process{}, err
		}
	}
	log, err := s.openLog()
	if err != nil {
		return process{}, err
	}
	defer log.Close()
	binary := s.Path(BinaryFile)
	cmd := &exec.Cmd{
		Path:        binary,
		Args:        []string{binary, DaemonCommand, s.Home.Dir, s.Name, s.Home.ConfigFile},
		Dir:         "/",
		Env:         s.environment(os.Environ()),
		Stdout:      log,
		Stderr:      log,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return process{}, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	return process{cmd: cmd, exited: exited}, nil
}

// environment is what the daemon inherits of a shell's variables.
func (s Server) environment(shell proc.Environment) proc.Environment {
	env := shell.Only(daemonVariables...)
	if s.External() {
		env = append(env, shell.Only(externalVariables...)...)
	}
	return env.With("PWD=/")
}

// openLog opens the daemon's log for appending, after rotating it if it is large.
func (s Server) openLog() (*os.File, error) {
	path := s.Path(LogFile)
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogSize {
		if err := os.Rename(path, path+".1"); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, store.FileMode)
}
