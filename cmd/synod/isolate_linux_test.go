package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

const (
	// stageVariable says how far a test has come into its isolation, and stageDirVariable where its files are.
	stageVariable    = "SYNOD_TEST_STAGE"
	stageDirVariable = "SYNOD_TEST_STAGE_DIR"
	// modulesVariable names the machine's Go module cache, from which an isolated test can take real modules.
	modulesVariable = "SYNOD_TEST_MODULES"
	// userVariable is the user id that the test is to have in the end.
	userVariable = "SYNOD_TEST_USER"

	stageNamespaces, stageUnprivileged = "namespaces", "unprivileged"
	nobody                             = 65534
)

// isolate runs the calling test again, offline and as a user who is not root. It reports whether this is that run.
// That takes a step in between, which has the rights to set the namespaces up.
func isolate(t *testing.T) bool {
	t.Helper()
	switch os.Getenv(stageVariable) {
	case stageUnprivileged:
		require.NotZero(t, os.Geteuid())
		return true
	case stageNamespaces:
		dropPrivileges(t)
	default:
		enterNamespaces(t)
	}
	return false
}

func enterNamespaces(t *testing.T) {
	t.Helper()
	dir, err := os.MkdirTemp("/var/tmp", "synod-test-") // codex will not keep its helpers under /tmp
	require.NoError(t, err)
	defer func() { require.NoError(t, store.RemoveAll(dir)) }()
	modules, err := exec.CommandContext(t.Context(), "go", "env", "GOMODCACHE").Output()
	require.NoError(t, err)
	testkit.Tool(t, testkit.Claude) // skips the test where the tools are not installed
	cmd := again(t, os.Args[0], stageNamespaces,
		stageDirVariable+"="+dir, userVariable+"="+strconv.Itoa(os.Geteuid()), agentVariable+"="+scriptedAgent(),
		modulesVariable+"="+strings.TrimSpace(string(modules)), testkit.ToolsVariable+"="+os.Getenv(testkit.ToolsVariable))
	cmd.SysProcAttr = offline()
	cmd.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	t.Logf("%s", out)
}

// dropPrivileges mounts what the test needs where any user can reach it, since root's own folders are closed.
func dropPrivileges(t *testing.T) {
	t.Helper()
	raiseLoopback(t)
	dir := os.Getenv(stageDirVariable)
	require.NoError(t, os.Chmod(dir, 0o755))
	reach := func(name, path string) string { return mountAt(t, filepath.Join(dir, name), path) }
	temp := filepath.Join(dir, "tmp")
	require.NoError(t, os.Mkdir(temp, 0o700))
	cmd := again(t, reach("synod.test", os.Args[0]), stageUnprivileged, "TMPDIR="+temp,
		agentVariable+"="+reach("agent", os.Getenv(agentVariable)),
		modulesVariable+"="+reach("modules", os.Getenv(modulesVariable)),
		testkit.ToolsVariable+"="+reach("tools", os.Getenv(testkit.ToolsVariable)))
	cmd.Dir = filepath.Join(reach("project", "../.."), "cmd", "synod")
	if user := must(strconv.Atoi(os.Getenv(userVariable))); user != 0 {
		back := []syscall.SysProcIDMap{{ContainerID: user, Size: 1}}
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: back, GidMappings: back}
	} else {
		require.NoError(t, os.Chown(temp, nobody, nobody))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	require.NoError(t, cmd.Run())
}

// again is the command that runs the calling test at its next stage, in an environment of its own.
func again(t *testing.T, binary, stage string, env ...string) *exec.Cmd {
	t.Helper()
	_, subtests, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	cmd := exec.CommandContext(t.Context(), binary, "-test.run=^"+t.Name()+"$/"+subtests,
		"-test.parallel="+strconv.Itoa(runtime.GOMAXPROCS(0)+1), "-test.v="+strconv.FormatBool(testing.Verbose()))
	cmd.Env = slices.Concat(env, []string{stageVariable + "=" + stage, "PATH=" + os.Getenv("PATH"), "CI=true", testkit.LongVariable + "=1"})
	return cmd
}

// mountAt shows a file or folder at another path, within this mount namespace.
func mountAt(t *testing.T, at, path string) string {
	t.Helper()
	if must(os.Stat(path)).IsDir() {
		require.NoError(t, os.Mkdir(at, 0o755))
	} else {
		require.NoError(t, os.WriteFile(at, nil, 0o755))
	}
	require.NoError(t, unix.Mount(path, at, "", unix.MS_BIND|unix.MS_REC, ""))
	return at
}

func raiseLoopback(t *testing.T) {
	t.Helper()
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	require.NoError(t, err)
	request, err := unix.NewIfreq("lo")
	require.NoError(t, err)
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
	require.NoError(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
	require.NoError(t, unix.Close(socket))
}

// offline gives a process a network namespace of its own.
func offline() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if uid := os.Geteuid(); uid != 0 {
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{HostID: uid, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return attributes
}
