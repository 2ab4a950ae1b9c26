package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/store"
)

func editorOf(t *testing.T, content string) Editor {
	t.Helper()
	e := Editor{Home: store.At(t.TempDir()), Project: Project{Root: t.TempDir()}}
	require.NoError(t, store.Write(e.Home.ConfigFile, []byte(content)))
	return e
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestSetChangesNothingButItsValue(t *testing.T) {
	for _, c := range []struct{ before, key, value, after string }{
		{"", "rounds", "3", "rounds = 3\n"},
		{"# mine\nrounds  =  2 # few\nstrict = true\n", "rounds", "03", "# mine\nrounds  =  3 # few\nstrict = true\n"},
		{"rounds = 0\n", "rounds", "1", "rounds = 1\n"},
		{"rounds = 2", "fail-on", "high", "rounds = 2\nfail_on = \"high\"\n"},
		{"# top\n\n# mine\n[checks]\n", "strict", "true", "# top\n\nstrict = true\n\n# mine\n[checks]\n"},
		{"workers = [\n  'a', # one\n]\nlead = 'a'\n", "workers", "b, c", "workers = [\"b\", \"c\"]\nlead = 'a'\n"},
		{"", "exclude", "*.{js,ts},dist/**", "exclude = [\"*.{js,ts}\", \"dist/**\"]\n"},
		{"", "allowed_providers", "[]", "allowed_providers = []\n"},
		{"", "budget_usd", "$2.50", "budget_usd = 2.5\n"},
		{"", "notify", "echo \"a\"", "notify = 'echo \"a\"'\n"},
		{"", "notify", "it's\nstrict = true", "notify = \"it's\\nstrict = true\"\n"},
		{"notify = '''\nrounds = 1\n'''\n", "rounds", "2", "notify = '''\nrounds = 1\n'''\nrounds = 2\n"},
		{"rounds = 2\n", "limits.worker.timeout", "5m", "rounds = 2\n\n[limits.worker]\ntimeout = \"5m\"\n"},
		{"[checks]\n  a = 'x'\n\n# next\n[lenses]\n", "checks.b", "y", "[checks]\n  a = 'x'\n  b = \"y\"\n\n# next\n[lenses]\n"},
		{"checks.a = 'x'\n", "checks.b", "y", "checks.a = 'x'\nchecks.b = \"y\"\n"},
		{"[checks.a]\nrun = 'x'\n", "checks.b", "y", "[checks.a]\nrun = 'x'\n\n[checks]\nb = \"y\"\n"},
		{"checks.a = {run = 'x', parallel = true}\n", "checks.a", "y", "checks.a = {run = \"y\", parallel = true}\n"},
		{"checks.a = 'x'\n", "checks.a.timeout", "1m", "checks.a = {run = 'x', timeout = \"1m\"}\n"},
		{"providers.p = {}\n", "providers.p.command", "a 'b c'", "providers.p = {command = [\"a\", \"b c\"]}\n"},
		{"providers.p = {env = {A = '1'}}\n", "providers.p.env.B", "2", "providers.p = {env = {A = '1', B = \"2\"}}\n"},
		{"", "confinement.network", "false", "[confinement]\nnetwork = false\n"},
		{"", `models."codex:gpt-5.1".aliases`, "g", "[models.\"codex:gpt-5.1\"]\naliases = [\"g\"]\n"},
	} {
		utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
		for name, save := range map[string]func(string) string{
			"plain": func(s string) string { return s },
			"BOM":   func(s string) string { return "\ufeff" + s },
			"CRLF":  func(s string) string { return strings.ReplaceAll("\n"+s, "\n", "\r\n") },
			"UTF-16": func(s string) string {
				saved, _ := utf16.NewEncoder().String("\n" + s)
				return saved
			},
		} {
			if name != "plain" && c.before == "" {
				continue
			}
			e := editorOf(t, save(c.before))
			_, err := e.Set(t.Context(), c.key, c.value)
			require.NoError(t, err, "%s %v", name, c)
			require.Equal(t, save(c.after), contentOf(t, e.Home.ConfigFile), name)
		}
	}
}

func TestSetRefusesWhatWouldNotLoad(t *testing.T) {
	for _, c := range []struct{ before, key, value, want string }{
		{"", "round", "3", `unknown key "round"`},
		{"", "rounds.x", "3", "unknown key"},
		{"", "checks.", "x", "unknown key"},
		{"", "limits.worker", "3", "is a table"},
		{"", "rounds", "0", `rounds: "0" is not a whole number`},
		{"", "timeout", "30", "not a length of time"},
		{"", "strict", "maybe", "not one of true, false"},
		{"", "sandbox", "on", "not one of auto"},
		{"", "checks.a", " ", "a check needs a command"},
		{"", "workers", "[a]", "a list in brackets"},
		{"", "models.nameless.aliases", "a", "must be provider:model"},
		{"\nrounds = \n", "strict", "true", "config.toml:2:"},
		{"[lenses]\n[typo]\n", "strict", "true", "config.toml:2: unknown key"},
		{"# caf\xe9\n", "notify", "世", "cannot hold"},
	} {
		e := editorOf(t, c.before)
		_, err := e.Set(t.Context(), c.key, c.value)
		require.ErrorContains(t, err, c.want)
		require.True(t, fault.IsUsage(err), err)
		require.Equal(t, c.before, contentOf(t, e.Home.ConfigFile))
	}
}

func TestSetKeepsALinkAndAMode(t *testing.T) {
	e := Editor{Home: store.At(t.TempDir())}
	target := filepath.Join(t.TempDir(), "synod.toml")
	require.NoError(t, os.Symlink(target, e.Home.ConfigFile))
	_, err := e.Set(t.Context(), "rounds", "3")
	require.NoError(t, err)
	require.NoError(t, os.Chmod(target, 0o664))
	_, err = e.Set(t.Context(), "rounds", "4")
	require.NoError(t, err)
	require.Equal(t, "rounds = 4\n", contentOf(t, target))
	info, err := os.Stat(target)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o664), info.Mode())
}

func TestSetFollowsNoLinkOutOfAProject(t *testing.T) {
	e := editorOf(t, "")
	e.InProject = true
	outside := t.TempDir()
	require.NoError(t, os.Symlink(outside, filepath.Join(e.Project.Root, ProjectDir)))
	_, err := e.Set(t.Context(), "rounds", "3")
	require.Error(t, err)
	require.NoFileExists(t, filepath.Join(outside, File))
}

func TestSetGrantsNoTrustAndSaysWhatApplies(t *testing.T) {
	e := editorOf(t, "")
	e.InProject = true
	notes := func(key, value string) string {
		written, err := e.Set(t.Context(), key, value)
		require.NoError(t, err)
		return strings.Join(written.Notes, " ")
	}
	require.Contains(t, notes("checks.test", "true"), "once you run `synod trust`")
	require.False(t, Trusted(e.Home, e.Project))
	_, err := Trust(e.Home, e.Project)
	require.NoError(t, err)
	require.Empty(t, notes("rounds", "3"))
	require.True(t, Trusted(e.Home, e.Project))
	require.Contains(t, notes("checks.test", "false"), "untrusted again")
	require.False(t, Trusted(e.Home, e.Project))

	e.InProject = false
	require.Equal(t, ".synod/config.toml sets it too, and takes precedence.", notes("rounds", "4"))
	e.Shell = []string{"SYNOD_ROUNDS=5"}
	require.Equal(t, "SYNOD_ROUNDS sets it too, and takes precedence.", notes("rounds", "4"))
}
