package testrun

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testkit"
)

var update = flag.Bool("update", false, "have TestExtendedRealRunners write testdata/recorded again")

// project is a small project in testdata/projects, and the commands that are run in it.
type project struct {
	name string
	// programs must be on the PATH, and tools among those of .ci/install-tools.
	programs, tools []string
	// optional means that it is skipped without its programs even in CI.
	optional bool
	examples []example
}

// example is a command and what must be read from its output.
type example struct {
	command string
	// runner is needed only where it is not the project's name.
	runner          string
	outcome         run.TestOutcome
	passed, skipped int
	failures        []blamed
	cause           Cause
	missing         string
}

// blamed is a failure, with the only file of the project that declares it.
type blamed struct{ test, file, missing string }

const (
	passed       = run.TestsPassed
	failed       = run.TestsFailed
	inconclusive = run.TestsInconclusive
	unread       = run.TestsUnread
	noRunner     = "none"
)

var projects = []project{
	goProject, pytestProject, unittestProject, nodeProject, jestProject, vitestProject, cargoProject, scriptsProject,
}

func TestRecordedOutputIsRead(t *testing.T) {
	for _, p := range projects {
		for i, e := range p.recorded(t) {
			t.Run(p.name+"/"+p.examples[i].command, func(t *testing.T) {
				p.check(t, p.examples[i], e)
				e.Output = strings.ReplaceAll(e.Output, "\n", "\r\n")
				p.check(t, p.examples[i], e)
			})
		}
	}
}

// TestExtendedRealRunners notices when a runner no longer prints what was recorded.
func TestExtendedRealRunners(t *testing.T) {
	testkit.Long(t)
	for _, p := range projects {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			env := p.environment(t)
			dir, err := filepath.EvalSymlinks(t.TempDir())
			require.NoError(t, err)
			require.NoError(t, txtar.Write(p.files(t), dir))
			var recording txtar.Archive
			for _, example := range p.examples {
				e := execute(t, dir, env, example.command)
				p.check(t, example, e)
				data := fmt.Appendf(nil, "exit %d\n%s", e.ExitCode, neutral(e.Output, dir))
				recording.Files = append(recording.Files, txtar.File{Name: example.command, Data: data})
			}
			if *update {
				require.NoError(t, os.WriteFile(p.path("recorded"), txtar.Format(&recording), 0o600))
			}
		})
	}
}

func (p project) check(t *testing.T, want example, e Execution) {
	t.Helper()
	result := Read(e)
	got := example{
		command: want.command, runner: cmp.Or(result.Runner, noRunner), outcome: result.Outcome, passed: result.Passed,
		skipped: result.Skipped, cause: result.Cause, missing: result.Missing,
	}
	for _, f := range result.Failures {
		var files []string
		for _, file := range p.files(t).Files {
			if f.DeclaredIn(file.Name, string(file.Data)) {
				files = append(files, file.Name)
			}
		}
		got.failures = append(got.failures, blamed{f.Test, strings.Join(files, " "), f.Missing})
	}
	want.runner = cmp.Or(want.runner, p.name)
	// Tests that run side by side fail in any order.
	assert.ElementsMatch(t, want.failures, got.failures, want.command)
	if result.Outcome == failed {
		assert.Equal(t, len(want.failures), result.Failed, want.command)
	}
	want.failures, got.failures = nil, nil
	assert.Equal(t, want, got, e.Output)
	assert.Equal(t, result.Outcome == inconclusive, result.Reason != "", want.command)
	assert.Equal(t, result.Outcome == failed && want.cause != "", result.Partial, want.command)
}

func (p project) path(folder string) string {
	return filepath.Join("testdata", folder, p.name+".txtar")
}

func (p project) files(t testing.TB) *txtar.Archive {
	archive, err := txtar.ParseFile(p.path("projects"))
	require.NoError(t, err)
	return archive
}

// recorded has an execution for each example.
func (p project) recorded(t testing.TB) []Execution {
	const remedy = "run TestExtendedRealRunners with -update"
	archive, err := txtar.ParseFile(p.path("recorded"))
	require.NoError(t, err, remedy)
	require.Len(t, archive.Files, len(p.examples), remedy)
	var executions []Execution
	for i, file := range archive.Files {
		require.Equal(t, p.examples[i].command, file.Name, remedy)
		first, output, _ := strings.Cut(string(file.Data), "\n")
		code, err := strconv.Atoi(strings.TrimPrefix(first, "exit "))
		require.NoError(t, err)
		executions = append(executions, Execution{Output: output, ExitCode: code})
	}
	return executions
}

func (p project) environment(t *testing.T) []string {
	for _, program := range p.programs {
		if _, err := exec.LookPath(program); err != nil && p.optional {
			t.Skipf("needs %s", program)
		}
		testkit.Program(t, program)
	}
	path := os.Getenv("PATH")
	for _, tool := range p.tools {
		path = filepath.Dir(testkit.Tool(t, tool)) + ":" + path
	}
	// Runners change their output for many variables, such as CI, so only these are passed on.
	env := []string{"PATH=" + path, "LANG=C.UTF-8", "GOPROXY=off", "npm_config_update_notifier=false"}
	for _, name := range []string{"HOME", "TMPDIR", "GOCACHE", "GOMODCACHE", "XDG_CACHE_HOME", "CARGO_HOME", "RUSTUP_HOME"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func execute(t *testing.T, dir string, env []string, command string) Execution {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Env = dir, env
	output, err := cmd.CombinedOutput()
	require.NotNil(t, cmd.ProcessState, err)
	return Execution{Output: string(output), ExitCode: cmd.ProcessState.ExitCode()}
}

var goRoot = regexp.MustCompile(`/[^\s"]*/src/(runtime|testing|time|internal)/`)

// neutral takes the machine's paths out of a recording.
func neutral(output, dir string) string {
	output = strings.ReplaceAll(output, dir, "/project")
	if tools := os.Getenv(testkit.ToolsVariable); tools != "" {
		relative, _ := filepath.Rel(dir, tools)
		output = strings.NewReplacer(relative, "../tools", tools, "/tools").Replace(output)
	}
	if home := os.Getenv("HOME"); len(home) > 1 {
		output = strings.ReplaceAll(output, home+"/", "/home/user/")
	}
	return goRoot.ReplaceAllString(output, "/go/src/$1/")
}
