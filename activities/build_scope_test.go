package activities

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/workspace"
)

func TestWorkIsHeldToEachRuleWhosePathsItChanges(t *testing.T) {
	criteria := []run.Rule{{ID: "c1", Text: "(paths: api/**) The user's own."}, {ID: "rule:api", Text: "(paths: api/**) Page."}}
	for name, test := range map[string]struct {
		runType string
		files   []run.ChangedFile
		held    bool
	}{
		"another path":       {run.TypeShip, []run.ChangedFile{{Path: "web/a.js"}}, false},
		"one of its paths":   {run.TypeShip, []run.ChangedFile{{Path: "web/a.js"}, {Path: "api/a.go"}}, true},
		"moved out of them":  {run.TypeShip, []run.ChangedFile{{Path: "web/a.go", OldPath: "api/a.go"}}, true},
		"no change":          {run.TypeShip, nil, true},
		"a fix of some work": {run.TypeFix, []run.ChangedFile{{Path: "web/a.js"}}, true},
	} {
		var diffs []workspace.FileDiff
		for _, file := range test.files {
			diffs = append(diffs, workspace.FileDiff{ChangedFile: file})
		}
		due, outOfScope := criteriaFor(&frozen.Spec{Type: run.TaskType{Name: test.runType}}, criteria, diffs)
		if test.held {
			require.Equal(t, []string{"c1", "rule:api"}, due, name)
			require.Empty(t, outOfScope, name)
		} else {
			require.Equal(t, []string{"c1"}, due, name)
			require.Equal(t, []string{"rule:api"}, outOfScope, name)
		}
	}
}
