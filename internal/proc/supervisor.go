package proc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

const (
	// inheritedLock is the descriptor on which ensureSupervisor passes the job's lock.
	inheritedLock = 3
	watchEvery    = 50 * time.Millisecond
	// quietWatch replaces watchEvery for a process that prints nothing.
	quietWatch = 200 * time.Millisecond
	// settling is the time that a sandbox's own process gets to exit after the job's has.
	settling   = 50 * time.Millisecond
	signalBase = 128
	// keptOfOverflow is how much stays of a stream that passed the limit.
	keptOfOverflow = 1 << 20
)

// Supervise runs the job in f to its end, leaves no process behind and records the exit.
func Supervise(f Folder) error {
	syscall.CloseOnExec(inheritedLock)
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
	for {
		err := store.WriteJSON(f.path(exitFile), exit)
		if !store.Full(err) {
			return err
		}
		time.Sleep(time.Second)
	}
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
	for s.job.Manual && !s.toldToStop() && s.folder.Defined() {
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
	if s.toldToStop() || s.job.Manual {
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
	streams, err := s.prepareStart()
	if err != nil {
		return identity{}, &Exit{Ending: Lost, Detail: err.Error()}
	}
	attributes := &os.ProcAttr{
		Dir:   s.job.Dir,
		Env:   env.With("PWD=" + s.job.Dir),
		Files: streams,
		Sys:   &syscall.SysProcAttr{Setsid: true},
	}
	var process *os.Process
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

// prepareStart opens the process's three streams, and records that it is about to start.
func (s *supervisor) prepareStart() ([]*os.File, error) {
	const flags = os.O_CREATE | os.O_WRONLY | os.O_APPEND
	_, errDir := os.Stat(s.job.Dir)
	stdin, errIn := os.Open(cmp.Or(s.job.Stdin, os.DevNull))
	stdout, errOut := os.OpenFile(s.folder.Stdout(), flags, store.FileMode)
	stderr, errErr := os.OpenFile(s.folder.Stderr(), flags, store.FileMode)
	if err := errors.Join(errDir, errIn, errOut, errErr); err != nil {
		return nil, err
	}
	if err := adoptOrphans(); err != nil {
		return nil, err
	}
	// The intent is stored first: after a crash just here, a call is lost rather than made twice.
	return []*os.File{stdin, stdout, stderr}, store.WriteJSON(s.folder.path(startedFile), identity{})
}

// environment reads the job's base environment. It learns the secrets of both files even if one cannot be read,
// since a process that is adopted may still print them.
func (s *supervisor) environment() (base Environment, err error) {
	if s.job.EnvFile != "" {
		base, err = store.ReadJSON[Environment](s.job.EnvFile)
	}
	more, errMore := store.ReadOptional[Environment](s.job.MoreEnvFile)
	s.learnSecrets(slices.Concat(base, more))
	if err == nil {
		err = errMore
	}
	return base.With(more...).Without(s.job.Unset...), err
}
