package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
)

func TestADismissalLeavesTheRestOfTheFileAsItWasSaved(t *testing.T) {
	for _, before := range []string{"# mine\n", "# mine\r\n", "\ufeff# mine\r\n", "\xff\xfe#\x00\n\x00", "# caf\xe9\n"} {
		project := Project{Root: t.TempDir()}
		target := filepath.Join(project.Root, "shared.toml")
		require.NoError(t, os.WriteFile(target, []byte(before), 0o600))
		require.NoError(t, os.Mkdir(filepath.Join(project.Root, ProjectDir), 0o700))
		require.NoError(t, os.Symlink("../shared.toml", filepath.Join(project.Root, ProjectPath(DismissalsFile))))

		require.NoError(t, project.Dismiss(analysis.Dismissal{ID: "a", Reason: "déjà vu"}))
		dismissals, err := project.Dismissals()
		require.NoError(t, err)
		require.Equal(t, "déjà vu", dismissals[0].Reason)
		after, _ := os.ReadFile(target)
		require.True(t, strings.HasPrefix(string(after), before), "%q", after)
		if strings.Contains(before, "\r") {
			require.NotRegexp(t, `[^\r]\n`, string(after))
		}
		info, _ := os.Stat(target)
		require.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestADismissalNeverBreaksTheFile(t *testing.T) {
	project := Project{Root: t.TempDir()}
	require.NoError(t, project.Write(DismissalsFile, "dismissed = []\n"))
	require.True(t, fault.IsUsage(project.Dismiss(analysis.Dismissal{ID: "a"})))
	_, err := project.Dismissals()
	require.NoError(t, err)
}
