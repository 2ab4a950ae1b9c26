package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

func serverAt(program string) Server {
	return Server{synod: []string{"env", "SYNOD_HOME=/a b", program}}
}

func callerWithSettings(t *testing.T, name, content string) Caller {
	t.Helper()
	c := callerIn(proc.Environment{"HOME=" + t.TempDir()}, name)
	require.NoError(t, store.Write(c.HookFile(), []byte(content)))
	return c
}

func settingsOf(t *testing.T, c Caller) string {
	t.Helper()
	content, err := os.ReadFile(c.HookFile())
	require.NoError(t, err)
	return string(content)
}

func settingOf(t *testing.T, c Caller, path string) gjson.Result {
	t.Helper()
	standard, err := hujson.Standardize([]byte(strings.TrimPrefix(settingsOf(t, c), byteOrderMark) + "\n"))
	require.NoError(t, err)
	return gjson.GetBytes(standard, path)
}

func TestRemovingTheHookRestoresEveryByte(t *testing.T) {
	const own = `{"hooks": [{"type": "command", "command": "echo stop-hook gemini"}]}`
	for name, before := range map[string]string{
		"one line":       `{"z":1,"a":{"b":[1.50,"\u00e9"]}}`,
		"tabs":           "{\n\t\"z\": 1,\n\t\"a\": 2\n}\n",
		"windows":        "\ufeff{\r\n    \"z\": 1 // why\r\n}\r\n",
		"comments":       "// Mine.\n{\n  /* first */ \"z\": 1 /* one */ // last\n  // \"y\": 2\n}\n// The end.",
		"only a comment": "{\n  // Nothing yet.\n}\n",
		"trailing comma": "{\n  \"z\": 1,\n}\n",
		"other events":   "{\n  \"hooks\": {\n    \"SessionStart\": [" + own + "]\n  },\n  \"z\": 1\n}\n",
		"same event":     "{\n  \"hooks\": {\n    \"AfterAgent\": [\n      " + own + " // mine\n    ]\n  }\n}\n",
		"repeated key":   `{"hooks": {}, "hooks": {"SessionStart": []}}`,
	} {
		t.Run(name, func(t *testing.T) {
			c := callerWithSettings(t, provider.Gemini, before)
			require.False(t, c.HasHook())
			require.NoError(t, c.InstallHook(serverAt("/bin/sh")))
			once := settingsOf(t, c)
			require.Equal(t, Healthy, InstalledHooks(c.Shell)[0].Health, once)
			require.Equal(t, strings.Contains(before, "\r"), strings.Count(once, "\r\n") == strings.Count(once, "\n"))

			require.NoError(t, c.InstallHook(serverAt("/bin/sh")))
			require.Equal(t, once, settingsOf(t, c))

			removed, err := c.UninstallHook()
			require.NoError(t, err)
			require.True(t, removed)
			require.Equal(t, before, settingsOf(t, c))
			require.Empty(t, InstalledHooks(c.Shell))
		})
	}
}

func TestEachCLIGetsTheHookInItsOwnTerms(t *testing.T) {
	for _, want := range []struct {
		name, file, prompt, stop string
		timeout                  int64
	}{
		{provider.Claude, ".claude/settings.json", "UserPromptSubmit", "Stop", 3780},
		{provider.Codex, ".codex/hooks.json", "UserPromptSubmit", "Stop", 3780},
		{provider.Gemini, ".gemini/settings.json", "BeforeAgent", "AfterAgent", 3780000},
	} {
		home := t.TempDir()
		c := callerIn(proc.Environment{"HOME=" + home}, want.name)
		require.NoError(t, c.CheckHookFile())
		require.NoFileExists(t, c.HookFile())
		require.NoError(t, c.InstallHook(serverAt("/bin/synod")))
		require.Equal(t, filepath.Join(home, want.file), c.HookFile())
		require.Equal(t, "env 'SYNOD_HOME=/a b' /bin/synod stop-hook "+want.name+" || echo '{}'",
			settingOf(t, c, "hooks."+want.prompt+".0.hooks.0.command").Str)
		require.Equal(t, want.timeout, settingOf(t, c, "hooks."+want.stop+".0.hooks.0.timeout").Int())

		_, err := c.UninstallHook()
		require.NoError(t, err)
		require.NoFileExists(t, c.HookFile())
	}
}

func TestTheUsersLaterEditsSurviveAnUpdateAndARemoval(t *testing.T) {
	c := callerWithSettings(t, provider.Claude, `{"hooks": {
  "Stop": [
    {"hooks": [{"command": "/old/synod stop-hook claude || echo '{}'"} , {"command": "mine"}]},
    {"hooks": [{"command": "later"}]}],
  "UserPromptSubmit": [{"matcher": "", "hooks": [{"command": "/old/synod stop-hook claude || echo '{}'"}]}]}}`)
	require.NoError(t, c.InstallHook(serverAt("/new/synod")))
	require.NotContains(t, settingsOf(t, c), "/old")
	require.Contains(t, settingOf(t, c, "hooks.Stop.0.hooks.0.command").Str, "/new/synod")
	require.Equal(t, "[2,1]", settingOf(t, c, "hooks.Stop.#.hooks.#").Raw)

	_, err := c.UninstallHook()
	require.NoError(t, err)
	require.JSONEq(t, `{"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}, {"hooks": [{"command": "later"}]}]}}`,
		settingsOf(t, c))
}

func TestCommentsBesideTheHookOutliveIt(t *testing.T) {
	c := callerWithSettings(t, provider.Gemini, `{"hooks": {"AfterAgent": [
  // before
  {"hooks": [{"command": "/synod stop-hook gemini || echo '{}'"}]}, {"hooks": []} // after
]}}`)
	_, err := c.UninstallHook()
	require.NoError(t, err)
	require.JSONEq(t, `[{"hooks": []}]`, settingOf(t, c, "hooks.AfterAgent").Raw)
	require.Regexp(t, `(?s)// before\n.*// after\n`, settingsOf(t, c))
}

func TestALinkedSettingsFileKeepsItsLinkAndMode(t *testing.T) {
	c := callerWithSettings(t, provider.Claude, "")
	dotfile := filepath.Join(t.TempDir(), "dotfile")
	require.NoError(t, os.WriteFile(dotfile, []byte("{}\n"), 0o640))
	require.NoError(t, os.Remove(c.HookFile()))
	require.NoError(t, os.Symlink(dotfile, c.HookFile()))

	require.NoError(t, c.InstallHook(serverAt("/bin/synod")))
	require.True(t, c.HasHook())
	_, err := c.UninstallHook()
	require.NoError(t, err)
	target, err := os.Readlink(c.HookFile())
	require.NoError(t, err)
	require.Equal(t, dotfile, target)
	require.Equal(t, "{}\n", settingsOf(t, c))
	info, err := os.Stat(dotfile)
	require.NoError(t, err)
	require.EqualValues(t, 0o640, info.Mode())

	require.NoError(t, os.Remove(dotfile))
	require.ErrorContains(t, c.CheckHookFile(), "cannot read")
}

func TestASettingsFileThatCannotBeUsedIsLeftAlone(t *testing.T) {
	for _, content := range []string{
		`{"a": `, `[]`, `{} {}`, `{"hooks": []}`, `{"hooks": null}`, `{"hooks": {"Stop": {}}}`, "\xff\xfe{\x00}\x00",
		"{\n// codex reads no comments\n}",
	} {
		c := callerWithSettings(t, provider.Codex, content)
		for _, err := range []error{c.CheckHookFile(), c.InstallHook(serverAt("/bin/synod"))} {
			require.ErrorContains(t, err, c.HookFile(), content)
			require.True(t, fault.IsUsage(err))
		}
		removed, err := c.UninstallHook()
		require.NoError(t, err, "a file without the hook does not stand in the way of an uninstall")
		require.False(t, removed)
		require.Equal(t, content, settingsOf(t, c))
	}
}

func TestTheInstalledCommandLetsTheAgentGoWhateverBecomesOfSynod(t *testing.T) {
	crashing := filepath.Join(t.TempDir(), "it's synod")
	require.NoError(t, os.WriteFile(crashing, []byte("#!/bin/sh\necho panic >&2\nexit 2\n"), 0o700))
	for _, program := range []string{crashing, filepath.Join(t.TempDir(), "gone")} {
		c := callerWithSettings(t, provider.Claude, "")
		require.NoError(t, c.InstallHook(serverAt(program)))
		require.True(t, c.HasHook())
		for event, want := range map[string]string{"UserPromptSubmit": silentReply, "Stop": failedReply} {
			command := settingOf(t, c, "hooks."+event+".0.hooks.0.command").Str
			out, err := exec.CommandContext(t.Context(), "sh", "-c", command).Output()
			require.NoError(t, err)
			require.JSONEq(t, want, string(out))
		}
	}
}

func TestDoctorSaysWhyAHookCannotRun(t *testing.T) {
	for _, c := range []struct{ name, before, program, damage, want string }{
		{provider.Claude, "", "/no/such/synod", "", "/no/such/synod, which is gone"},
		{provider.Claude, `{"disableAllHooks": true}`, "/bin/sh", "", "disableAllHooks"},
		{provider.Gemini, `{"hooksConfig": {"enabled": false}}`, "/bin/sh", "", "hooksConfig.enabled"},
		{provider.Codex, "", "/bin/sh", "UserPromptSubmit", "lacks its entry for UserPromptSubmit"},
		{provider.Codex, "", "/bin/sh", "[", "is not the JSON that codex reads"},
	} {
		caller := callerWithSettings(t, c.name, c.before)
		require.NoError(t, caller.InstallHook(serverAt(c.program)))
		require.NoError(t, store.Write(caller.HookFile(), []byte(strings.ReplaceAll(settingsOf(t, caller), c.damage, ""))))
		findings := InstalledHooks(caller.Shell)
		require.Len(t, findings, 1)
		require.Equal(t, Warning, findings[0].Health)
		require.Contains(t, findings[0].Detail, c.want)
		require.NotEmpty(t, findings[0].Fix)
	}
}
