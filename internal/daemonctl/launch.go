package daemonctl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/synod/synod/internal/autoreview/queue"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/store"
)

const (
	startTimeout = time.Minute
	stopTimeout  = 15 * time.Second
	poll         = 10 * time.Millisecond
	// startTries allows for a port that is taken between choosing and binding it.
	startTries = 3
)

// Ensure returns the running daemon, and starts one if there is none or it is of another build.
func (s Server) Ensure(ctx context.Context) (Info, error) {
	unlock, err := s.LockStart(ctx)
	if err != nil {
		return Info{}, err
	}
	defer unlock()
	if err := s.protectHome(); err != nil {
		return Info{}, err
	}
	executable, build, err := s.binary()
	if err != nil {
		return Info{}, err
	}
	if err := s.markUsed(); err != nil {
		return Info{}, err
	}
	info, running := s.awaitReady(ctx, nil)
	if running && (info.Build == build || isNewer(info.Version, s.version())) {
		return info, nil
	}
	if err := s.stop(ctx); err != nil {
		return Info{}, err
	}
	if err := s.install(executable, build); err != nil {
		return Info{}, err
	}
	return s.start(ctx)
}

// protectHome closes the home to other users: it may have been made by hand, and it holds the token.
func (s Server) protectHome() error { return os.Chmod(s.Home.Dir, store.DirMode) }

// markUsed puts off the daemon's idle exit, and lifts an earlier `synod server stop`.
func (s Server) markUsed() error {
	if err := os.WriteFile(s.Path(UsedFile), nil, store.FileMode); err != nil {
		return err
	}
	return store.Remove(s.Path(stoppedFile))
}

// Revive is Ensure for a command that is under way: it leaves a daemon of another build alone,
// or two commands of different builds would replace each other's daemon for ever.
func (s Server) Revive(ctx context.Context) error {
	if _, running := s.Running(); running {
		return nil
	}
	unlock, err := s.LockStart(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if _, running := s.awaitReady(ctx, nil); running {
		return nil
	}
	_, err = s.start(ctx)
	return err
}

// Wake starts each daemon that has an open run, or commits to review, and is not running, unless the user has
// stopped it. executable is as in Server.
func Wake(ctx context.Context, home store.Home, executable string) error {
	seen := map[string]bool{}
	var failures error
	for _, name := range serversWithWork(home) {
		s := Server{Home: home, Name: name, Executable: executable}
		if s.Name == "" || seen[s.Name] {
			continue
		}
		seen[s.Name] = true
		if s.needsWaking(ctx) {
			_, err := s.Ensure(ctx)
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

func serversWithWork(home store.Home) (names []string) {
	open, _ := home.OpenRuns() // a home with none has nothing to wake
	for _, folder := range open {
		owner, _ := os.ReadFile(home.OpenMarker(folder.ID))
		names = append(names, string(owner))
	}
	for _, pending := range queue.All(home) {
		names = append(names, pending.Server)
	}
	return names
}

func (s Server) needsWaking(ctx context.Context) bool {
	_, running := s.Running()
	if running || store.Exists(s.Path(stoppedFile)) || !store.Exists(s.Path(LockFile)) {
		return false
	}
	_, err := s.Options(ctx, "") // fails if this shell is set up for another cluster
	return err == nil
}

// LockStart makes commands take turns at starting and stopping the daemon.
func (s Server) LockStart(ctx context.Context) (unlock func(), err error) {
	unlock, err = store.Lock(ctx, s.Path(startLockFile))
	if err != nil && ctx.Err() == nil {
		return nil, fault.New("cannot keep state in %s: %w", s.Home.Dir, err).
			Next("point %s at a folder that you can write to", store.HomeVariable)
	}
	return unlock, err
}

// awaitReady waits for the daemon that this command has spawned or, with a nil channel, for one that is still starting.
func (s Server) awaitReady(ctx context.Context, exited <-chan struct{}) (Info, bool) {
	timeout := time.After(startTimeout)
	for {
		info, running := s.Running()
		if running || exited == nil && !store.Held(s.Path(LockFile)) {
			return info, running
		}
		select {
		case <-time.After(poll):
			continue
		case <-exited:
		case <-timeout:
		case <-ctx.Done():
		}
		return Info{}, false
	}
}

// Stop ends the daemon. Agents carry on, and open runs go on when it is next started.
func (s Server) Stop(ctx context.Context) error {
	if !store.Exists(s.Path(LockFile)) {
		return nil
	}
	unlock, err := s.LockStart(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return errors.Join(os.WriteFile(s.Path(stoppedFile), nil, store.FileMode), s.stop(ctx))
}

func (s Server) stop(ctx context.Context) error {
	info, running := s.awaitReady(ctx, nil)
	if !running {
		return ctx.Err()
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if err := syscall.Kill(info.PID, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
			return fmt.Errorf("stop the daemon: %w", err)
		}
		for began := time.Now(); time.Since(began) < stopTimeout && ctx.Err() == nil; time.Sleep(poll) {
			if !store.Held(s.Path(LockFile)) {
				return nil
			}
		}
	}
	return fault.New("the daemon, process %d, does not stop", info.PID).Next("see %s", s.Path(LogFile))
}
