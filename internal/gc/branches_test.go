package gc

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/workspace"
)

// bench is a repository on main, in which a run has made the branch synod/x with two commits.
type bench struct {
	t      *testing.T
	dir    string
	home   store.Home
	record record.Record
}

func newBench(t *testing.T) *bench {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	b := &bench{t: t, dir: t.TempDir(), home: store.At(t.TempDir())}
	b.sh(`git init -qb main; git config user.name t; git config user.email t@t; c first
		git switch -qc synod/x; c a b; git switch -q main`)
	source, err := workspace.Discover(t.Context(), b.dir)
	require.NoError(t, err)
	b.record = record.Record{
		SchemaVersion: 1, ID: "aaaaaaaa", Task: "p:g:t", State: run.Done, Repository: source.Repository,
		Branch: new("synod/x"), Base: b.sh("git rev-parse main"), Commit: b.sh("git rev-parse synod/x"),
	}
	return b
}

func (b *bench) sh(script string) string {
	b.t.Helper()
	cmd := exec.CommandContext(b.t.Context(), "sh", "-ec",
		`c() { for n; do echo $n >> $n; git add -A; git commit -qm $n; done; }; `+script)
	cmd.Dir = b.dir
	out, err := cmd.CombinedOutput()
	require.NoError(b.t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func (b *bench) publish(r record.Record) {
	require.NoError(b.t, store.WriteJSON(b.home.Run(r.ID).Path(store.RecordFile), r))
}

// collect says what became of each branch, and checks that against the repository.
func (b *bench) collect(dryRun bool) string {
	b.t.Helper()
	b.publish(b.record)
	c := Collector{Home: b.home, DryRun: dryRun}
	require.NoError(b.t, c.Branches(b.t.Context()))
	said := ""
	for _, branch := range c.Freed.Branches {
		require.Equal(b.t, dryRun, b.sh("git for-each-ref refs/heads/"+branch.Name) != "")
		said += "removed " + branch.Name + ": " + branch.Reason + "\n"
	}
	for _, branch := range c.Freed.KeptBranches {
		require.Equal(b.t, branch.Commit, b.sh("git rev-parse "+branch.Name))
		said += "kept " + branch.Name + ": " + branch.Reason + "\n"
	}
	return said
}

func TestOnlyABranchWhoseWorkHasLandedIsRemoved(t *testing.T) {
	if testing.Short() {
		t.Skip("makes many real repositories")
	}
	const apply, squash = "git diff main synod/x | git apply; ", "git merge -q --squash synod/x; git commit -qm s; "
	for name, c := range map[string]struct {
		script  string
		applied bool
		want    string
	}{
		"untouched":            {script: "c other", want: "kept synod/x: its work is not known"},
		"merged":               {script: "c other; git merge -q --no-edit synod/x", want: "removed synod/x: merged into main"},
		"merged on the remote": {script: "git update-ref refs/remotes/origin/main synod/x", want: "merged into origin/main"},
		"only pushed":          {script: "git update-ref refs/remotes/origin/synod/x synod/x", want: "kept"},
		"squashed, edited":     {script: "c other; " + squash + "c a", want: "removed synod/x: squashed or rebased into main"},
		"picked":               {script: "c other; git cherry-pick main..synod/x", want: "removed"},
		"picked in part":       {script: "c other; git cherry-pick synod/x", want: "kept"},
		"applied":              {script: apply, applied: true, want: "removed synod/x: applied in"},
		"applied and undone":   {script: apply + "rm b", applied: true, want: "kept"},
		"committed to":         {script: "git switch -q synod/x; c mine; git switch -q main; git merge -q synod/x", want: "committed to"},
		"checked out":          {script: "git merge -q synod/x; git worktree add -q .git/w synod/x", want: "kept synod/x: it is checked out"},
		"being bisected": {
			script: "git merge -q synod/x; git switch -q synod/x; git bisect start HEAD HEAD~2", want: "kept synod/x: it cannot be deleted",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.sh("git branch synod/mine; " + c.script)
			if c.applied {
				require.NoError(t, store.Write(b.home.Run(b.record.ID).Path(store.AppliedFile), nil))
			}
			require.Contains(t, b.collect(false), c.want)
			b.sh("git rev-parse --verify synod/mine")
		})
	}
}

func TestABranchThatAloneHoldsItsBaseStays(t *testing.T) {
	b := newBench(t)
	b.record.Base = b.sh("git rev-parse synod/x^")
	b.sh("c other; git cherry-pick synod/x")
	require.Contains(t, b.collect(false), "kept")
	b.sh("git branch master synod/x^")
	require.Contains(t, b.collect(false), "removed")
}

func TestABranchThatAloneHoldsAnUntrackedFileStays(t *testing.T) {
	b := newBench(t)
	r := &b.record
	r.Base = b.sh("git rev-parse synod/x^")
	r.Snapshot = run.Snapshot{Commit: r.Base, Head: b.sh("git rev-parse main"), Untracked: []string{"a"}}
	require.NoError(t, store.Write(b.home.Run(r.ID).Path(store.PackFile), nil))
	b.sh("c other; git cherry-pick synod/x")
	require.Contains(t, b.collect(false), "kept")
	b.sh("echo edited >a")
	require.Contains(t, b.collect(false), "removed")
}

func TestADryRunLeavesTheRepositoryAsItIs(t *testing.T) {
	b := newBench(t)
	const listing = "find .git -type f | sort"
	before := b.sh("c other; git cherry-pick main..synod/x >/dev/null; " + listing)
	require.Contains(t, b.collect(true), "removed")
	require.Equal(t, before, b.sh(listing))
}

func TestAnOpenRunKeepsTheBranchesThatItMayNeed(t *testing.T) {
	b := newBench(t)
	b.sh("git merge -q synod/x")
	open := record.Record{SchemaVersion: 1, ID: "bbbbbbbb", State: run.Waiting, Repository: b.record.Repository}
	sameTask, onBranch := open, open
	sameTask.Task = b.record.Task
	onBranch.Snapshot.At = "synod/x"
	for _, r := range []record.Record{sameTask, onBranch} {
		b.publish(r)
		require.Contains(t, b.collect(false), "run bbbbbbbb is open")
	}
	b.publish(open)
	require.Contains(t, b.collect(false), "removed")
}

func TestATasksBranchesStayUntilAllItsStagesHaveLanded(t *testing.T) {
	b := newBench(t)
	b.sh("git branch synod/1 synod/x^; git branch -m synod/x synod/2; git merge -q synod/1")
	r := &b.record
	r.Branch = nil
	r.Plan = &build.PlanRecord{Approval: &build.Approval{Run: r.ID, Graph: []build.Node{{ID: "1"}, {ID: "2"}}}}
	for _, id := range []string{"1", "2"} {
		r.Stages = append(r.Stages, build.StageRecord{
			Node:   build.Node{ID: id, Run: r.ID, State: build.StageVerified, Base: b.sh("git rev-parse synod/" + id + "^")},
			Branch: "synod/" + id, Commit: b.sh("git rev-parse synod/" + id),
		})
	}
	require.NoError(t, task.In(b.home, r.Repository).Join(t.Context(), &frozen.Spec{ID: r.ID, Task: r.Task}, nil))
	require.Contains(t, b.collect(false), "kept synod/1: the task p:g:t is not finished, as its stage 2 has not landed")
	b.sh("git merge -q synod/2")
	require.Equal(t, "removed synod/1: merged into main\nremoved synod/2: merged into main\n", b.collect(false))
}
