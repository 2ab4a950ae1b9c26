package proc

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

const dialCommand = "__dial"

func dial(network, address string) {
	connection, err := new(net.Dialer).Dial(network, address)
	if err != nil {
		fmt.Println("unreachable")
		return
	}
	fmt.Println("reached")
	_ = connection.Close()
}

// machine is a user's home and project, and the sandbox in which a test runs its commands.
type machine struct {
	*testing.T
	sandbox       run.SandboxConfig
	shell         Environment
	home, project string
	self          string
}

// inEachSandbox runs a test under the real bubblewrap and under Landlock.
func inEachSandbox(t *testing.T, test func(m *machine)) {
	t.Helper()
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	self, err := os.Executable()
	require.NoError(t, err)
	for _, mechanism := range []run.SandboxKind{run.Bubblewrap, run.Landlock} {
		t.Run(string(mechanism), func(t *testing.T) {
			t.Parallel()
			m := &machine{T: t, sandbox: run.SandboxConfig{Mechanism: mechanism}, self: self}
			if mechanism == run.Bubblewrap {
				m.sandbox.Program = testkit.Tool(t, testkit.Bubblewrap)
			} else if !landlockWorks() {
				t.Skip("needs Landlock")
			}
			m.home, m.project = m.folderIn("/var/tmp"), m.folderIn("/var/tmp")
			m.shell = Environment{"HOME=" + m.home, "PATH=/usr/bin:/bin"}
			test(m)
		})
	}
}

// folderIn makes a folder outside /tmp, for which bubblewrap has rules of its own.
func (m *machine) folderIn(parent string) string {
	dir, err := os.MkdirTemp(parent, "synod-test-")
	require.NoError(m, err)
	m.Cleanup(func() { require.NoError(m, store.RemoveAll(dir)) })
	return dir
}

func (m *machine) inHome(name string) string { return filepath.Join(m.home, name) }

// write makes a file, which can be run if it is a script.
func (m *machine) write(path, content string) {
	require.NoError(m, store.Write(path, []byte(content)))
	if strings.HasPrefix(content, "#!") {
		require.NoError(m, os.Chmod(path, 0o700))
	}
}

func (m *machine) link(path, target string) {
	require.NoError(m, os.MkdirAll(filepath.Dir(path), store.DirMode))
	require.NoError(m, os.Symlink(target, path))
}

func (m *machine) onPath(dir string) {
	m.shell = m.shell.With("PATH=" + dir + ":" + m.shell.Get("PATH"))
}

func (m *machine) tight(command string) Job {
	job := Tight(m.sandbox, m.shell, command, m.project)
	job.Sandbox.Own, job.Sandbox.Lent = []string{m.project}, []string{m.self}
	return job
}

func (m *machine) loose(command string) Job {
	sandbox := Loose(m.sandbox, m.shell, m.project)
	sandbox.Own, sandbox.Lent = []string{m.project}, []string{m.self}
	return Job{Argv: []string{"/bin/sh", "-c", "exec 2>&1\n" + command}, Dir: m.project, Set: m.shell, Sandbox: sandbox}
}

// output runs a job, which must succeed.
func (m *machine) output(job Job) string {
	m.Helper()
	const limit = 1 << 16
	folder := Folder(m.TempDir())
	require.NoError(m, folder.Define(job))
	exit := finish(m.T, folder, m.self)
	output := Tail(folder.Stdout(), limit) + Tail(folder.Stderr(), limit)
	require.Equal(m, Exit{Ending: Exited}, exit, output)
	return output
}

// serve starts a server of the test's own, and returns the command that tries to reach it.
func (m *machine) serve(network, address string) string {
	listener, err := new(net.ListenConfig).Listen(m.Context(), network, address)
	require.NoError(m, err)
	m.Cleanup(func() { _ = listener.Close() })
	return strings.Join([]string{m.self, dialCommand, network, listener.Addr().String()}, " ")
}
