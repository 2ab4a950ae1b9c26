package plan

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/pathglob"
)

// Undertaken lists the ids of the checks that the work sets out to make pass, so that they may fail before it.
// Those are the ones that the brief or a stage names, and a --check that names a file which a stage may change.
func Undertaken(checks []build.Check, option build.Option, brief string) []string {
	var ids []string
	for _, check := range checks {
		byStage := slices.ContainsFunc(option.Stages, func(stage build.Stage) bool { return undertakes(stage, check) })
		if byStage || strings.Contains(brief, check.Run) {
			ids = append(ids, check.ID())
		}
	}
	return ids
}

func undertakes(stage build.Stage, check build.Check) bool {
	if slices.Contains(stage.Checks, check.Run) || slices.Contains(stage.Checks, check.ID()) {
		return true
	}
	if check.Name != "" { // the project's own would be there with or without this work
		return false
	}
	return slices.ContainsFunc(strings.Fields(check.Run)[1:], func(word string) bool {
		file := strings.TrimPrefix(strings.Trim(word, `"'`), "./")
		looksLikeFile := strings.ContainsAny(strings.Trim(file, "./"), "./") || slices.Contains(stage.Paths, file)
		return looksLikeFile && pathglob.Matches(stage.Paths, file)
	})
}
