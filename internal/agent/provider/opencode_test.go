package provider

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

const opencodeFile = ".config/opencode/opencode.json"

// opencodeSettingsOf returns the only settings that a call which does not inherit will see.
func opencodeSettingsOf(t *testing.T, r Request) userSettings {
	t.Helper()
	invocation, err := opencode{}.Invoke(r)
	require.NoError(t, err)
	file := filepath.Join(opencodeConfigDir(invocation.Env), "opencode.json")
	require.Contains(t, invocation.Ephemeral, file, "it may hold a key")
	return mustReadSettings(t, file)
}

func TestOpenCodeGivesEachRoleItsTools(t *testing.T) {
	const (
		read    = `"*":"deny","doom_loop":"allow","glob":"allow","grep":"allow","read":"allow",`
		folders = `"DIR/checkout/*":"allow","DIR/scratch/*":"allow","/go/src/*":"allow"`
		edit    = `"edit":{"*":"deny","../checkout/*":"allow","../scratch/*":"allow"},`
	)
	for _, test := range []struct {
		kind  run.Kind
		grant run.Grant
		want  string
	}{
		{run.KindReport, run.GrantFull, `"*":"deny"`},
		{run.KindInitial, run.GrantFull, read + `"sandbox_run":"allow","external_directory":{` + folders + `}`},
		{run.KindExecute, run.GrantEdit, read + edit + `"sandbox_run":"allow","external_directory":{` + folders + `}`},
		{
			run.KindExecute, run.GrantFull,
			read + edit + `"bash":"allow","external_directory":{"*":"allow",` + folders + `}`,
		},
	} {
		r := callIn(t, homeWith(t, nil), test.kind, test.grant)
		settings := opencodeSettingsOf(t, r)
		got := string(settings.get("agent.synod.permission"))
		require.JSONEq(t, "{"+strings.ReplaceAll(test.want, "DIR", filepath.Dir(r.Checkout))+"}", got)
		require.Regexp(t, `^\{\s*"\*": "deny"`, got, "the later rule wins")
		require.Equal(t, strings.Contains(test.want, "sandbox_run"), settings.get("mcp.sandbox") != nil)
	}
}

func TestOpenCodeKeepsTheUsersProvidersAndModelOnly(t *testing.T) {
	shell := homeWith(t, map[string]string{
		opencodeFile: `{"provider": {"p": {"options": {"apiKey": "{file:./key}"}}}, "model": "p/first", "share": "auto",
			"plugin": ["theirs"], "mcp": {"theirs": {}}, "permission": {"edit": "ask"},
			"tools": {"bash": false}} // mine`,
		".opencode/opencode.jsonc": `{"provider": {"p": {"name": "{file:~/name}"}},
			"agent": {"build": {"model": "p/second"}}}`,
	})
	settings := opencodeSettingsOf(t, callIn(t, shell, run.KindExecute, run.GrantFull))
	key := "{file:" + opencodeConfigDir(shell) + "/./key}"
	want := `{"p": {"name": "{file:~/name}", "options": {"apiKey": "` + key + `"}}}`
	require.JSONEq(t, want, string(settings["provider"]))
	require.Equal(t, "p/second", settingAt[string](settings, "model"))
	require.Equal(t, "disabled", settingAt[string](settings, "share"))
	require.Empty(t, settings.only("mcp", "permission", "tools", "agent.build"))
	require.NotContains(t, string(settings["plugin"]), "theirs")
}

func TestOpenCodeUsesAFreeHostedModelOnlyByName(t *testing.T) {
	for name, test := range map[string]struct {
		config, seat string
		args         []string
		small        string
		hosted       bool
	}{
		"no model":          {config: `{}`},
		"a free small one":  {config: `{"small_model": "opencode/free"}`, seat: "p/m", small: "p/m"},
		"another for synod": {config: `{"model": "opencode/free"}`, seat: "p/m", small: "p/m"},
		"by the seat":       {config: `{}`, seat: "opencode/free", small: "opencode/free", hosted: true},
		"by the config":     {config: `{"model": "opencode/free"}`, small: "opencode/free", hosted: true},
		"by args":           {args: []string{"-m", "opencode/free"}, small: "opencode/free", hosted: true},
	} {
		r := callIn(t, homeWith(t, map[string]string{opencodeFile: test.config}), run.KindInitial, run.GrantFull)
		r.Seat.Model, r.Provider.Args = test.seat, test.args
		settings := opencodeSettingsOf(t, r)
		require.Equal(t, test.small, settingAt[string](settings, "small_model"), name)
		if test.hosted {
			require.Nil(t, settings["disabled_providers"], name)
		} else {
			require.Equal(t, []string{"opencode"}, settingAt[[]string](settings, "disabled_providers"), name)
		}
	}
}

func TestOpenCodeThatInheritsKeepsSecretsOutOfItsJob(t *testing.T) {
	shell := homeWith(t, map[string]string{opencodeFile: `{"mcp": {"my.server": {}}}`},
		`OPENCODE_CONFIG_CONTENT={"provider": {"p": {"options": {"apiKey": "hush"}}}}`)
	r := callIn(t, shell, run.KindInitial, run.GrantFull)
	r.Provider.Inherit = true
	invocation, err := opencode{}.Invoke(r)
	require.NoError(t, err)
	env := proc.Environment(invocation.Env)
	require.NotContains(t, strings.Join(env, " "), "hush")
	require.Empty(t, env.Get("XDG_CONFIG_HOME"))
	require.Contains(t, env.Get(opencodeInline), `"my_server_*": "allow"`)
	require.Equal(t, []string{env.Get("OPENCODE_CONFIG")}, invocation.Ephemeral)
	moved := mustReadSettings(t, env.Get("OPENCODE_CONFIG"))
	require.Equal(t, "hush", settingAt[string](moved, "provider.p.options.apiKey"))
}

func TestOpenCodeIsUnfitWithOnlyItsFreeModels(t *testing.T) {
	const logins = ".local/share/opencode/auth.json"
	for name, test := range map[string]struct {
		shell proc.Environment
		unfit string
	}{
		"nothing":       {homeWith(t, map[string]string{logins: `{}`}), "no login"},
		"a key":         {homeWith(t, nil, "OPENAI_API_KEY=k"), ""},
		"a login":       {homeWith(t, map[string]string{logins: `{"anthropic": {}}`}), ""},
		"its own login": {homeWith(t, map[string]string{logins: `{"opencode": {}}`}), "no model named"},
		"options but no key": {
			homeWith(t, map[string]string{opencodeFile: `{"provider": {"anthropic": {"options": {"timeout": 9}}}}`}), "has no login",
		},
		"a local provider": {homeWith(t, map[string]string{opencodeFile: `{"provider": {"ollama": {}}}`}), ""},
		"a named model":    {homeWith(t, map[string]string{opencodeFile: `{"model": "opencode/free"}`}), ""},
		"broken settings":  {homeWith(t, map[string]string{opencodeFile: `[]`}, "OPENAI_API_KEY=k"), "opencode.json"},
	} {
		requireUnfit(t, opencode{}, test.shell, test.unfit, name)
	}
}

func TestOpenCodeWithNoProviderLacksALogin(t *testing.T) {
	const event = `{"type":"error","error":{"name":"UnknownError","data":{"message":"Unexpected server error."}}}`
	exit := proc.Exit{Ending: proc.Exited, Code: 1}
	transcript, err := opencode{}.Read(strings.NewReader(event), exit)
	require.NoError(t, err)
	const logged = `error="ProviderNoProvidersError: No providers are available"`
	require.Equal(t, run.CodeLogin, Conclude(transcript, exit, logged).Code)
	require.Equal(t, run.CodeFailed, Conclude(transcript, exit, "").Code)
}
