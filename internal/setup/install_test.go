package setup

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

func TestTheServerFindsTheShellsHome(t *testing.T) {
	t.Chdir("/")
	for _, c := range []struct{ shell, before []string }{
		{nil, nil},
		{[]string{"SYNOD_HOME=", "XDG_STATE_HOME=relative"}, nil},
		{[]string{"SYNOD_HOME=mine", "XDG_STATE_HOME=/s"}, []string{"env", "SYNOD_HOME=/mine"}},
		{
			[]string{"XDG_CONFIG_HOME=/c", "XDG_STATE_HOME=/s", "SYNOD_SHARED_DIR=/p", "A_KEY=dummy"},
			[]string{"env", "SYNOD_SHARED_DIR=/p", "XDG_STATE_HOME=/s", "XDG_CONFIG_HOME=/c"},
		},
	} {
		server, err := NewServer("/bin/synod", c.shell, config.Config{})
		require.NoError(t, err)
		require.Equal(t, append(c.before, "/bin/synod", "mcp"), server.Command)
	}
}

func TestTheServerNamesWhatARunNeeds(t *testing.T) {
	var cfg config.Config
	cfg.Providers = map[string]config.Provider{"mine": {Env: map[string]string{"A": "${WORK_KEY} costs $$1"}}}
	server, err := NewServer("synod", []string{"MY_DATABASE=x", "PWD=/here", "BASH_FUNC_f%%=() { :; }"}, cfg)
	require.NoError(t, err)
	require.Subset(t, server.Variables, []string{"MY_DATABASE", "WORK_KEY", "SYNOD_TEMPORAL", "CODEX_API_KEY", "HTTPS_PROXY"})
	for _, name := range []string{"PWD", "BASH_FUNC_f%%", "$"} {
		require.NotContains(t, server.Variables, name)
	}
}

func TestCodexsConfigGetsOneLine(t *testing.T) {
	const before = "# Mine.\nnotes = '''\n[mcp_servers.synod]\n'''\n\n[mcp_servers.synod]\n"
	const after = "command = \"synod\"\n\n[mcp_servers.other]\nenv_vars = [{name = \"X\"}]\n"
	file, link := filepath.Join(t.TempDir(), "dotfile"), filepath.Join(t.TempDir(), "config.toml")
	require.NoError(t, os.WriteFile(file, []byte(before+after), 0o640))
	require.NoError(t, os.Symlink(file, link))

	require.NoError(t, writeCodexVariables(link, []string{"A", "B"}))
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, before+"env_vars = ['A', 'B']\n"+after, string(content))
	info, err := os.Stat(file)
	require.NoError(t, err)
	require.EqualValues(t, 0o640, info.Mode())

	require.ErrorContains(t, writeCodexVariables(link, []string{"C"}), "not in the form", "a second key would break the file")
	require.Equal(t, []string{"A", "B"}, Caller{Name: provider.Codex, Installation: provider.Installation{
		Shell: []string{"CODEX_HOME=" + filepath.Dir(link)},
	}}.codexVariables())
}

// callerIn is an agent whose CLI agrees to everything and changes nothing.
func callerIn(shell proc.Environment, name string) Caller {
	return Caller{Name: name, Installation: provider.Installation{Command: []string{"/bin/sh", "-c", ":"}, Shell: shell}}
}

func TestGeminisExtensionHoldsNoValue(t *testing.T) {
	shell := proc.Environment{"GEMINI_CLI_HOME=" + t.TempDir(), "MY_TOKEN=dummy-1", "STORE=pg://me:dummy-2@db", "PS1=$ "}
	caller := callerIn(shell, provider.Gemini)
	server, err := NewServer("synod", shell, config.Config{})
	require.NoError(t, err)
	passed, err := caller.Install(t.Context(), server)
	require.NoError(t, err)
	require.Subset(t, passed, []string{"MY_TOKEN", "STORE", "ANTHROPIC_API_KEY", "GOOGLE_CLOUD_PROJECT"})
	require.NotContains(t, passed, "PS1")
	manifest, err := os.ReadFile(caller.extensionFile())
	require.NoError(t, err)
	require.Contains(t, string(manifest), `"MY_TOKEN": "${MY_TOKEN:-synod-unset}"`)
	require.NotContains(t, string(manifest), "dummy")

	removed, err := caller.Uninstall(t.Context())
	require.NoError(t, err)
	require.True(t, removed)
	require.NoDirExists(t, filepath.Dir(caller.extensionFile()))

	require.NoError(t, store.Write(caller.extensionFile(), []byte(`{"name": "synod"}`)))
	_, err = caller.Install(t.Context(), server)
	require.ErrorContains(t, err, "is not synod's")
	_, err = caller.Uninstall(t.Context())
	require.ErrorContains(t, err, "is not synod's")
}

func TestAnInstallOfTheFirstReleaseIsNoticed(t *testing.T) {
	shell := proc.Environment{"HOME=" + t.TempDir()}
	require.Empty(t, OutdatedInstalls(shell))

	for _, name := range Callers {
		require.NoError(t, store.Write(callerIn(shell, name).SkillFile(), []byte(skill)))
	}
	codex := callerIn(shell, provider.Codex)
	require.NoError(t, store.Write(codex.codexConfig(), []byte("[mcp_servers.synod]\ncommand = 'synod'\n")))
	findings := OutdatedInstalls(shell)
	require.Len(t, findings, 2)
	require.Contains(t, findings[0].Fix, "synod install codex")
	require.Contains(t, findings[1].Fix, "synod install gemini")

	server, err := NewServer("synod", shell, config.Config{})
	require.NoError(t, err)
	for _, name := range Callers {
		_, err := callerIn(shell, name).Install(t.Context(), server)
		require.NoError(t, err)
	}
	require.Empty(t, OutdatedInstalls(shell))
}
