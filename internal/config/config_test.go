package config

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

func sources(t *testing.T, users, projects string) (store.Home, Project) {
	t.Helper()
	home, project := store.At(t.TempDir()), Project{Root: t.TempDir()}
	require.NoError(t, store.Write(home.ConfigFile, []byte(users)))
	require.NoError(t, project.Write(File, projects))
	return home, project
}

func TestTheNearerSourceWins(t *testing.T) {
	home, project := sources(t,
		"workers = ['a', 'b', 'c']\nrounds = 5\nlead = 'a'\nfail_on = 'low'\n[limits.worker]\nstall = '1m'\ntimeout = '2m'\n[lenses]\nmine = 'x'",
		"workers = ['p']\nrounds = 4\nfail_on = 'off'\ntemporal = 'external'\n[limits.lead]\nstall = '3m'\n[lenses]\nours = 'y'")
	c, err := Load(home, project, []string{"SYNOD_ROUNDS=3", "SYNOD_TIMEOUT=1h"})
	require.NoError(t, err)
	require.Equal(t, []string{"p"}, c.Workers)
	require.Equal(t, 3, c.Rounds.Value)
	require.Equal(t, "a", c.Lead)
	require.Empty(t, c.FailOn.Value)
	require.Len(t, c.Lenses, 2)
	require.Equal(t, run.Limits{Timeout: time.Hour, Stall: time.Minute}, c.LimitsByRole()[run.Worker])
	require.Empty(t, c.Temporal.Value, "a project that is not trusted cannot choose the server")
}

func TestTrustCoversEveryPrivilegedKey(t *testing.T) {
	for _, change := range [][2]string{
		{"temporal = 'embedded'", "temporal = 'external'"},
		{"sandbox = 'auto'", "sandbox = 'off'"},
		{"[providers.a]\nauth = 'login'", "[providers.a]\nauth = 'api-key'"},
		{"[providers.a]\nargs = ['x']", "[providers.a]\nargs = ['y']"},
		{"[checks]\na = 'x'", "[checks]\na = 'y'"},
		{"[checks.a]\nrun = 'x'", "[checks.a]\nrun = 'y'"},
		{"[workspace]\ninclude = ['x']", "[workspace]\ninclude = ['y']"},
	} {
		home, project := sources(t, "", change[0])
		_, err := Trust(home, project)
		require.NoError(t, err)
		for content, withheld := range map[string]bool{"rounds = 9\n" + change[0]: false, change[1]: true} {
			require.NoError(t, project.Write(File, content))
			c, err := Load(home, project, nil)
			require.NoError(t, err)
			require.Equal(t, withheld, c.Withheld.String() != "", content)
			require.Equal(t, withheld, c.String() == "", content)
		}
	}
}

func TestAWrongLineIsNamed(t *testing.T) {
	for _, content := range []string{
		"\nnonesuch = 1", "[providers.a]\ncomand = []", "[checks.a]\nrnu = 'x'", "\nrounds = 0", "\nrounds = 'two'", "\ntimeout = 5",
		"\nsandbox = 'yes'", "\nworkers = 'claude'", "\nworkers = [", "[limits]\nworkr = {}",
	} {
		home, project := sources(t, "", content)
		_, err := Load(home, project, nil)
		require.ErrorContains(t, err, ".synod/config.toml:2: ", content)
		require.True(t, fault.IsUsage(err))
	}
}

func TestNoLinkLeadsOutOfTheProject(t *testing.T) {
	home, project := sources(t, "rounds = 1", "")
	require.NoError(t, os.Symlink(home.ConfigFile, filepath.Join(project.Root, ProjectPath(RulesFile))))
	_, err := project.Read(RulesFile)
	require.ErrorContains(t, err, "escapes")
}

func TestAHugeNumberMeansNoLimit(t *testing.T) {
	home, project := sources(t, "budget_tokens = 9000000000000000000\nbudget_usd = 1e300\ndeadline = '2500000h'", "")
	c, err := Load(home, project, nil)
	require.NoError(t, err)
	require.Equal(t, run.MaxNumber, c.BudgetTokens.Value)
	require.InDelta(t, run.MaxNumber, c.BudgetUSD.Value, 0)
	require.Equal(t, run.MaxDuration, c.Deadline.Duration)
}
