package config

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

func TestExplainNamesTheStrongestSource(t *testing.T) {
	home, project := sources(t,
		"rounds = 4\nparallel = 5\nworkers = ['a', 'b']\n[confinement]\nnetwork = false",
		"rounds = 6\nnotify = 'say done'")
	origins, err := Explain(home, project, proc.Environment{"SYNOD_PARALLEL=7"})
	require.NoError(t, err)
	require.Subset(t, origins, []Origin{
		{"attempts", "3", "default"},
		{"workers", `["a", "b"]`, home.ConfigFile},
		{"confinement.network", "false", home.ConfigFile},
		{"rounds", "6", ".synod/config.toml"},
		{"parallel", "7", "SYNOD_PARALLEL"},
		{"notify", "", "default"},
		{"notify", "say done", ".synod/config.toml, ignored until `synod trust`"},
	})
}

func TestATimeoutFromTheShellOverridesEachRolesButOnlyShortensAnAudit(t *testing.T) {
	home, project := sources(t, "[limits.worker]\ntimeout = '1m'", "")
	c, err := Load(home, project, proc.Environment{"SYNOD_TIMEOUT=3m"})
	require.NoError(t, err)
	for role, want := range map[run.Role]string{run.Worker: "3m0s", run.Auditor: "3m0s", run.Adviser: "2m0s"} {
		require.Equal(t, want, c.LimitsByRole()[role].Timeout.String(), role)
	}
}

func TestAProviderMustBeInEveryListThatExists(t *testing.T) {
	const onlyA, onlyB = "allowed_providers = ['a']", "allowed_providers = ['b']"
	for _, c := range []struct{ users, projects, refusal string }{
		{"", "", ""},
		{onlyA, onlyA, ""},
		{onlyB, onlyA, "a may not see this code"},
		{onlyA, onlyB, "allowed_providers in .synod/config.toml does not name it"},
		{"", "allowed_providers = []", "a may not see this code"},
		{"", "[broken", "cannot tell whether .synod/config.toml admits the provider a"},
	} {
		home, project := sources(t, c.users, c.projects)
		err := Consent(home.ConfigFile, project, "a")
		if c.refusal == "" {
			require.NoError(t, err, c)
		} else {
			require.ErrorContains(t, err, c.refusal, c)
		}
	}
	require.NoError(t, Consent(t.TempDir()+"/none", Project{}, "a"))
}

func TestTheCatalogueResolvesAliasesAndChecksRolesAndEfforts(t *testing.T) {
	catalogue := Catalogue{"p:full": {Aliases: []string{"short"}, Roles: []run.Role{run.Lead}, Efforts: []string{"low"}}}
	seat, err := catalogue.Resolve(run.Seat{Provider: "p", Model: "short", Role: run.Lead})
	require.NoError(t, err)
	require.Equal(t, "full", seat.Model)
	seat, err = catalogue.Resolve(run.Seat{Provider: "other", Model: "short", Role: run.Worker})
	require.NoError(t, err)
	require.Equal(t, "short", seat.Model)
	_, err = catalogue.Resolve(run.Seat{Provider: "p", Model: "full", Role: run.Worker})
	require.EqualError(t, err, "the catalogue keeps full to the roles lead")
	_, err = catalogue.Resolve(run.Seat{Provider: "p", Model: "full", Role: run.Lead, Effort: "high"})
	require.EqualError(t, err, "the efforts of full are low")
}
