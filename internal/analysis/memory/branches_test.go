package memory

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/workspace"
)

func TestTheDismissalsOfOtherBranches(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", "/dev/null")
	const script = `git init -qb main repo; cd repo; git config user.name test; git config user.email test@example.com
		file=.synod/dismissed.toml
		has() { mkdir -p .synod; for id; do printf '[[dismissed]]\r\nid = "%s"\r\n' $id; done > $file; }
		save() { git add -A; git commit -qm work; }
		has shared takenback; save
		git switch -qc committed main; has shared takenback one; save
		git switch -qc broken main; echo 'not toml' > $file; save
		git switch -qc synod/result main; has stale; save
		git worktree add -qb beside ../beside main; (cd ../beside; has shared uncommitted)
		git switch -qc mine main; has shared; save`
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = t.TempDir()
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	source, err := workspace.Discover(t.Context(), filepath.Join(cmd.Dir, "repo"))
	require.NoError(t, err)
	own, err := config.Project{Root: source.Root}.Dismissals()
	require.NoError(t, err)

	others, err := OtherDismissals(t.Context(), source, own)
	require.NoError(t, err)
	var found []string
	for _, d := range others {
		found = append(found, d.ID+" on "+d.Branch)
	}
	require.ElementsMatch(t, []string{"one on committed", "uncommitted on beside"}, found)
}
