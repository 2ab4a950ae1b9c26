package daemonctl

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/mod/semver"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

const (
	startTimeout = time.Minute
	stopTimeout  = 15 * time.Second
	poll         = 10 * time.Millisecond
	maxLogSize   = 10 << 20
	// startTries allows for a port that is taken between choosing and binding it.
	startTries = 3
)

// The daemon outlives the shell that started it, so it gets only what git and a Temporal client need.
var (
	daemonVariables   = []string{"PATH", "HOME", "XDG_CONFIG_HOME", "TMPDIR", "TZ", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GOCOVERDIR"}
	externalVariables = []string{"TEMPORAL_*", "SSL_CERT_*", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"}
)

// Version is this binary's release, or "(devel)".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// Build tells binaries apart. Go puts a hash of the whole file near its start, so that is enough to read.
func Build(executable string) (string, error) {
	const head = 64 << 10
	file, err := os.Open(executable)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, head))
	return run.Digest(data)[:16], err
}

// executable is the synod binary from which the daemon is started.
func (s Server) executable() (string, error) {
	if s.Executable != "" {
		return s.Executable, nil
	}
	return os.Executable()
}

// version is the release of that binary, or "" if it cannot be read.
func (s Server) version() string {
	if s.Executable == "" {
		return Version()
	}
	info, err := buildinfo.ReadFile(s.Executable)
	if err != nil {
		return ""
	}
	return info.Main.Version
}

// isNewer reports whether a running daemon's version is later than ours. A development build replaces any daemon.
func isNewer(running, ours string) bool {
	return semver.IsValid(ours) && semver.Compare(running, ours) > 0
}

// Ensure returns the running daemon, and starts one if there is none or it is of another build.
func (s Server) Ensure(ctx context.Context) (Info, error) {
	unlock, err := s.LockStart(ctx)
	if err != nil {
		return Info{}, err
	}
	defer unlock()
	// The home may have been made by hand, and holds the token.
	executable, err := s.executable()
	if err = cmp.Or(err, os.Chmod(s.Home.Dir, store.DirMode)); err != nil {
		return Info{}, err
	}
	build, err := Build(executable)
	if err = cmp.Or(err, os.WriteFile(s.Path(UsedFile), nil, store.FileMode), store.Remove(s.Path(stoppedFile))); err != nil {
		return Info{}, err
	}
	info, running := s.awaitReady(ctx, nil)
	if running && (info.Build == build || isNewer(info.Version, s.version())) {
		return info, nil
	}
	if err := cmp.Or(s.stop(ctx), s.install(executable, build)); err != nil {
		return Info{}, err
	}
	return s.start(ctx)
}

// Revive is Ensure for a command that is under way: it leaves a daemon of another build alone,
// or two followers would replace each other's for ever.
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

// Wake starts each daemon that has an open run and is not running, unless the user has stopped it.
// executable is as in Server.
func Wake(ctx context.Context, home store.Home, executable string) (err error) {
	open, _ := home.OpenRuns() // a home with none has nothing to wake
	woken := map[string]bool{"": true}
	for _, folder := range open {
		owner, _ := os.ReadFile(home.OpenMarker(folder.ID))
		if s := (Server{Home: home, Name: string(owner), Executable: executable}); !woken[s.Name] {
			woken[s.Name] = true
			if _, running := s.Running(); running || store.Exists(s.Path(stoppedFile)) || !store.Exists(s.Path(LockFile)) {
				continue
			}
			if _, errSettings := s.Options(ctx, ""); errSettings == nil { // else this shell is set up for another cluster
				_, errStart := s.Ensure(ctx)
				err = errors.Join(err, errStart)
			}
		}
	}
	return err
}

// LockStart makes commands take turns at starting and stopping the daemon.
func (s Server) LockStart(ctx context.Context) (unlock func(), err error) {
	unlock, err = store.Lock(ctx, s.Path(startLockFile))
	if err != nil && ctx.Err() == nil {
		return nil, fault.New("cannot keep state in %s: %w", s.Home.Dir, err).Next("point %s at a folder that you can write to", store.HomeVariable)
	}
	return unlock, err
}

// install puts the binary where an upgrade, or the end of `go run`, cannot take it away.
func (s Server) install(executable, build string) error {
	target := s.Path(BinaryFile)
	if installed, _ := Build(target); installed == build {
		return nil
	}
	source, err := os.Open(executable)
	if err != nil {
		return err
	}
	defer source.Close()
	// Nothing overwrites a read-only binary in place, so a link does as well as a copy.
	if info, err := source.Stat(); err == nil && info.Mode()&0o222 == 0 && store.Remove(target) == nil && os.Link(executable, target) == nil {
		return nil
	}
	copied, err := renameio.NewPendingFile(target, renameio.WithTempDir(s.Path("")), renameio.WithPermissions(store.DirMode))
	if err != nil {
		return err
	}
	defer func() { _ = copied.Cleanup() }()
	if _, err := io.Copy(copied.File, source); err != nil {
		return err
	}
	return copied.CloseAtomicallyReplace()
}

func (s Server) start(ctx context.Context) (Info, error) {
	if err := store.CheckRoom(s.Home.Dir); err != nil {
		return Info{}, err
	}
	var said string
	for range startTries {
		exited, logged, err := s.spawn()
		if err != nil {
			return Info{}, fmt.Errorf("start the daemon: %w", err)
		}
		if info, ready := s.awaitReady(ctx, exited); ready || ctx.Err() != nil {
			return info, ctx.Err()
		}
		if said = logged(); !strings.Contains(said, syscall.EADDRINUSE.Error()) {
			break
		}
		if err := store.Remove(s.Path(PortsFile)); err != nil {
			return Info{}, err
		}
	}
	lines := strings.Split(strings.TrimSpace(said), "\n")
	if i := strings.LastIndex(said, "synod: "); i >= 0 {
		lines = []string{said[i+len("synod: "):]}
	}
	cause, next, _ := strings.Cut(lines[len(lines)-1], "\nNext: ")
	return Info{}, fault.New("the daemon did not start: %s", text.Clip(text.Line(cause), 600)).
		Next("%s", cmp.Or(strings.TrimRight(next, ".\n"), "see "+s.Path(LogFile)))
}

// spawn returns a channel that closes when the daemon exits, and a way to read what it has logged.
func (s Server) spawn() (exited <-chan struct{}, logged func() string, err error) {
	path := s.Path(LogFile)
	if size(path) > maxLogSize {
		err = os.Rename(path, path+".1")
	}
	log, errOpen := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, store.FileMode)
	if err := errors.Join(err, errOpen, store.Remove(s.Path(InfoFile))); err != nil {
		return nil, nil, err
	}
	defer log.Close()
	env := proc.Environment(os.Environ()).Only(daemonVariables...)
	if s.External() {
		env = append(env, proc.Environment(os.Environ()).Only(externalVariables...)...)
	}
	cmd := &exec.Cmd{
		Path: s.Path(BinaryFile), Args: []string{s.Path(BinaryFile), DaemonCommand, s.Home.Dir, s.Name, s.Home.ConfigFile},
		Dir: "/", Env: env.With("PWD=/"), Stdout: log, Stderr: log, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	before, done := size(path), make(chan struct{})
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	go func() {
		_ = cmd.Wait()
		close(done)
	}()
	return done, func() string { return proc.Tail(path, size(path)-before) }, nil
}

func size(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// awaitReady waits for the daemon that this command has spawned or, with no channel, for one that is still starting.
func (s Server) awaitReady(ctx context.Context, exited <-chan struct{}) (Info, bool) {
	for timeout := time.After(startTimeout); ; {
		if info, running := s.Running(); running || exited == nil && !store.Held(s.Path(LockFile)) {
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
