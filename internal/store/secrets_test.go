package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/secret"
)

func TestSecretsStartFromTheEnvironmentAndEndWithIt(t *testing.T) {
	folder := newFolder(t)
	plant(t, folder.Env(), `["API_TOKEN=dummy-1-of-the-shell", "LANG=C"]`)
	plant(t, folder.ProviderEnv("codex"), `["API_KEY=dummy-2-of-a-provider"]`)
	want := secret.Mask{
		{Name: "API_TOKEN", Value: "dummy-1-of-the-shell"},
		{Name: "API_KEY", Value: "dummy-2-of-a-provider"},
	}
	require.Equal(t, want, folder.Secrets())

	later := secret.Secret{Name: "API_TOKEN", Value: "dummy-3-\xff"}
	require.NoError(t, folder.AddSecrets(t.Context(), secret.Mask{later}))
	require.Equal(t, append(want, later), folder.Secrets())

	require.NoError(t, folder.ForgetShell())
	require.Empty(t, folder.Secrets())
}
