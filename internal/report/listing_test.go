package report

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

func TestAListIsLatestFirstSkipsDamageAndFollowsChanges(t *testing.T) {
	home := store.At(t.TempDir())
	publish := func(id string, created int64, reason run.WaitReason) {
		r := record.Record{SchemaVersion: 1, ID: id, State: run.Waiting, WaitingFor: reason, CreatedAt: time.Unix(created, 0)}
		require.NoError(t, store.WriteJSON(home.Run(id).Path(store.RecordFile), r))
	}
	list := func() (lines []string) {
		entries, err := List(home, "build", func(f store.Folder, _ error) { lines = append(lines, f.ID+" skipped") })
		require.NoError(t, err)
		for _, entry := range entries {
			lines = append(lines, entry.ID+" "+entry.Headline)
		}
		return lines
	}
	publish("aaaaaaaa", 1, run.ForLogin)
	publish("bbbbbbbb", 2, run.ForConflict)
	require.NoError(t, store.Write(home.Run("cccccccc").Path(store.RecordFile), []byte("{")))
	want := []string{"cccccccc skipped", "bbbbbbbb waiting for a conflict to be resolved", "aaaaaaaa waiting for a login"}
	require.Equal(t, want, list())

	publish("aaaaaaaa", 1, run.ForApproval)
	want[2] = "aaaaaaaa waiting for approval"
	require.Equal(t, want, list())
}

func TestALabelComesFromTheBestSourceThatARunHas(t *testing.T) {
	folder := store.At(t.TempDir()).Run("aaaaaaaa")
	r := &record.Record{Repository: run.Repository{Branch: "main"}}
	require.Equal(t, Label{"main", "main"}, LabelOf(folder, r), "a run whose spec is gone")

	spec := frozen.Spec{Intent: "Branch: topic\n\nCommit 0123456789:\nFirst\n\nWhy.\n\nCommit abcdef0123:\nAdd a mean\n\nWhy."}
	label := func() Label {
		require.NoError(t, store.WriteJSON(folder.Path(store.SpecFile), spec))
		return LabelOf(folder, r)
	}
	require.Equal(t, Label{"Add a mean", "main"}, label())
	r.Snapshot.At = "abcdef0123"
	description, err := folder.Put("inputs/1.txt", []byte("Statistics\n\nAt last."))
	require.NoError(t, err)
	spec.Pull = &handoff.Pull{Number: 7}
	spec.Inputs = []run.Document{{Name: run.PullInput, File: description}}
	require.Equal(t, Label{"Statistics", "topic"}, label())
	r.Plan = &build.PlanRecord{Plan: build.Plan{Summary: "Two stages."}}
	require.Equal(t, "Two stages.", label().Title)
	r.Brief = "\n---\n## A \x1b[31mmedian\x1b[0m,\tplease\nand more"
	require.Equal(t, "A median, please", label().Title)
	r.Brief = strings.Repeat("é", 100)
	require.Equal(t, strings.Repeat("é", 59)+"…", label().Title)
}

func TestAFilterSelectsByRepositoryStateAndAge(t *testing.T) {
	entry := Entry{GitDir: "/a/.git", State: run.Paused, CreatedAt: time.Unix(100, 0)}
	states := func(words ...string) []run.State {
		parsed, err := ParseStates(words)
		require.NoError(t, err)
		return parsed
	}
	early, late := time.Unix(50, 0), time.Unix(150, 0)
	for _, f := range []ListFilter{{}, {GitDirs: []string{"/a/.git"}, States: states("done", "open"), After: early, Before: late}} {
		require.True(t, f.Matches(entry), f)
	}
	for _, f := range []ListFilter{{GitDirs: []string{"/b/.git"}}, {States: states("closed", "running")}, {After: late}, {Before: early}} {
		require.False(t, f.Matches(entry), f)
	}
	_, err := ParseStates([]string{"finished"})
	require.ErrorContains(t, err, "no state")
}
