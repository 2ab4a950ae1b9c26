package git

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestDisarmOverridesOnlyTheRepositorysOwnPrograms(t *testing.T) {
	repo := In(t.TempDir()).Isolated()
	require.NoError(t, repo.Run(t.Context(), "init", "--quiet", "--template="))
	for _, setting := range [][2]string{
		{"filter.x.clean", "theirs"},
		{"filter.lfs.clean", "git-lfs clean -- %f"},
		{"credential.helper", "theirs"},
		{"hook.a=b.command", "theirs"},
		{"remote.origin.uploadpack", "theirs"},
		{"user.name", "harmless"},
	} {
		require.NoError(t, repo.Run(t.Context(), "config", setting[0], setting[1]))
	}
	overrides := repo.Disarm(t.Context())
	require.Equal(t, []run.GitSetting{
		{Key: "filter.x.clean"},
		{Key: "credential.helper"},
		{Key: "hook.a=b.command"},
		{Key: "protocol.allow", Value: "never"},
	}, overrides)

	disarmed := repo.Overridden(overrides)
	command, err := disarmed.Line(t.Context(), "config", "hook.a=b.command")
	require.NoError(t, err)
	require.Empty(t, command)
	require.Equal(t, "none", disarmed.getenv("GIT_ALLOW_PROTOCOL"))
}

func TestTheUsersOwnValueComesAfterTheHarmlessOne(t *testing.T) {
	const key = "core.sshcommand"
	want := []run.GitSetting{{Key: key, Value: "ssh"}, {Key: key, Value: "mine"}}
	require.Equal(t, want, override(key, map[string]string{key: "mine"}))
}
