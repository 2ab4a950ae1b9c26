package proc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The system calls are made here, since the Go library for them restricts every thread, and wants cgo for that.
const (
	// These are the versions of Landlock that can restrict TCP, signals, named sockets and UDP.
	abiTCP, abiScopes, abiSockets, abiUDP = 4, 6, 9, 10

	mayRead    = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	mayWrite   = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	mayConnect = 1 << 16
	// onFiles are the rights that a rule for a single file can have.
	onFiles = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
		unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | mayConnect
	anyTCP = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	anyUDP = anyTCP << 2
)

var (
	devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
	// sharedDevices also hold the user's terminals and shared memory, which Landlock cannot tell from a job's own.
	sharedDevices = []string{"/dev/ptmx", "/dev/pts", "/dev/shm"}
)

func landlockABI() int {
	abi, _, _ := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return int(abi)
}

func landlockWorks() bool { return landlockABI() >= abiTCP }

// startLandlocked restricts one thread and forks from it. The thread ends with its goroutine,
// and the supervisor stays free.
func (s Sandbox) startLandlocked(argv []string, attributes *os.ProcAttr, temp string) (process *os.Process, err error) {
	// A shell's /dev/stdout and /dev/stderr are these files, opened again.
	own := slices.Concat(s.Own, devices, []string{temp, attributes.Files[1].Name(), attributes.Files[2].Name()})
	if s.seesAll() {
		own = append(own, sharedDevices...)
	}
	// Until the thread has ended, Landlock would let the job debug it, and so the whole supervisor.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return nil, fmt.Errorf("set up Landlock: %w", err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		err = s.restrictThread(own)
		if err == nil && !s.seesAll() {
			err = isolateThread(landlockABI())
		}
		if err == nil {
			process, err = os.StartProcess(argv[0], argv, attributes)
		}
	}()
	<-done
	return process, err
}

func (s Sandbox) restrictThread(own []string) error {
	abi := landlockABI()
	handled := unix.LandlockRulesetAttr{Handled_access_fs: mayWrite}
	if abi >= abiScopes {
		handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if abi >= abiSockets {
		handled.Handled_access_fs |= mayConnect
	}
	if s.Offline {
		handled.Handled_access_net = anyTCP
		if abi >= abiUDP {
			handled.Handled_access_net |= anyUDP
		}
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return fmt.Errorf("set up Landlock: %w", errno)
	}
	defer func() { _ = unix.Close(int(fd)) }()
	rules := ruleset{fd, handled.Handled_access_fs}
	hidden := existing(s.Hidden...)
	if err := errors.Join(
		rules.allow(mayRead, hidden, existing(append([]string{"/proc"}, s.Visible...)...)),
		rules.allow(mayWrite, hidden, existing(s.Shared...)),
		rules.allow(mayRead, nil, existing(s.Lent...)),
		rules.allow(mayWrite, nil, existing(own...)),
		rules.allow(mayConnect, nil, existing(s.Sockets...)),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
	); err != nil {
		return fmt.Errorf("set up Landlock: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return fmt.Errorf("enter Landlock: %w", errno)
	}
	return nil
}

type ruleset struct {
	fd      uintptr
	handled uint64
}

// allow grants rights below each path. Landlock cannot take any away,
// so on the way to a hidden folder each entry is named.
func (r ruleset) allow(rights uint64, hidden, paths []string) (err error) {
	for _, path := range paths {
		switch {
		case insideAny(hidden, path):
		case slices.ContainsFunc(hidden, func(h string) bool { return inside(path, h) }):
			entries, _ := os.ReadDir(path) // what cannot be listed stays closed
			below := make([]string, len(entries))
			for i, entry := range entries {
				below[i] = filepath.Join(path, entry.Name())
			}
			err = errors.Join(err, r.add(path, rights&unix.LANDLOCK_ACCESS_FS_READ_DIR), r.allow(rights, hidden, below))
		default:
			err = errors.Join(err, r.add(path, rights))
		}
	}
	return err
}

// add passes over a path that is gone, and a link, which could lead into a hidden folder.
func (r ruleset) add(path string, rights uint64) error {
	var stat unix.Stat_t
	fd, errOpen := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errOpen == nil {
		defer func() { _ = unix.Close(fd) }()
		errOpen = unix.Fstat(fd, &stat)
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= onFiles
	}
	usable := errOpen == nil && stat.Mode&unix.S_IFMT != unix.S_IFLNK
	if !usable || rights&r.handled == 0 {
		return nil
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return fmt.Errorf("%s: %w", path, errno)
	}
	return nil
}
