package main

import (
	"flag"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/synod/synod/internal/testkit"
)

const insideNamespace = "SYNOD_TEST_OFFLINE"

// TestLongVendorCLIs runs the real agent CLIs against a scripted model: privately installed,
// with a fresh home and a dummy key, in a network namespace that has nothing but loopback.
func TestLongVendorCLIs(t *testing.T) {
	testkit.LongAlone(t)
	tools := []string{testkit.Tool(t, testkit.Claude), testkit.Tool(t, testkit.Codex), testkit.Tool(t, testkit.Bubblewrap), testkit.Program(t, "node")}
	if os.Getenv(insideNamespace) != "" {
		raiseLoopback(t)
		params := scripts("testdata/vendor", tools...)
		furnish := params.Setup
		params.Setup = func(env *testscript.Env) error { // these two are slow, so only the scripts that name them get them
			defer env.Setenv("GEMINI", testkit.Tool(t, testkit.Gemini))
			defer env.Setenv("OPENCODE", testkit.Tool(t, testkit.OpenCode))
			return furnish(env)
		}
		testscript.Run(t, params)
		return
	}
	_, scriptFilter, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	inner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestLongVendorCLIs$/"+scriptFilter, "-test.parallel="+strconv.Itoa(runtime.GOMAXPROCS(0)+1))
	inner.Env = []string{insideNamespace + "=1", "PATH=" + os.Getenv("PATH"), testkit.ToolsVariable + "=" + os.Getenv(testkit.ToolsVariable), "CI=true", testkit.LongVariable + "=1", agentVariable + "=" + scriptedAgent()}
	inner.SysProcAttr = offline()
	out, err := inner.CombinedOutput()
	require.NoError(t, err, "%s", out)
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
