package activities

import (
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/workspace"
)

// maxSubjects bounds the commits that a pull request's text names.
const maxSubjects = 100

// subjectsOf tells the commits of the run's work from those on which it builds.
func subjectsOf(
	ctx context.Context, source workspace.Source, spec *frozen.Spec, current *record.Record,
) (subjects handoff.Subjects, err error) {
	base, start := spec.Build.Route.BaseCommit, spec.Snapshot.Commit
	if merge := current.Handoff.Merge; merge != nil {
		base = merge.Base
	}
	if current.Plan != nil && current.Plan.Approval != nil {
		start = current.Plan.Approval.Base
	}
	pushed, total, err := source.Log(ctx, base, current.Commit, maxSubjects)
	if err != nil {
		return subjects, err
	}
	earlier, err := source.Commits(ctx, base, start)
	subjects.Unlisted = total - len(pushed)
	for _, entry := range slices.Backward(pushed) {
		subject, _, _ := strings.Cut(entry.Message, "\n")
		if slices.Contains(earlier, entry.Commit) {
			subjects.Earlier = append(subjects.Earlier, subject)
		} else {
			subjects.Own = append(subjects.Own, subject)
		}
	}
	return subjects, err
}
