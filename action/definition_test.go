// Package action_test tests the GitHub Action's definition and scripts. cmd/synod tests a whole review with it.
package action_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/testkit/actions"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestTheAgentsArePinnedToTheTestedVersions(t *testing.T) {
	pinned := map[string]string{}
	for line := range strings.Lines(read(t, "agents.txt")) {
		name, pin, _ := strings.Cut(strings.TrimSpace(line), " ")
		pinned[name] = pin[strings.LastIndex(pin, "@")+1:]
		require.Regexp(t, `[ (]`+regexp.QuoteMeta(pin)+`[ )]`, read(t, "../.ci/install-tools"))
	}
	tested := map[string]string{}
	for _, name := range provider.Vendors {
		adapter, _ := provider.Lookup(name)
		if version := adapter.Capabilities().Tested; version != "" {
			tested[name] = version
		}
	}
	require.Equal(t, tested, pinned)

	inImage := regexp.MustCompile(`@[\w-]+/[\w-]+@[\d.]+`).FindAllString(read(t, "../Dockerfile"), -1)
	require.NotEmpty(t, inImage)
	require.Subset(t, strings.Fields(read(t, "agents.txt")), inImage)
}

func TestNoExpressionIsPartOfAScript(t *testing.T) {
	steps := actions.Read(t, "..").Runs.Steps
	require.NotEmpty(t, steps)
	for _, step := range steps {
		require.NotContains(t, step.Run, "${{", step.ID)
	}
}

func documentedWorkflow(t *testing.T) string {
	t.Helper()
	block := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(read(t, "../docs/github.md"))
	require.NotNil(t, block)
	return block[1]
}

var thisAction = regexp.MustCompile(`synod/synod@\S+`)

func TestOtherActionsArePinnedToCommits(t *testing.T) {
	uses := regexp.MustCompile(`uses: (\S+)`).FindAllStringSubmatch(read(t, "../action.yml")+documentedWorkflow(t), -1)
	require.NotEmpty(t, uses)
	for _, use := range uses {
		if !thisAction.MatchString(use[1]) {
			require.Regexp(t, `@[0-9a-f]{40}$`, use[1])
		}
	}
}

func TestTheManualListsEveryInputAndOutput(t *testing.T) {
	definition, page := actions.Read(t, ".."), read(t, "../docs/github.md")
	for name := range definition.Inputs {
		require.Contains(t, page, "| `"+name+"` |")
	}
	for name := range definition.Outputs {
		require.Contains(t, page, "| `"+name+"` |")
	}
}

// actionlint checks a workflow in a repository whose local action is this one.
func actionlint(t *testing.T, workflow string) (said string, err error) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, ".git"), 0o700))
	require.NoError(t, store.Write(filepath.Join(dir, "action.yml"), []byte(read(t, "../action.yml"))))
	require.NoError(t, store.Write(filepath.Join(dir, ".github/workflows/review.yml"), []byte(workflow)))
	cmd := exec.CommandContext(t.Context(), testkit.Tool(t, testkit.Actionlint), "-shellcheck", testkit.Tool(t, testkit.ShellCheck))
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestActionlintPassesTheManualsWorkflow(t *testing.T) {
	local := thisAction.ReplaceAllString(documentedWorkflow(t), "./")
	for _, workflow := range []string{documentedWorkflow(t), local} {
		said, err := actionlint(t, workflow)
		require.NoError(t, err, said)
	}
	said, _ := actionlint(t, strings.Replace(local, "outputs.sarif", "outputs.nonesuch", 1))
	require.Contains(t, said, `"nonesuch" is not defined`, "it has read the action's outputs")
}

// actionlint reads only a composite action's inputs and outputs, so its steps are checked as those of a reusable workflow.
func TestActionlintPassesTheSteps(t *testing.T) {
	definition := actions.Read(t, "..")
	inputs, outputs := map[string]map[string]string{}, map[string]string{}
	for name := range definition.Inputs {
		inputs[name] = map[string]string{"type": "string"}
	}
	for name, output := range definition.Outputs {
		outputs[name] = output.Value
	}
	type job struct {
		RunsOn  string `yaml:"runs-on"`
		Outputs map[string]string
		Steps   []actions.Step
	}
	var workflow struct {
		On struct {
			Call struct{ Inputs map[string]map[string]string } `yaml:"workflow_call"`
		}
		Jobs struct{ Review job }
	}
	workflow.On.Call.Inputs = inputs
	workflow.Jobs.Review = job{"ubuntu-24.04", outputs, definition.Runs.Steps}
	written, err := yaml.Marshal(workflow)
	require.NoError(t, err)

	said, err := actionlint(t, string(written))
	require.NoError(t, err, said)
	said, _ = actionlint(t, strings.Replace(string(written), "inputs.post", "inputs.nonesuch", 1))
	require.Contains(t, said, `"nonesuch" is not defined`)
}
