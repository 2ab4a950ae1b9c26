package activities

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/workspace"
)

func TestHowAnExecutorsChangesAreSorted(t *testing.T) {
	changed := []string{"api/a.go", "api/key.pem", "docs/declared.md", "docs/earlier.md", "new.txt", "web/old.js"}
	stage := &build.Stage{Paths: []string{"api/**"}}
	declared := &agent.Answer{OutOfPlan: []build.OutOfPlanChange{
		{Path: "docs/declared.md", Reason: "It describes the API."},
		{Path: "api/key.pem", Reason: "A reason does not unprotect a file."},
		{Path: "web/old.js"},
	}}
	allButProtected := workspace.WriteReport{
		Changed:    []string{"api/a.go", "docs/declared.md", "docs/earlier.md", "new.txt", "web/old.js"},
		Violations: []string{"api/key.pem"},
	}
	for name, test := range map[string]struct {
		stage  *build.Stage
		answer *agent.Answer
		want   workspace.WriteReport
	}{
		"a stage with an answer": {stage, declared, workspace.WriteReport{
			Changed:    []string{"api/a.go", "docs/declared.md", "docs/earlier.md"},
			LeftOut:    []string{"new.txt"},
			Violations: []string{"api/key.pem", "web/old.js"},
		}},
		"a call that gave no answer": {stage, nil, allButProtected},
		"a run with no stages":       {nil, declared, allButProtected},
	} {
		input := agent.CallInput{Order: &agent.BuildInput{
			Stage: test.stage, Protected: []string{"**/*.pem"},
			OutOfPlan: []build.OutOfPlanChange{{Path: "docs/earlier.md", Reason: "An earlier attempt declared it."}},
		}}
		writes := workspace.WriteReport{Changed: changed}
		sortChanges(&writes, []string{"api/key.pem", "new.txt"}, input, test.answer)
		require.Equal(t, test.want, writes, name)
	}
}
