package recorder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// remedies tell the executor what it can do about files that cannot be committed.
var remedies = map[workspace.Cause]string{
	workspace.CauseIgnored: "If the work needs them, stage them with `git add --force`, " +
		"or give them a path that git does not ignore.",
	workspace.CauseIncluded: "They are the user's own and may hold secrets. " +
		"If the work needs them changed, say so in your answer.",
	workspace.CauseEncoding: "Write them in the encoding that their working-tree-encoding attribute names, " +
		"with its byte order mark.",
	workspace.CauseNested:     "If the work needs its files, write them with no .git among them.",
	workspace.CauseSpecial:    "Only regular files and symbolic links can be committed.",
	workspace.CauseTooLarge:   "If the work needs them, make them smaller or have the build generate them.",
	workspace.CauseUnreadable: "Give their owner the right to read them.",
	workspace.CauseBadName:    "Give them another name.",
	workspace.CauseSetup:      "If the work needs them, put them in another folder.",
	workspace.CauseEmpty:      "If the work needs the folder, put a file in it.",
	workspace.CauseSubmodule:  "Do the work outside the submodule, or say in your answer that it cannot be done there.",
}

// uncommittedFeedback tells the executor what of its last call is in no commit, why, and what to do.
func (t *Texts) uncommittedFeedback(b *build.State) []string {
	if b.LastWork == nil {
		return nil
	}
	writes := t.writeReport(*b.LastWork)
	var feedback []string
	if len(writes.LeftOut) > 0 {
		feedback = append(feedback, fmt.Sprintf("These new files were left out of the commit and removed, since they are "+
			"outside the stage's paths and you did not declare them: %s. If the work needs one, write it again and "+
			"list it under outOfPlan with a reason, or put it within the paths.", paths(writes.LeftOut)))
	}
	for _, group := range byCause(writes) {
		feedback = append(feedback, fmt.Sprintf("Your changes here could not be committed (%s), and are gone: %s. %s",
			group.cause, paths(group.paths), remedies[group.cause]))
	}
	return feedback
}

// uncommittedNotes name what of an executor's call is in no commit, not even in that of a later call.
func (t *Texts) uncommittedNotes(d record.Dispatch, later []record.Dispatch) []string {
	var notes []string
	subject := cmp.Or(d.Stage, "the objective")
	if len(d.LeftOut) > 0 && d.Status != run.CallViolation {
		notes = append(notes, fmt.Sprintf("Left out of the %s, being new, outside its paths and not declared: %s. "+
			"Their content is in %s.", d.Label(), paths(d.LeftOut), t.Folder.Call(d.CallKey, store.LeftOutFile)))
	}
	if len(d.Untracked) == 0 {
		return notes
	}
	writes := t.writeReport(d.CallKey)
	for _, next := range later {
		if next.Kind == run.KindExecute && next.Stage == d.Stage && next.Status != run.CallViolation {
			writes.Untracked = withoutCommitted(writes.Untracked, t.writeReport(next.CallKey).Changed)
		}
	}
	for _, group := range byCause(writes) {
		notes = append(notes, fmt.Sprintf("Not committed from the work on %s (%s): %s.",
			subject, group.cause, paths(group.paths)))
	}
	return notes
}

// withoutCommitted drops the files that were committed, and the folders that hold one.
func withoutCommitted(paths, committed []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(committed, func(file string) bool {
			return file == path || strings.HasSuffix(path, "/") && strings.HasPrefix(file, path)
		})
	})
}

type causeGroup struct {
	cause workspace.Cause
	paths []string
}

func byCause(writes workspace.WriteReport) []causeGroup {
	const unrecorded = "ignored or no plain file" // the first release kept no causes
	var groups []causeGroup
	for _, path := range writes.Untracked {
		cause := cmp.Or(writes.Causes[path], unrecorded)
		i := slices.IndexFunc(groups, func(g causeGroup) bool { return g.cause == cause })
		if i < 0 {
			i = len(groups)
			groups = append(groups, causeGroup{cause: cause})
		}
		groups[i].paths = append(groups[i].paths, path)
	}
	return groups
}
