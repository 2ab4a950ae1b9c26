package activities

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/workspace"
)

// resolvesMerge reports whether the step belongs to the stage whose commit is the merge of the base.
func (s *step) resolvesMerge() bool { return s.spec.Revision().IsDraft(s.Base) }

// hasConflicts reports whether the step's checkout holds a merge of the base that is yet to be resolved.
func (s *step) hasConflicts() bool {
	if !s.resolvesMerge() {
		return false
	}
	return s.Commit == s.Base || len(s.checkout.Conflicted(s.spec.Revision().Sync.Conflicts)) > 0
}

// droppedInMerge names the files in which a commit has nothing left of one side's change.
func droppedInMerge(ctx context.Context, source workspace.Source, spec *frozen.Spec, commit string) ([]string, error) {
	revision := spec.Revision()
	if revision == nil || revision.Sync == nil {
		return nil, nil
	}
	var suspects []string
	for _, side := range []struct{ commit, finding string }{
		{revision.Start, "it is as it was before the merge, so the base's change to it is dropped"},
		{revision.Sync.Base, "it is as the base has it, so the branch's change to it is dropped"},
	} {
		merged, err := source.Changed(ctx, side.commit, revision.Sync.Commit)
		if err != nil {
			return nil, err
		}
		kept, err := source.Changed(ctx, side.commit, commit)
		if err != nil {
			return nil, err
		}
		slices.Sort(kept)
		files := slices.Concat(merged, revision.Sync.Conflicts)
		slices.Sort(files)
		for _, path := range slices.Compact(files) {
			if _, changed := slices.BinarySearch(kept, path); !changed {
				suspects = append(suspects, path+": "+side.finding)
			}
		}
	}
	return firstPaths(suspects), nil
}
