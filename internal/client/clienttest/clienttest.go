// Package clienttest gives the tests of the front ends a repository, a home and stored runs, with no daemon.
package clienttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

const userConfig = `workers = ["alpha", "beta"]
sandbox = "off"

[providers.alpha]
command = ["/bin/sh", "-c", "exit 1"]

[providers.beta]
command = ["/bin/sh", "-c", "exit 1"]
`

// New returns a client in a repository that has a change to api/a.go, and the providers alpha and beta.
// Its executable does not exist, so it cannot start a daemon.
func New(t *testing.T) client.Client {
	t.Helper()
	// The client's git runs in this process's environment.
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	bin := filepath.Join(root, "bin")
	require.NoError(t, os.Mkdir(bin, store.DirMode))
	require.NoError(t, os.Symlink(git, filepath.Join(bin, "git")))
	c := client.Client{
		Dir:        filepath.Join(root, "repo"),
		Home:       store.At(filepath.Join(root, "home")),
		Shell:      []string{"PATH=" + bin, "HOME=" + root},
		Executable: filepath.Join(root, "no-synod"),
	}
	require.NoError(t, store.Write(c.Home.ConfigFile, []byte(userConfig)))
	require.NoError(t, store.Write(filepath.Join(c.Dir, "api", "a.go"), []byte("package api\n")))
	commit := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q -b main --template=; git add -A
		git -c user.name=test -c user.email=test@example.com commit -qm base; echo '// changed' >>api/a.go`)
	commit.Dir = c.Dir
	out, err := commit.CombinedOutput()
	require.NoError(t, err, string(out))
	return c
}

// EndedRun stores a review that was cancelled with these questions open, and returns its id.
func EndedRun(t *testing.T, c client.Client, questions ...run.Question) string {
	t.Helper()
	request, err := c.Request(t.Context(), client.Options{Type: run.TypeReview})
	require.NoError(t, err)
	prepared, err := intake.Prepare(t.Context(), request)
	require.NoError(t, err)
	progress := prepared.Spec.Start()
	progress.Questions = questions
	progress.Close(run.Cancelled, "", time.Now().UTC())
	noReports := func(*record.Record) error { return nil }
	require.NoError(t, recorder.Finish(t.Context(), prepared.Folder, progress, nil, noReports))
	require.NoError(t, prepared.Register(t.Context()))
	return prepared.Spec.ID
}
