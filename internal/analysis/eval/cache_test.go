package eval

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/store"
)

// upstream is a repository whose tagged commits are base, bug and fix, with a home that has not cloned it yet.
type upstream struct {
	t    *testing.T
	dir  string
	home store.Home
	said []string
}

func newUpstream(t *testing.T) *upstream {
	t.Helper()
	settings := filepath.Join(t.TempDir(), "gitconfig")
	require.NoError(t, store.Write(settings, []byte("[user]\nname = test\nemail = test@example.com\n[safe]\nbareRepository = explicit\n")))
	t.Setenv("GIT_CONFIG_GLOBAL", settings)
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	u := &upstream{t: t, dir: t.TempDir(), home: store.At(t.TempDir())}
	u.sh(u.dir, `git init -qb main; for name in base bug fix; do echo $name > f; git add f; git commit -qm $name; git tag $name; done`)
	return u
}

func (u *upstream) sh(dir, script string) string {
	u.t.Helper()
	out, err := exec.CommandContext(u.t.Context(), "sh", "-ec", `cd "$0"; `+script, dir).CombinedOutput()
	require.NoError(u.t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func (u *upstream) say(format string, args ...any) {
	u.said = append(u.said, fmt.Sprintf(format, args...))
}

func (u *upstream) request(base, head string) (intake.Request, error) {
	settings := intake.Request{Home: u.home}
	settings.Config.Workspace.Setup = "npm ci"
	return requestFor(u.t.Context(), Case{Repo: "file://" + u.dir, Base: base, Head: head}, settings, u.say)
}

func TestACaseByURLHasNothingFromAfterItsHead(t *testing.T) {
	u := newUpstream(t)
	_, err := u.request("bug", "fix") // a later case of the same repository
	require.NoError(t, err)
	request, err := u.request("base", "bug")
	require.NoError(t, err)

	require.Equal(t, u.sh(u.dir, "git rev-parse base bug"), request.Base+"\n"+request.At)
	require.Equal(t,
		u.sh(u.dir, "git rev-list --objects --no-object-names bug | sort"),
		u.sh(request.Source.Root, "git cat-file --batch-all-objects --batch-check='%(objectname)' | sort"))
	require.Equal(t, ".git", u.sh(request.Source.Root, "ls -A; git remote"))
	require.Empty(t, request.Config.Workspace.Setup)
}

func TestABaseThatHasMovedOnIsCutBackToWhereTheHeadLeftIt(t *testing.T) {
	u := newUpstream(t)
	u.sh(u.dir, "git switch -qc side base; git commit -q --allow-empty -m side")
	request, err := u.request("main", "side")
	require.NoError(t, err)
	require.Equal(t, u.sh(u.dir, "git rev-parse base"), request.Base)
	require.Equal(t, "side\nbase", u.sh(request.Source.Root, "git log --all --format=%s"))
}

func TestTheRemoteIsAskedOnlyForWhatTheCloneLacks(t *testing.T) {
	u := newUpstream(t)
	_, err := u.request("base", "bug")
	require.NoError(t, err)

	squashed := u.sh(u.dir, `git switch -q --detach; git commit -q --allow-empty -m pull; git update-ref refs/pull/1/head HEAD
		git rev-parse HEAD; git switch -qc later main; git commit -q --allow-empty -m later`)
	for _, head := range []string{"later", squashed} {
		_, err = u.request("fix", head)
		require.NoError(t, err, head)
	}
	require.Equal(t, 1, strings.Count(fmt.Sprint(u.said), "Cloning"))

	require.NoError(t, os.RemoveAll(u.dir))
	for _, head := range []string{"fix", "later", squashed} {
		_, err = u.request("base", head)
		require.NoError(t, err, head)
	}
}

func TestAnInterruptedCloneIsMadeAgain(t *testing.T) {
	u := newUpstream(t)
	partial := cacheOf(u.home, "file://"+u.dir, u.say).clonePath() + ".partial"
	require.NoError(t, store.Write(filepath.Join(partial, "HEAD"), []byte("broken")))
	_, err := u.request("base", "bug")
	require.NoError(t, err)
	require.NoDirExists(t, partial)
}

func TestABadCaseByURLSaysWhatIsWrong(t *testing.T) {
	u := newUpstream(t)
	u.sh(u.dir, "git switch -q --orphan apart; git commit -q --allow-empty -m apart")
	unknown := strings.Repeat("a", 40)
	for want, revisions := range map[string][2]string{
		`the head "` + unknown + `" is no commit of file://`: {"base", unknown},
		`the base "--all" is no commit of file://`:           {"--all", "bug"},
		`the head shares no history with the base "apart"`:   {"apart", "bug"},
	} {
		_, err := u.request(revisions[0], revisions[1])
		require.ErrorContains(t, err, want)
		require.True(t, fault.IsUsage(err), want)
	}

	u.dir = filepath.Join(u.dir, "nonesuch")
	_, err := u.request("base", "bug")
	require.ErrorContains(t, err, "cannot get file://"+u.dir)
	require.NotEmpty(t, fault.NextStep(err))
	require.NoDirExists(t, cacheOf(u.home, "file://"+u.dir, u.say).clonePath())
}

func TestAPasswordInAURLIsNotShown(t *testing.T) {
	u := newUpstream(t)
	c := Case{Repo: "file://me:hunter2@localhost" + u.dir + "/nonesuch", Base: "base", Head: "bug"}
	_, err := requestFor(t.Context(), c, intake.Request{Home: u.home}, u.say)
	require.ErrorContains(t, err, "cannot get file://me@localhost/")
	require.NotContains(t, fmt.Sprint(u.said, err), "hunter2")
}
