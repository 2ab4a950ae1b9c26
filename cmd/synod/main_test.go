package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/early/collector"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

// The test binary is synod too: every script runs real processes,
// real git and a real embedded Temporal server of its own.
func TestMain(m *testing.M) {
	collector.Start()
	// Scripts spend much of their time waiting. A -parallel on the command line still wins.
	check(flag.Set("test.parallel", strconv.Itoa(runtime.GOMAXPROCS(0)+2)))
	// Nearly every test here starts a server, and even copying the binary for them takes seconds.
	if slices.Contains(os.Args, "-test.short=true") {
		return
	}
	testscript.Main(m, map[string]func(){"synod": main})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scripts("testdata/script"))
}

// TestLongSlowScripts runs the scripts that need no tool, and start too many runs for `go test ./...` to stay quick.
func TestLongSlowScripts(t *testing.T) {
	testkit.Long(t)
	testscript.Run(t, scripts("testdata/slow"))
}

// TestLongWithTools runs the scripts that need the temporal CLI, docker-compose, bubblewrap, gh or glab.
func TestLongWithTools(t *testing.T) {
	testkit.Long(t)
	tools := []string{testkit.Tool(t, testkit.Temporal), testkit.Tool(t, testkit.Compose), testkit.Tool(t, testkit.Bubblewrap), testkit.Tool(t, testkit.GH), testkit.Tool(t, testkit.GLab)}
	testscript.Run(t, scripts("testdata/tools", tools...))
}

// TestLongRealProjects builds in Go, Python and npm projects, and in a repository with LFS, submodules and signing.
func TestLongRealProjects(t *testing.T) {
	testkit.Long(t)
	tools := []string{testkit.Tool(t, testkit.Python), testkit.Tool(t, testkit.LFS), testkit.Tool(t, testkit.GolangCI)}
	for _, name := range []string{"go", "node", "npm", "ssh-keygen"} {
		tools = append(tools, testkit.Program(t, name))
	}
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	params := scripts("testdata/projects", tools...)
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		defer env.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
		return setUp(env)
	}
	testscript.Run(t, params)
}

func scripts(dir string, tools ...string) testscript.Params {
	return testscript.Params{
		Dir: dir, Cmds: scriptCommands(), RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			w := world(env.WorkDir)
			vars, err := w.setUp(tools...)
			root, errRoot := filepath.Abs("../..")
			env.Vars, env.Cd = vars, w.path("repo")
			env.Setenv("PROJECT", root)
			env.Defer(w.tearDown)
			return cmp.Or(err, errRoot)
		},
	}
}

// world is one test's folder: a home, a repository with a change, and the agents' script.
type world string

func (w world) path(names ...string) string { return filepath.Join(string(w), filepath.Join(names...)) }

// systemTools are all that a test sees of the machine's PATH, so no real agent can be picked up.
var systemTools = strings.Fields("git sh basename cat chmod dirname uname cp env grep head ln ls mkdir mv printf rm sed seq sleep tail test touch tr true false wc")

const (
	calcBefore = `package calc

// Sum adds up the values.
func Sum(values []int) int {
	total := 0
	for _, v := range values {
		total += v
	}
	return total
}

const retired = "only in the base"
`
	calcAfter = `package calc

// Sum adds up the values.
func Sum(values []int) int {
	total := 0
	for i := 1; i < len(values); i++ {
		total += values[i]
	}
	return total
}

// Mean is the average.
func Mean(values []int) int {
	return Sum(values) / len(values)
}
`
	userConfig = `workers = ["alpha", "beta", "gamma"]
backoff = "10ms"
patience = "200ms"

[providers.alpha]
command = ["agent"]

[providers.beta]
command = ["agent"]

[providers.gamma]
command = ["agent"]
`
)

func (w world) setUp(tools ...string) (vars []string, err error) {
	synod, err := exec.LookPath("synod")
	if err != nil {
		return nil, err
	}
	// A read-only binary is linked into each home instead of being copied.
	err = errors.Join(os.Chmod(synod, 0o555), os.MkdirAll(w.path("bin"), 0o700), os.MkdirAll(w.path("seen"), 0o700))
	tools = append([]string{synod, scriptedAgent()}, tools...)
	for _, name := range systemTools {
		path, errLook := exec.LookPath(name)
		tools, err = append(tools, path), errors.Join(err, errLook)
	}
	for _, tool := range tools {
		err = errors.Join(err, os.Symlink(tool, w.path("bin", filepath.Base(tool))))
	}
	vars = []string{
		"WORK=" + string(w), "HOME=" + w.path("home"), store.HomeVariable + "=" + w.path("synod"), "PATH=" + w.path("bin"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(string(w)), "TZ=UTC", "SYNOD_SANDBOX=off", "GOGC=800", "$=$", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
	}
	for name, content := range map[string]string{
		"home/.gitconfig":   "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
		"synod/config.toml": userConfig, "repo/calc.go": calcBefore, "repo/README.md": "A calculator.\n",
	} {
		if !store.Exists(w.path(name)) {
			err = errors.Join(err, store.Write(w.path(name), []byte(content)))
		}
	}
	commit := exec.CommandContext(context.Background(), "sh", "-ec", "git init -q; git add -A; git commit -qm base; git switch -qc feature")
	commit.Dir, commit.Env = w.path("repo"), vars
	if out, errCommit := commit.CombinedOutput(); errCommit != nil {
		err = errors.Join(err, fmt.Errorf("%s: %w", out, errCommit))
	}
	return vars, errors.Join(err, os.WriteFile(w.path("repo/calc.go"), []byte(calcAfter), 0o600))
}

// tearDown ends what the test's home has running: its agents by their stop files, its daemons by their pids.
func (w world) tearDown() {
	home := store.At(w.path("synod"))
	open, _ := home.OpenRuns()
	for _, folder := range open {
		_ = os.WriteFile(folder.Path(store.StopFile), nil, 0o600)
	}
	servers, _ := os.ReadDir(home.Path("server"))
	for _, server := range servers {
		_ = w.killDaemon(server.Name())
	}
	testkit.Await(func() bool { return len(w.livingAgents()) == 0 })
}

func (w world) killDaemon(name string) error {
	server := daemonctl.Server{Home: store.At(w.path("synod")), Name: name}
	info, running := server.Running()
	if !running {
		return errors.New("no daemon is running")
	}
	err := syscall.Kill(info.PID, syscall.SIGKILL)
	testkit.Await(func() bool { return !store.Held(server.Path(daemonctl.LockFile)) })
	return err
}

// TestLongScripts runs those that fill a disk, or wait.
func TestLongScripts(t *testing.T) {
	testkit.Long(t)
	testscript.Run(t, scripts("testdata/long", testkit.Tool(t, testkit.Bubblewrap)))
}

// newWorld is a script's world for a test that is written in Go.
func newWorld(tb testing.TB, agents ...string) (world, func(args ...string) *exec.Cmd) {
	tb.Helper()
	w := world(tb.TempDir())
	vars, err := w.setUp()
	require.NoError(tb, err)
	require.NoError(tb, store.Write(w.path("agents"), []byte(strings.Join(agents, "\n"))))
	tb.Cleanup(w.tearDown)
	return w, func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(tb.Context(), w.path("bin", args[0]), args[1:]...)
		cmd.Dir, cmd.Env = w.path("repo"), vars
		return cmd
	}
}
