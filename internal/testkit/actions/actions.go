// Package actions carries out the steps of action.yml, as far as tests need a fake of GitHub's runner.
// It knows only the expressions that the file uses, and fails the test on any other.
package actions

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// Definition is what an action.yml says.
type Definition struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []Step }
}

// Step is one step of a composite action.
type Step struct {
	ID    string            `yaml:"id"`
	If    string            `yaml:"if,omitempty"`
	Uses  string            `yaml:"uses,omitempty"`
	With  map[string]string `yaml:"with,omitempty"`
	Shell string            `yaml:"shell,omitempty"`
	Run   string            `yaml:"run,omitempty"`
	Env   map[string]string `yaml:"env,omitempty"`
}

// Read reads the action in dir.
func Read(t testing.TB, dir string) (d Definition) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, "action.yml"))
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(content, &d))
	return d
}

// Job is one use of the action.
type Job struct {
	// Values holds what expressions name, such as inputs.post, github.token and steps.review.outputs.verdict.
	Values map[string]string
	// Env is the job's environment.
	Env []string
	// Temp is RUNNER_TEMP, Summary the file of the job's summary, and Cache a folder that stands in for actions/cache.
	Temp, Summary, Cache string

	t          testing.TB
	definition Definition
	workspace  string
}

// NewJob prepares a use of the action in dir.
func NewJob(t testing.TB, dir, workspace string, env []string) *Job {
	t.Helper()
	j := &Job{t: t, definition: Read(t, dir), workspace: workspace, Temp: t.TempDir(), Cache: t.TempDir()}
	j.Summary = filepath.Join(t.TempDir(), "summary")
	j.Values = map[string]string{"github.token": "", "github.action_ref": "main", "github.event.pull_request.number": ""}
	j.Env = slices.Concat([]string{
		"GITHUB_ACTION_PATH=" + dir, "GITHUB_WORKSPACE=" + workspace, "GITHUB_STEP_SUMMARY=" + j.Summary,
		"GITHUB_EVENT_NAME=pull_request", "GITHUB_REPOSITORY=acme/calc", "GITHUB_SERVER_URL=http://127.0.0.1:1",
		"RUNNER_TEMP=" + j.Temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_ENVIRONMENT=self-hosted",
	}, env)
	return j
}

var (
	expression = regexp.MustCompile(`\$\{\{ (\S+) }}`)
	comparison = regexp.MustCompile(`^(\S+) (==|!=) '(\w*)'$`)
)

func (j *Job) value(name string) string {
	if value, set := j.Values[name]; set || strings.HasPrefix(name, "steps.") {
		return value
	}
	input, declared := j.definition.Inputs[strings.TrimPrefix(name, "inputs.")]
	require.True(j.t, declared, "unknown expression %s", name)
	return j.expand(input.Default)
}

func (j *Job) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(match string) string {
		return j.value(expression.FindStringSubmatch(match)[1])
	})
}

// Output is one of the action's outputs.
func (j *Job) Output(name string) string {
	output, declared := j.definition.Outputs[name]
	require.True(j.t, declared, "unknown output %s", name)
	return j.expand(output.Value)
}

func (j *Job) due(step Step, failed bool) bool {
	if step.If == "always()" {
		return true
	}
	if failed || step.If == "" {
		return !failed
	}
	for condition := range strings.SplitSeq(step.If, " && ") {
		parts := comparison.FindStringSubmatch(condition)
		require.NotNil(j.t, parts, "unknown condition %s", condition)
		if (j.value(parts[1]) == parts[3]) != (parts[2] == "==") {
			return false
		}
	}
	return true
}

// Run carries out the named steps, or else all. It returns their log and the exit code of the first that failed.
func (j *Job) Run(ids ...string) (log string, code int) {
	j.t.Helper()
	var printed bytes.Buffer
	for _, step := range j.definition.Runs.Steps {
		switch {
		case len(ids) > 0 && !slices.Contains(ids, step.ID), !j.due(step, code != 0):
		case step.Uses != "":
			j.useCache(step)
		default:
			ended := j.runScript(step, &printed)
			if code == 0 {
				code = ended
			}
		}
	}
	return printed.String(), code
}

func (j *Job) runScript(step Step, log *bytes.Buffer) int {
	outputs := filepath.Join(j.t.TempDir(), "outputs")
	require.NoError(j.t, os.WriteFile(outputs, nil, 0o600))
	cmd := exec.CommandContext(j.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir, cmd.Stdout, cmd.Stderr = j.workspace, log, log
	cmd.Env = slices.Concat(j.Env, []string{"GITHUB_OUTPUT=" + outputs})
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+j.expand(value))
	}
	err := cmd.Run()
	require.NotNil(j.t, cmd.ProcessState, err)

	written, err := os.ReadFile(outputs)
	require.NoError(j.t, err)
	for line := range strings.Lines(string(written)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		j.Values["steps."+step.ID+".outputs."+name] = value
	}
	return cmd.ProcessState.ExitCode()
}

func (j *Job) useCache(step Step) {
	path, entry := j.expand(step.With["path"]), filepath.Join(j.Cache, j.expand(step.With["key"]))
	if strings.HasPrefix(step.Uses, "actions/cache/save@") {
		require.NoError(j.t, os.Link(path, entry))
		return
	}
	require.Regexp(j.t, "^actions/cache/restore@", step.Uses)
	if _, err := os.Stat(entry); err == nil {
		require.NoError(j.t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(j.t, os.Link(entry, path))
		j.Values["steps."+step.ID+".outputs.cache-hit"] = "true"
	}
}
