// Package proc runs a process tree under a detached supervisor, so that it outlives the worker
// that started it. The two share nothing but a folder.
package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// SuperviseCommand is the hidden subcommand that calls Supervise.
const SuperviseCommand = "__supervise"

// MaxOutput bounds what one process may print, stdout and stderr together.
const MaxOutput = 256 << 20

const (
	jobFile     = "job.json"
	startedFile = "started.json"
	exitFile    = "exit.json"
	lockFile    = "supervisor.lock"
	stopFile    = "stop"
	pollEvery   = 20 * time.Millisecond
	// restfulPoll is for a job whose end is heard of at once.
	restfulPoll = 200 * time.Millisecond
	// maxRevivals bounds the supervisors that one Wait starts, in case each dies at once.
	maxRevivals = 5
)

// Job is everything that a supervisor needs to know.
type Job struct {
	Argv  []string `json:"argv"`
	Dir   string   `json:"dir"`
	Stdin string   `json:"stdin,omitempty"`
	// EnvFile holds the base environment, which is too secret to be copied here.
	EnvFile string `json:"envFile,omitempty"`
	// MoreEnvFile may exist, and then adds to it.
	MoreEnvFile string     `json:"moreEnvFile,omitempty"`
	Unset       []string   `json:"unset,omitempty"`
	Set         []string   `json:"set,omitempty"`
	Limits      run.Limits `json:"limits"`
	// SecretsFile may exist, and then has the secrets to hide in the output.
	SecretsFile string `json:"secretsFile,omitempty"`
	// FillsIn means that the last argument may refer to the secrets of the environment, and to those that are Granted.
	FillsIn bool     `json:"fillsIn,omitempty"`
	Granted []string `json:"granted,omitempty"`
	// StopFile ends the job when it appears; the jobs of a run share it.
	StopFile string `json:"stopFile,omitempty"`
	// Turn is a lock to wait for before starting. The wait counts against no limit.
	Turn string `json:"turn,omitempty"`
	// Slots is a folder of numbered locks; the job takes the first free one, and gets its number as SYNOD_SLOT.
	Slots string `json:"slots,omitempty"`
	// Semaphores cap how many jobs run at once. The wait counts against no limit either.
	Semaphores []Semaphore `json:"gates,omitempty"`
	// NeedsPermit makes the job wait for Permit once it is through the gates.
	NeedsPermit bool     `json:"needsPermit,omitempty"`
	Sandbox     *Sandbox `json:"fence,omitempty"`
	// Service is offered to the process for as long as it runs.
	Service *Service `json:"service,omitempty"`
	// Ephemeral names files that are removed when the job has ended.
	Ephemeral []string `json:"ephemeral,omitempty"`
	// Manual means that there is no process: the job ends when somebody has handed in its output.
	Manual bool `json:"manual,omitempty"`
	// Host is the machine of a pool on which it runs.
	Host string `json:"host,omitempty"`
}

// Running returns a job that Tight has made without a command, with that command.
func (j Job) Running(command string) Job {
	j.Argv = slices.Clone(j.Argv)
	j.Argv[len(j.Argv)-1] += command
	return j
}

// Semaphore lets Width jobs through at a time, by as many locks in Dir.
type Semaphore struct {
	Dir   string `json:"dir"`
	Width int    `json:"width"`
}

// Ending says why a process is over.
type Ending string

// The endings.
const (
	Exited     Ending = "exited"
	NotStarted Ending = "not_started"
	TimedOut   Ending = "timeout"
	Stalled    Ending = "stalled"
	Overflowed Ending = "output_limit"
	Stopped    Ending = "stopped"
	Refused    Ending = "refused"
	// Lost means that no supervisor saw its exit status, as after a reboot.
	Lost Ending = "lost"
)

// Exit is how a job ended. Code is 128 plus the signal for a process that was killed.
type Exit struct {
	Ending Ending `json:"ending"`
	Code   int    `json:"code"`
	Detail string `json:"detail,omitempty"`
}

// Killed reports whether a signal ended the process.
func (e Exit) Killed() bool { return e.Code > signalBase && e.Detail != "" }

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

// Launch returns once the job's process has started, or never will.
func (f Folder) Launch(ctx context.Context, executable string) error {
	return f.attendUntil(ctx, executable, pollEvery, func() bool { return f.Launched() || f.Ended() })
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

// HandIn gives a manual job its output. A second time fails with fs.ErrExist.
func (f Folder) HandIn(output []byte) error {
	draft := f.path(fmt.Sprint("handed-in.", os.Getpid()))
	defer func() { _ = store.Remove(draft) }()
	return cmp.Or(store.Write(draft, output), os.Link(draft, f.Stdout()))
}

// Refuse ends a job that no supervisor has taken up yet.
func (f Folder) Refuse(why string) error {
	if store.Exists(f.path(lockFile)) || f.Ended() {
		return nil
	}
	return store.WriteJSON(f.path(exitFile), Exit{Ending: Refused, Detail: why})
}

// exits has a channel for each Folder whose supervisor this process has started, which closes with that.
var exits sync.Map

// attend makes sure that a job which has not ended has a supervisor, and reports whether it
// started one. However often it is called, the job's process starts at most once.
func (f Folder) attend(executable string) (bool, error) {
	if f.Ended() {
		return false, nil
	}
	lock, err := os.OpenFile(f.path(lockFile), os.O_CREATE|os.O_RDWR, store.FileMode)
	if err != nil {
		return false, err
	}
	defer lock.Close()
	switch err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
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
		Env:    []string{"GOGC=off"}, // for a quicker start; Supervise turns it on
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

// Wait returns when the job has ended, and calls tick as it polls.
// A cancelled context only detaches: the process carries on.
func (f Folder) Wait(ctx context.Context, executable string, tick func()) (Exit, error) {
	if err := f.attendUntil(ctx, executable, restfulPoll, func() bool { tick(); return f.Ended() }); err != nil {
		return Exit{}, err
	}
	exit, err := store.ReadJSON[Exit](f.path(exitFile))
	if err != nil {
		exit = Exit{Ending: Lost, Detail: err.Error()}
	}
	return exit, nil
}

// attendUntil replaces a supervisor that dies.
func (f Folder) attendUntil(ctx context.Context, executable string, every time.Duration, done func() bool) error {
	for revivals := 0; !done(); {
		started, err := f.attend(executable)
		if err != nil {
			return err
		}
		if started {
			if revivals++; revivals > maxRevivals {
				return fmt.Errorf("the supervisor keeps dying: %s", Tail(f.path("supervisor.log"), 500))
			}
		}
		known, _ := exits.Load(f)
		exited, ours := known.(chan struct{})
		patience := every
		if !ours {
			patience = pollEvery
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-exited:
		case <-time.After(patience):
		}
	}
	return nil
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
