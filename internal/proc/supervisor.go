package proc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/synod/synod/internal/store"
)

const (
	// inheritedLock is the descriptor on which attend passes the job's lock.
	inheritedLock = 3
	watchEvery    = 50 * time.Millisecond
	signalBase    = 128
)

// Supervise runs the job in f to its end, leaves no process behind and records the exit.
func Supervise(f Folder) error {
	syscall.CloseOnExec(inheritedLock)
	time.AfterFunc(time.Second, func() { debug.SetGCPercent(100) })
	if f.Ended() {
		return nil
	}
	job, err := f.Job()
	if err != nil {
		return err
	}
	s := supervisor{folder: f, job: job, signals: make(chan os.Signal, 1)}
	signal.Notify(s.signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	return store.WriteJSON(f.path(exitFile), s.run())
}

type supervisor struct {
	folder  Folder
	job     Job
	signals chan os.Signal
}

func (s *supervisor) run() Exit {
	if store.Exists(s.folder.path(startedFile)) {
		return s.adopt()
	}
	release, err := s.queue()
	if err != nil {
		return Exit{Ending: NotStarted, Detail: err.Error()}
	}
	defer release()
	if s.told() {
		return Exit{Ending: Stopped}
	}
	root, err := s.start()
	if err != nil {
		return Exit{Ending: NotStarted, Detail: err.Error()}
	}
	defer terminate(root)
	ended := make(chan Exit, 1)
	go reap(root.PID, ended)
	return s.watch(ended)
}

// queue waits for the job's turn and takes a slot. It gives up waiting when told to stop.
func (s *supervisor) queue() (release func(), err error) {
	var held []*flock.Flock
	take := func(path string) (bool, error) {
		lock := flock.New(path)
		held = append(held, lock)
		if err := os.MkdirAll(filepath.Dir(path), store.DirMode); err != nil {
			return false, err
		}
		return lock.TryLock()
	}
	for taken := s.job.Turn == ""; !taken && err == nil && !s.told(); {
		if taken, err = take(s.job.Turn); !taken {
			held = nil
			time.Sleep(watchEvery)
		}
	}
	for slot, taken := 0, s.job.Slots == ""; !taken && err == nil; slot++ {
		if taken, err = take(filepath.Join(s.job.Slots, strconv.Itoa(slot))); taken {
			s.job.Set = append(s.job.Set, "SYNOD_SLOT="+strconv.Itoa(slot))
		}
	}
	return func() {
		for _, lock := range held {
			_ = lock.Unlock()
		}
	}, err
}

// adopt takes over from a supervisor that died. The process is no child of this one, so its exit status is lost.
func (s *supervisor) adopt() Exit {
	root, err := store.ReadJSON[identity](s.folder.path(startedFile))
	if err != nil || root.PID == 0 || root.Boot != bootID() {
		return Exit{Ending: Lost}
	}
	defer terminate(root)
	ended := make(chan Exit, 1)
	go func() {
		for root.alive() {
			time.Sleep(watchEvery)
		}
		ended <- Exit{Ending: Lost}
	}()
	return s.watch(ended)
}

func (s *supervisor) start() (identity, error) {
	env, err := s.environment()
	if err != nil {
		return identity{}, err
	}
	stdin, errIn := os.Open(cmp.Or(s.job.Stdin, os.DevNull))
	stdout, errOut := os.OpenFile(s.folder.Stdout(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, store.FileMode)
	stderr, errErr := os.OpenFile(s.folder.Stderr(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, store.FileMode)
	// The intent is stored first: after a crash just here, a call is lost rather than made twice.
	if err := errors.Join(errIn, errOut, errErr, adoptOrphans(), store.WriteJSON(s.folder.path(startedFile), identity{})); err != nil {
		return identity{}, err
	}
	process, err := os.StartProcess(s.job.Argv[0], s.job.Argv, &os.ProcAttr{
		Dir: s.job.Dir, Env: env, Files: []*os.File{stdin, stdout, stderr}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return identity{}, err
	}
	root := identify(process.Pid)
	if err := store.WriteJSON(s.folder.path(startedFile), root); err != nil {
		fmt.Fprintln(os.Stderr, err) // only a successor would have needed it
	}
	return root, nil
}

func (s *supervisor) environment() ([]string, error) {
	var base Environment
	if s.job.EnvFile != "" {
		var err error
		if base, err = store.ReadJSON[Environment](s.job.EnvFile); err != nil {
			return nil, err
		}
	}
	return slices.Clip(base.Without(s.job.Unset...).With(s.job.Set...).With("PWD=" + s.job.Dir)), nil
}

// reap collects the root's status, and the orphans that this process inherits.
func reap(root int, ended chan<- Exit) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return
		case pid == root && status.Signaled():
			ended <- Exit{Ending: Exited, Code: signalBase + int(status.Signal()), Detail: status.Signal().String()}
		case pid == root:
			ended <- Exit{Ending: Exited, Code: status.ExitStatus()}
		}
	}
}

func (s *supervisor) told() bool {
	return store.Exists(s.folder.path(stopFile)) || s.job.StopFile != "" && store.Exists(s.job.StopFile)
}

// watch goes by the monotonic clock, which stands still while the machine sleeps.
func (s *supervisor) watch(ended <-chan Exit) Exit {
	limits := s.job.Limits
	began, lastOutput, printed := time.Now(), time.Now(), int64(0)
	for ticker := time.NewTicker(watchEvery); ; {
		select {
		case exit := <-ended:
			if s.folder.Printed() > MaxOutput {
				return overflowed()
			}
			return exit
		case <-s.signals:
			return Exit{Ending: Lost, Detail: "its supervisor was told to quit"}
		case <-ticker.C:
		}
		if now := s.folder.Printed(); now != printed {
			printed, lastOutput = now, time.Now()
		}
		switch {
		case s.told():
			return Exit{Ending: Stopped}
		case printed > MaxOutput:
			return overflowed()
		case limits.Timeout > 0 && time.Since(began) > limits.Timeout:
			return Exit{Ending: TimedOut, Detail: fmt.Sprintf("it did not finish within %s", limits.Timeout)}
		case limits.Stall > 0 && time.Since(lastOutput) > limits.Stall:
			return Exit{Ending: Stalled, Detail: fmt.Sprintf("it printed nothing for %s", limits.Stall)}
		}
	}
}

func overflowed() Exit {
	return Exit{Ending: Overflowed, Detail: fmt.Sprintf("it printed more than %d MB", MaxOutput>>20)}
}
