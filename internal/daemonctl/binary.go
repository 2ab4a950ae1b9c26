package daemonctl

import (
	"debug/buildinfo"
	"io"
	"os"
	"runtime/debug"

	"github.com/google/renameio/v2"
	"golang.org/x/mod/semver"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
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

// binary is the synod binary from which the daemon is started, and its Build.
func (s Server) binary() (executable, build string, err error) {
	executable = s.Executable
	if executable == "" {
		executable, err = os.Executable()
		if err != nil {
			return "", "", err
		}
	}
	build, err = Build(executable)
	return executable, build, err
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

// Install copies the binary to where supervisors are started from, and returns that path.
func (s Server) Install() (string, error) {
	executable, build, err := s.binary()
	if err != nil {
		return "", err
	}
	if err := s.protectHome(); err != nil {
		return "", err
	}
	return s.Path(BinaryFile), s.install(executable, build)
}

// install puts the binary where an upgrade, or the end of `go run`, cannot take it away.
func (s Server) install(executable, build string) error {
	target := s.Path(BinaryFile)
	if installed, _ := Build(target); installed == build {
		return nil
	}
	if linkReadOnly(executable, target) {
		return nil
	}
	source, err := os.Open(executable)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(s.Path("")), renameio.WithPermissions(store.DirMode))
	if err != nil {
		return err
	}
	defer func() { _ = copied.Cleanup() }()
	if _, err := io.Copy(copied.File, source); err != nil {
		return err
	}
	return copied.CloseAtomicallyReplace()
}

// linkReadOnly reports whether it has made target a hard link to source.
// Nothing overwrites a read-only binary in place, so a link does as well as a copy.
func linkReadOnly(source, target string) bool {
	info, err := os.Stat(source)
	if err != nil || info.Mode()&0o222 != 0 {
		return false
	}
	if err := store.Remove(target); err != nil {
		return false
	}
	return os.Link(source, target) == nil
}
