package proc

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

const dummySecret = "dummy-secret"

func TestATightJobHasNoSecrets(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		m.shell = m.shell.With("API_KEY=" + dummySecret)
		m.onPath(m.home)
		m.onPath(m.inHome("app/bin"))
		m.onPath(m.inHome(".cargo/bin"))
		m.write(m.inHome("app/bin/app"), "#!/bin/sh\n")
		m.write(m.inHome(".cargo/bin/tool"), "#!/bin/sh\n")
		m.write(m.inHome("go/pkg/mod/cache/download/list"), "downloaded\n")
		m.write(m.inHome(".cargo/config.toml"), "source.mirror.registry = 'mirrored'\nregistry.token = 'dummy-secret'")
		m.write(m.inHome(".config/mise/config.toml"), "tools.a = 'https://me:dummy-secret@example.com'")
		command := "env; cat ~/.cargo/config.toml ~/.config/mise/config.toml "
		command += m.inHome("go/pkg/mod/cache/download/list")
		for _, name := range []string{
			"notes", ".ssh/id", ".cargo/credentials.toml", ".m2/settings.xml", ".local/state/synod/token", "app/.env",
			"app/conf/database", "go/pkg/mod/cache/vcs/config", ".cache/huggingface/token",
		} {
			m.write(m.inHome(name), dummySecret)
			command += " " + m.inHome(name) + " ~/" + name
		}
		neighbour := exec.CommandContext(m.Context(), "sleep", "600")
		neighbour.Env = m.shell
		require.NoError(m, neighbour.Start())
		m.Cleanup(func() { _ = neighbour.Wait() })
		command += fmt.Sprintf(" /proc/%d/environ; true", neighbour.Process.Pid)

		// Without a sandbox: the variable, two config files, nine files by two paths each, and the other process.
		require.Equal(m, 22, strings.Count(m.outside(command), dummySecret))
		job := m.tight(command)
		job.Lend([]run.Library{{Dir: m.inHome("go/pkg/mod")}})
		output := m.output(job)
		require.NotContains(m, output, dummySecret)
		require.Contains(m, output, "downloaded")
		require.Contains(m, output, "mirrored")
	})
}

// outside runs a command with no sandbox.
func (m *machine) outside(command string) string {
	cmd := exec.CommandContext(m.Context(), "/bin/sh", "-ec", command)
	cmd.Dir, cmd.Env = m.project, m.shell
	output, err := cmd.CombinedOutput()
	require.NoError(m, err, string(output))
	return string(output)
}

func TestATightJobReachesNoServer(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		m.write(m.inHome("bin/tool"), "#!/bin/sh\n")
		m.onPath(m.inHome("bin"))
		commands := strings.Join([]string{
			m.serve("tcp", "127.0.0.1:0"),
			m.serve("unix", m.inHome("agent.sock")),
			m.serve("unix", m.inHome("bin/beside-a-program.sock")),
			m.serve("unix", "@"+m.home),
		}, "\n")
		require.Equal(m, strings.Repeat("reached\n", 4), m.outside(commands))
		require.Equal(m, strings.Repeat("unreachable\n", 4), m.output(m.tight(commands)))
	})
}

func TestLandlockLeavesATightJobNoUDP(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		server, err := new(net.ListenConfig).ListenPacket(m.Context(), "udp", "127.0.0.1:0")
		require.NoError(m, err)
		defer func() { _ = server.Close() }()
		// Under bubblewrap the address is one of the job's own network.
		want := map[run.SandboxKind]string{run.Bubblewrap: "reached\n", run.Landlock: "unreachable\n"}
		command := fmt.Sprint(m.self, " ", dialCommand, " udp ", server.LocalAddr())
		require.Equal(m, want[m.sandbox.Mechanism], m.output(m.tight(command)))
	})
}

func TestATightJobKeepsOnlyItsCacheAndItsOwnFolders(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		usersOwn := []string{m.inHome("go/pkg/mod/a"), m.inHome(".cache/go-build/a"), m.inHome(".cargo/registry/a")}
		for _, file := range usersOwn {
			m.write(file, "intact")
		}
		job := m.tight("")
		job.Sandbox.Cache = filepath.Join(m.TempDir(), "cache")
		m.output(job.Running("echo cache > $XDG_CACHE_HOME/a && echo project > a && echo home > ~/a"))
		m.output(job.Running("echo spoilt | tee ~/.cargo/registry/a " + strings.Join(usersOwn, " ") + "; true"))

		require.Equal(m, "cache\nproject\n", m.output(job.Running("cat $XDG_CACHE_HOME/a a; test ! -e ~/a")))
		for _, file := range usersOwn {
			require.Equal(m, "intact", Tail(file, 100))
		}
	})
}

func TestATightJobRunsGitOnBorrowedObjects(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		m.onPath(filepath.Dir(testkit.Program(m, "git")))
		m.outside(`git init -q ~/first
			git -C ~/first -c user.name=test -c user.email=test@example.com commit -qm borrowed --allow-empty
			git clone -q --shared ~/first ~/second
			git clone -q --shared ~/second .`)
		job := m.tight("git commit -qm own --allow-empty && git log --format=%s")
		job.Sandbox.Lent = []string{m.inHome("second/.git/objects")}
		require.Equal(m, "own\nborrowed\n", m.output(job))
	})
}

func TestATightJobKeepsTheUsersBuildTagsButNoTestResults(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"": "-count=1",
		"-count=3 -tags=a,b -ldflags=-X=key=secret --mod=vendor -modfile=other.mod": "-tags=a,b --mod=vendor -count=1",
	} {
		require.Equal(t, want, tightEnvironment(Environment{"GOFLAGS=" + flags}, "/").Get("GOFLAGS"))
	}
}

func TestAnUndoneExperimentLeavesNoBytecode(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		python := testkit.Program(m, "/usr/bin/python3") // a version manager's would need the user's home
		job := m.tight("")
		for _, value := range []string{"1", "2"} {
			write := "echo 'print(" + value + ")' > a.py; touch -t 202001010000 a.py; "
			require.Equal(m, value+"\n", m.output(job.Running(write+python+" -c 'import a'")))
		}
	})
}

func TestATightJobLoadsLentPackages(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		m.write(m.inHome("app/node_modules/runner/cli"), "#!/bin/sh\necho $NODE_PATH")
		m.link(m.inHome("app/node_modules/.bin/runner"), "../runner/cli")
		job := m.tight("runner")
		job.Lend([]run.Library{{Dir: m.inHome("app/node_modules")}})
		require.Equal(m, m.inHome("app/node_modules")+"\n", m.output(job))
	})
}

const loopbackTest = `package a

import (
	"net"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestDependency(t *testing.T) {
	if err := new(errgroup.Group).Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestLoopback(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		_, err = net.Dial("tcp", listener.Addr().String())
	}
	if err != nil {
		t.Fatal(err)
	}
}
`

// It compiles a part of the standard library under each mechanism.
func TestExtendedATightJobTestsAGoModule(t *testing.T) {
	testkit.LongAlone(t)
	inEachSandbox(t, func(m *machine) {
		program := testkit.Program(m, "go")
		modules, err := exec.CommandContext(m.Context(), program, "env", "GOMODCACHE").Output()
		require.NoError(m, err)
		m.onPath(filepath.Dir(program))
		m.write(m.inHome(".config/go/env"), "CGO_ENABLED=0\nGOMODCACHE="+string(modules))
		for _, name := range []string{"go.mod", "go.sum"} { // synod's own, whose modules have been downloaded
			m.write(filepath.Join(m.project, name), Tail(filepath.Join("..", "..", name), 1<<20))
		}
		m.write(filepath.Join(m.project, "a_test.go"), loopbackTest)
		job := m.tight("go test -vet=off ")
		job.Sandbox.Cache = m.TempDir()

		require.Regexp(m, `^ok.*\ds\n$`, m.output(job.Running("-run Dependency .")))
		require.Regexp(m, `^ok.*\ds\n$`, m.output(job.Running("-run Dependency .")), "no result is cached")
		want := map[run.SandboxKind]string{run.Bubblewrap: `^ok`, run.Landlock: `socket: permission denied`}
		require.Regexp(m, want[m.sandbox.Mechanism], m.output(job.Running("-run Loopback . || true")))
		require.NoDirExists(m, m.inHome(".cache"))
	})
}

func TestATightJobReadsGradlesDownloadsButNotItsBuilds(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		m.write(m.inHome(".gradle/caches/modules-2/a"), "downloaded")
		m.write(m.inHome(".gradle/caches/build-cache-1/a"), dummySecret)
		command := "cat $GRADLE_RO_DEP_CACHE/build-cache-1/a $GRADLE_RO_DEP_CACHE/modules-2/a 2>/dev/null; true"
		require.Equal(m, "downloaded", m.output(m.tight(command)))
	})
}

func TestATightJobDoesNotSeeWhatIsHiddenAmongTheSystemsFolders(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		const header = "/usr/include/stdio.h"
		if !store.Exists(header) {
			m.Skip("needs " + header)
		}
		job := m.tight("head -c 1 " + header + " >/dev/null 2>&1 && echo read; true")
		require.Equal(m, "read\n", m.output(job))
		job.Sandbox.Hide(filepath.Dir(header))
		require.Empty(m, m.output(job))
	})
}
