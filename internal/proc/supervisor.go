package proc

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

const (
	// inheritedLock is the descriptor on which attend passes the job's lock.
	inheritedLock = 3
	watchEvery    = 50 * time.Millisecond
	// quietWatch is for a process that prints nothing, and settling for a sandbox to follow the process that it held.
	quietWatch, settling = 200 * time.Millisecond, 50 * time.Millisecond
	signalBase           = 128
	// keptOfOverflow is how much stays of a stream that passed the limit.
	keptOfOverflow = 1 << 20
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
	exit := s.run()
	for _, path := range job.Ephemeral {
		if err := store.Remove(path); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}
	// On a full disk, giving up would lose the exit status of a call that has been paid for.
	for err = store.WriteJSON(f.path(exitFile), exit); store.Full(err); err = store.WriteJSON(f.path(exitFile), exit) {
		time.Sleep(time.Second)
	}
	return err
}

type supervisor struct {
	folder  Folder
	job     Job
	signals chan os.Signal
	// parent means that it has started the process itself, and so inherits all that descends from that.
	parent bool
	// The process writes its streams itself, so that it can outlive this one. Secrets are overwritten behind it.
	secrets   secret.Mask
	scrubbers []*secret.Scrubber
}

func (s *supervisor) run() Exit {
	env, err := s.environment()
	defer s.scrub(true)
	if store.Exists(s.folder.path(startedFile)) {
		return s.adopt()
	}
	for s.job.Manual && !s.told() && s.folder.Defined() {
		if store.Exists(s.folder.Stdout()) {
			return Exit{Ending: Exited}
		}
		time.Sleep(watchEvery)
	}
	if err == nil {
		err = s.queue()
	}
	if err == nil {
		err = s.awaitPermit()
	}
	if s.told() || s.job.Manual {
		return Exit{Ending: Stopped}
	}
	temp := ""
	if err == nil && s.job.Sandbox != nil {
		// A short path, since one for a socket must be.
		temp, err = os.MkdirTemp("/tmp", "synod-")
		defer func() { _ = store.RemoveAll(temp) }()
	}
	if err == nil && s.job.Service != nil {
		err = s.job.Service.listen(env)
	}
	if err != nil {
		return Exit{Ending: Lost, Detail: err.Error()}
	}
	if exit := s.fillIn(env); exit != nil {
		return *exit
	}
	root, exit := s.start(env.With(s.job.Set...), temp)
	if exit != nil {
		return *exit
	}
	ended := make(chan Exit, 1)
	s.parent = true
	go reap(root.PID, ended)
	return s.watch(root, ended)
}

// held keeps a supervisor's locks from the garbage collector: they end with the process.
var held []*flock.Flock

// queue waits for the job's turn and gates, and takes a slot. It gives up waiting when told to stop.
func (s *supervisor) queue() error {
	if s.job.Turn != "" {
		if _, err := s.take(1, func(int) string { return s.job.Turn }); err != nil {
			return err
		}
	}
	for _, gate := range s.job.Semaphores {
		if _, err := s.take(gate.Width, numbered(gate.Dir)); err != nil {
			return err
		}
	}
	if s.job.Slots == "" {
		return nil
	}
	slot, err := s.take(math.MaxInt, numbered(s.job.Slots))
	s.job.Set = append(s.job.Set, "SYNOD_SLOT="+strconv.Itoa(slot))
	return err
}

func numbered(dir string) func(int) string {
	return func(n int) string { return filepath.Join(dir, strconv.Itoa(n)) }
}

// take waits for one of so many locks, and returns its number.
func (s *supervisor) take(locks int, path func(int) string) (int, error) {
	if err := os.MkdirAll(filepath.Dir(path(0)), store.DirMode); err != nil {
		return 0, err
	}
	for ; !s.told(); time.Sleep(watchEvery) {
		for n := range locks {
			lock := flock.New(path(n))
			if taken, err := lock.TryLock(); taken || err != nil {
				held = append(held, lock)
				return n, err
			}
		}
	}
	return 0, nil
}

// adopt takes over from a supervisor that died. The process is no child of this one, so its exit status is lost.
func (s *supervisor) adopt() Exit {
	root, err := store.ReadJSON[identity](s.folder.path(startedFile))
	if err != nil || root.PID == 0 || root.Boot != bootID() {
		return Exit{Ending: Lost}
	}
	ended := make(chan Exit, 1)
	go func() {
		for root.alive() {
			time.Sleep(watchEvery)
		}
		ended <- Exit{Ending: Lost}
	}()
	return s.watch(root, ended)
}

// start returns an exit if the process did not start.
func (s *supervisor) start(env Environment, temp string) (identity, *Exit) {
	_, errDir := os.Stat(s.job.Dir)
	stdin, errIn := os.Open(cmp.Or(s.job.Stdin, os.DevNull))
	stdout, errOut := os.OpenFile(s.folder.Stdout(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, store.FileMode)
	stderr, errErr := os.OpenFile(s.folder.Stderr(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, store.FileMode)
	// The intent is stored first: after a crash just here, a call is lost rather than made twice.
	if err := errors.Join(errDir, errIn, errOut, errErr, adoptOrphans(), store.WriteJSON(s.folder.path(startedFile), identity{})); err != nil {
		return identity{}, &Exit{Ending: Lost, Detail: err.Error()}
	}
	attributes := &os.ProcAttr{Dir: s.job.Dir, Env: env.With("PWD=" + s.job.Dir), Files: []*os.File{stdin, stdout, stderr}, Sys: &syscall.SysProcAttr{Setsid: true}}
	var process *os.Process
	var err error
	switch {
	case s.job.Sandbox == nil:
		process, err = os.StartProcess(s.job.Argv[0], s.job.Argv, attributes)
	case Executable(s.job.Argv[0]):
		process, err = s.job.Sandbox.start(s.job.Argv, attributes, temp)
	default: // a sandbox would make a missing program a mere failure
		err = fmt.Errorf("there is no program %s", s.job.Argv[0])
	}
	if err != nil {
		return identity{}, &Exit{Ending: NotStarted, Detail: err.Error()}
	}
	root := identify(process.Pid)
	if err := store.WriteJSON(s.folder.path(startedFile), root); err != nil {
		fmt.Fprintln(os.Stderr, err) // only a successor would have needed it
	}
	return root, nil
}

// environment is the base one, from which it also learns the secrets.
func (s *supervisor) environment() (base Environment, err error) {
	if s.job.EnvFile != "" {
		base, err = store.ReadJSON[Environment](s.job.EnvFile)
	}
	more, errMore := store.ReadOptional[Environment](s.job.MoreEnvFile)
	s.learnSecrets(slices.Concat(base, more))
	return base.With(more...).Without(s.job.Unset...), cmp.Or(err, errMore)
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

// watch returns once the job is over and its processes are gone.
func (s *supervisor) watch(root identity, ended <-chan Exit) Exit {
	exit := s.await(ended)
	if !s.parent || !soonChildless() { // looking for the family reads the whole process table
		terminate(root, func() bool { return s.folder.Printed() > MaxOutput })
	}
	if s.folder.Printed() <= MaxOutput {
		return exit
	}
	for _, stream := range []string{s.folder.Stdout(), s.folder.Stderr()} {
		if info, err := os.Stat(stream); err == nil && info.Size() > keptOfOverflow {
			_ = os.Truncate(stream, keptOfOverflow) // gc takes it in the end
		}
	}
	return overflowed()
}

// await counts only the time in which it has run itself, so that neither a sleeping laptop nor a frozen machine uses up a limit.
func (s *supervisor) await(ended <-chan Exit) Exit {
	const longestTick = time.Second
	limits, ticked := s.job.Limits, time.Now()
	var elapsed, silent time.Duration
	var printed int64
	for ticker := time.NewTicker(watchEvery); ; {
		select {
		case exit := <-ended:
			return exit
		case <-s.signals:
			return Exit{Ending: Lost, Detail: "its supervisor was told to quit"}
		case <-ticker.C:
		}
		tick := min(time.Since(ticked), longestTick)
		ticked, elapsed, silent = time.Now(), elapsed+tick, silent+tick
		ticker.Reset(min(max(watchEvery, silent/2), quietWatch))
		if now := s.folder.Printed(); now > MaxOutput {
			return overflowed()
		} else if now != printed {
			printed, silent = now, 0
			s.scrub(false)
		}
		if s.job.Service.busy() {
			silent = 0
		}
		switch {
		case s.told():
			return Exit{Ending: Stopped}
		case limits.Timeout > 0 && elapsed > limits.Timeout:
			return Exit{Ending: TimedOut, Detail: fmt.Sprintf("it did not finish within %s", limits.Timeout.Round(time.Millisecond))}
		case limits.Stall > 0 && silent > limits.Stall:
			return Exit{Ending: Stalled, Detail: fmt.Sprintf("it printed nothing for %s", limits.Stall)}
		}
	}
}

func overflowed() Exit {
	return Exit{Ending: Overflowed, Detail: fmt.Sprintf("it printed more than %d MB", MaxOutput>>20)}
}
