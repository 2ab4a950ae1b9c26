package activities

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/workspace"
)

func TestAPullRequestTellsItsOwnCommitsFromEarlierOnesAndCountsTheRest(t *testing.T) {
	b := newBuildRun(t)
	head := b.base
	commit := func(subject string) string {
		head = b.git("commit-tree", "-p", head, "-m", subject+"\n\nWhy.", b.base+"^{tree}")
		return head
	}
	for i := range maxSubjects + 1 {
		commit(fmt.Sprint("Earlier ", i))
	}
	spec, err := b.folder.Spec()
	require.NoError(t, err)
	spec.Snapshot.Commit = head
	spec.Build.Route = &handoff.Route{BaseCommit: b.base}
	current := &record.Record{}
	current.Handoff = &handoff.Record{}
	current.Commit = commit("Own")

	subjects, err := subjectsOf(t.Context(), workspace.Open(spec.Repository), spec, current)
	require.NoError(t, err)
	require.Equal(t, []string{"Own"}, subjects.Own)
	require.Len(t, subjects.Earlier, maxSubjects-1)
	require.Equal(t, "Earlier 2", subjects.Earlier[0])
	require.Equal(t, 2, subjects.Unlisted)
}
