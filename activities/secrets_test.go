package activities

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

const token = "q7Zr2mKp9vXw4tLb"

var (
	secrets = secret.Mask{{Name: "TOKEN", Value: token}}
	stars   = strings.Repeat("*", len(token))
)

func TestAPromptExplainsItsStarsAndReferences(t *testing.T) {
	reference := secrets[0].Reference()
	for prompt, want := range map[string]string{
		"Nothing secret.":  "Nothing secret.",
		"Use " + token:     "Use " + stars + starsNotice,
		"Use " + stars:     "Use " + stars + starsNotice,
		"Run " + reference: "Run " + reference + referenceNotice,
	} {
		require.Equal(t, want, withoutSecrets(secrets, prompt))
	}
}

func TestOnlyAnAddedLineLeaksASecret(t *testing.T) {
	diff := func(path, patch string) workspace.FileDiff {
		return workspace.FileDiff{ChangedFile: run.ChangedFile{Path: path}, Patch: patch}
	}
	files := []workspace.FileDiff{
		diff("removed", "-"+token+"\n+other\n"), diff("added", "+key = "+token+"\n"), diff("context", " "+token+"\n+more\n"),
	}
	require.Equal(t, []workspace.Leak{{Path: "added", Secret: "TOKEN"}}, leaksIn(files, secrets))
}

func TestASweepChangesNoFileOfTheUsers(t *testing.T) {
	dir := t.TempDir()
	users := filepath.Join(t.TempDir(), "env")
	in := func(name string) string { return filepath.Join(dir, name) }
	for _, path := range []string{users, in("sub/log"), in("skipped")} {
		require.NoError(t, store.Write(path, []byte(token)))
	}
	require.NoError(t, os.Symlink(users, in("symlink")))
	require.NoError(t, os.Link(users, in("hardlink")))

	require.NoError(t, sweep(secrets, dir, []string{"skipped"}))
	for path, want := range map[string]string{
		in("sub/log"): stars, in("hardlink"): stars, in("skipped"): token, in("symlink"): token, users: token,
	} {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, string(content), path)
	}
	require.NoError(t, sweep(secrets, in("missing"), nil))
}
