package client

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/workspace"
)

func TestAnAutomaticReviewsBaseLacksTheNewCommits(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", "/dev/null")
	const (
		start  = `git init -q -b main; c() { git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m $1; git tag $1; }; c old; c parent; `
		pushed = `git update-ref refs/remotes/origin/main HEAD; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main; `
		remote = `git remote add origin "$PWD"; ` + pushed
	)
	for name, c := range map[string]struct{ history, want string }{
		"a branch":                  {`git switch -qc topic; c first; c last`, ""},
		"a branch that was merged":  {`git switch -qc topic; c first; c last; git branch -f main`, "parent"},
		"the default branch":        {`c first; c last`, "parent"},
		"not pushed yet":            {remote + `c first; c last`, ""},
		"pushed in part":            {remote + `c first; ` + pushed + `c last`, "parent"},
		"amended":                   {`c first; git reset -q HEAD^; c last`, "parent"},
		"no default branch to tell": {`git branch -m one; git switch -qc two; c first; c last`, "parent"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			sh := func(script string) string {
				cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
				cmd.Dir = dir
				out, err := cmd.CombinedOutput()
				require.NoError(t, err, "%s", out)
				return strings.TrimSpace(string(out))
			}
			sh(start + c.history)
			source, err := workspace.Discover(t.Context(), dir)
			require.NoError(t, err)
			base, err := autoBase(t.Context(), source, sh("git rev-parse last"), sh("git rev-parse first"))
			require.NoError(t, err)
			if base != "" {
				base = sh("git describe --tags " + base)
			}
			require.Equal(t, c.want, base)
		})
	}
}
