package reconcile

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/workspace"
)

func TestStage(t *testing.T) {
	dir := t.TempDir()
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		cmd.Dir = dir
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
		return strings.TrimSpace(string(out))
	}
	// commit makes a branch whose last commit adds one file.
	commit := func(branch, file string, parent ...string) string {
		git(append([]string{"checkout", "-qb", branch}, parent...)...)
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(file+"\n"), 0o600))
		git("add", file)
		git("commit", "-qm", branch)
		return git("rev-parse", "HEAD")
	}
	git("init", "-q")
	base := commit("base", "first")
	verified := commit("stage", "work", base)
	reworded := commit("reworded", "work", base)
	extended := commit("extended", "more", verified)
	later := commit("later", "other", base)
	rebased := commit("rebased", "work", later)
	source, err := workspace.Discover(t.Context(), dir)
	require.NoError(t, err)

	for _, test := range []struct {
		branch, commit, tip, assumed string
		says                         string
		correction                   *task.Correction
	}{
		{branch: "stage", says: "is as it was verified"},
		{branch: "stage", tip: extended, says: "is in the base", correction: &task.Correction{Landed: "ancestry"}},
		{branch: "stage", tip: rebased, says: "is in the base", correction: &task.Correction{Landed: "patch id"}},
		{branch: "reworded", says: "the same by tree", correction: &task.Correction{Base: base, Commit: reworded}},
		{branch: "rebased", says: "the same by patch id", correction: &task.Correction{Base: later, Commit: rebased}},
		{branch: "extended", says: "no longer verified", correction: &task.Correction{Base: base, Commit: extended, Changed: true}},
		{branch: "gone", says: "has lost its branch"},
		{branch: "gone", commit: strings.Repeat("1", len(base)), says: "was it merged or lost?"},
		{branch: "stage", assumed: AssumeLost, says: "is lost, as you say", correction: &task.Correction{Changed: true}},
	} {
		entry := task.Entry{StageRecord: build.StageRecord{
			Node: build.Node{ID: "s", Run: "r", Base: base}, Branch: test.branch, Commit: cmp.Or(test.commit, verified),
		}}
		if test.correction != nil {
			test.correction.Stage, test.correction.Run = "s", "r"
		}
		finding := Stage(t.Context(), source, entry, cmp.Or(test.tip, later), test.assumed)
		require.Contains(t, finding.Says, test.says)
		require.Equal(t, test.correction, finding.Correction, test.says)
		require.Equal(t, test.commit != "", finding.Asks, test.says)
		require.Equal(t, test.says == "has lost its branch", finding.Restore == "gone", test.says)
	}
}
