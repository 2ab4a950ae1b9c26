package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/synod/synod/internal/store"
)

// Launch returns once the job's process has started, or never will.
func (f Folder) Launch(ctx context.Context, executable string) error {
	return f.superviseUntil(ctx, executable, pollEvery, func() bool { return f.Launched() || f.Ended() })
}

// Wait returns when the job has ended, and calls tick as it polls.
// A cancelled context only detaches: the process carries on.
func (f Folder) Wait(ctx context.Context, executable string, tick func()) (Exit, error) {
	ended := func() bool {
		tick()
		return f.Ended()
	}
	if err := f.superviseUntil(ctx, executable, slowPoll, ended); err != nil {
		return Exit{}, err
	}
	exit, err := store.ReadJSON[Exit](f.path(exitFile))
	if err != nil {
		exit = Exit{Ending: Lost, Detail: err.Error()}
	}
	return exit, nil
}

// superviseUntil keeps the job supervised until done holds, and replaces a supervisor that dies.
func (f Folder) superviseUntil(ctx context.Context, executable string, every time.Duration, done func() bool) error {
	for supervisors := 0; !done(); {
		started, err := f.ensureSupervisor(executable)
		if err != nil {
			return err
		}
		if started {
			supervisors++
		}
		if supervisors > maxSupervisors {
			return fmt.Errorf("the supervisor keeps dying: %s", Tail(f.path("supervisor.log"), 500))
		}
		known, _ := exits.Load(f)
		exited, ours := known.(chan struct{})
		interval := every
		if !ours {
			interval = pollEvery
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-exited:
		case <-time.After(interval):
		}
	}
	return nil
}

// exits has a channel for each Folder whose supervisor this process has started, which closes when that exits.
var exits sync.Map

// ensureSupervisor starts a supervisor for a job that has not ended and has none, and reports whether it
// did. However often it is called, the job's process starts at most once.
func (f Folder) ensureSupervisor(executable string) (bool, error) {
	if f.Ended() {
		return false, nil
	}
	lock, err := os.OpenFile(f.path(lockFile), os.O_CREATE|os.O_RDWR, store.FileMode)
	if err != nil {
		return false, err
	}
	defer lock.Close()
	err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	switch {
	case errors.Is(err, syscall.EWOULDBLOCK) || f.Ended():
		return false, nil
	case err != nil:
		return false, err
	}
	log, err := os.OpenFile(f.path("supervisor.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, store.FileMode)
	if err != nil {
		return false, err
	}
	defer log.Close()
	// The supervisor inherits the lock, so there is no moment at which nobody holds it.
	cmd := &exec.Cmd{
		Path: executable, Args: []string{executable, SuperviseCommand, string(f)}, Dir: "/",
		Env:    []string{"GOGC=400"}, // so that it starts without a collection
		Stderr: log, ExtraFiles: []*os.File{lock}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return false, fmt.Errorf("start a supervisor: %w", err)
	}
	exited := make(chan struct{})
	exits.Store(f, exited)
	go func() {
		_ = cmd.Wait()
		exits.CompareAndDelete(f, exited)
		close(exited)
	}()
	return true, nil
}
