package provider

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

func TestGeminiGivesEachRoleItsTools(t *testing.T) {
	read, edit := []string{"read_file", "list_directory", "glob", "grep_search"}, []string{"write_file", "replace"}
	shell := []string{"run_shell_command", "list_background_processes", "read_background_output"}
	for name, test := range map[string]struct {
		kind  run.Kind
		grant run.Grant
		want  []string
	}{
		"writer of the report": {run.KindReport, run.GrantFull, nil},
		"reviewer":             {run.KindInitial, run.GrantFull, slices.Concat(read, []string{RunTool})},
		"executor that reads":  {run.KindExecute, run.GrantRead, slices.Concat(read, []string{RunTool})},
		"executor that edits":  {run.KindExecute, run.GrantEdit, slices.Concat(read, edit, []string{RunTool})},
		"executor":             {run.KindExecute, run.GrantFull, slices.Concat(read, edit, shell)},
	} {
		r := callIn(t, homeWith(t, nil), test.kind, test.grant)
		invocation, err := gemini{}.Invoke(r)
		require.NoError(t, err)
		data, err := os.ReadFile(filepath.Join(r.Folder, "policy.toml"))
		require.NoError(t, err)
		var policy struct{ Rule []geminiRule }
		require.NoError(t, toml.Unmarshal(data, &policy))
		var allowed []string
		for _, rule := range policy.Rule {
			if rule.Decision == "allow" && !slices.Contains(allowed, rule.Tools[0]) {
				allowed = append(allowed, rule.Tools...)
			}
		}
		require.ElementsMatch(t, test.want, allowed, name)
		server := mustReadSettings(t, r.Elsewhere, ".gemini/settings.json").get("mcpServers.sandbox")
		require.Equal(t, slices.Contains(test.want, RunTool), server != nil, name)
		require.Equal(t, test.want != nil, slices.Contains(invocation.Argv, "/go/src"), name)
		require.Contains(t, invocation.Prompt, "/task-from-synod \nMail a@b.c.")
	}
}

func TestGeminiKeepsTheUsersLoginAndModelOnly(t *testing.T) {
	const own = `{"model": {"name": "m"}, "security": {"auth": {"selectedType": "vertex-ai"}, "disableYoloMode": true},
		"hooks": {"SessionStart": []}, "mcp": {"allowed": ["mine"]}, "tools": {"exclude": ["read_file"]}} // mine`
	const kept = `"model": {"name": "m"}, "security": {"auth": {"selectedType": "vertex-ai"}}`
	shell := homeWith(t, map[string]string{
		".gemini/settings.json": own, ".gemini/oauth_creds.json": "{}",
		".gemini/extensions/e/gemini-extension.json": "{}",
	})
	for inherit, want := range map[bool]string{
		false: `{` + kept + `}`,
		true:  `{` + kept + `, "hooks": {"SessionStart": []}, "mcp": {"allowed": ["mine", "sandbox"]}, "tools": {}}`,
	} {
		r := callIn(t, shell, run.KindInitial, run.GrantFull)
		r.Provider.Inherit = inherit
		invocation, err := gemini{}.Invoke(r)
		require.NoError(t, err)
		state := geminiState(proc.Environment(invocation.Env))
		require.JSONEq(t, want, string(rawJSON(mustReadSettings(t, state, "settings.json"))))
		require.Empty(t, mustReadSettings(t, state, "oauth_creds.json"))
		_, err = os.Stat(filepath.Join(state, "extensions/e"))
		require.Equal(t, inherit, err == nil)
	}
}

func TestGeminisHomeIsMadeAnewForEachCall(t *testing.T) {
	r := callIn(t, homeWith(t, nil), run.KindExecute, run.GrantFull)
	first, err := gemini{}.Invoke(r)
	require.NoError(t, err)
	state, other := geminiState(first.Env), t.TempDir()
	require.NoError(t, os.RemoveAll(state))
	require.NoError(t, os.Symlink(other, state))

	second, err := gemini{}.Invoke(r)
	require.NoError(t, err)
	require.Equal(t, []string{filepath.Dir(state)}, second.Own)
	require.FileExists(t, filepath.Join(state, "settings.json"))
	written, err := os.ReadDir(other)
	require.NoError(t, err)
	require.Empty(t, written, "synod wrote through a link that the agent had left")
}

func TestGeminiIsUnfitWithoutALoginThatWorks(t *testing.T) {
	chose := func(method string) map[string]string {
		settings := `{"security": {"auth": {"selectedType": "` + method + `"}}} // mine`
		return map[string]string{".gemini/settings.json": settings}
	}
	broken := map[string]string{".gemini/settings.json": "{"}
	for name, test := range map[string]struct {
		shell proc.Environment
		unfit string
	}{
		"nothing":               {homeWith(t, nil), "no login"},
		"a key":                 {homeWith(t, nil, "GEMINI_API_KEY=k"), ""},
		"a key in .env":         {homeWith(t, map[string]string{".gemini/.env": `export GEMINI_API_KEY="k"`}), ""},
		"a key in the keychain": {homeWith(t, chose(geminiByKey)), ""},
		"Google":                {homeWith(t, chose(geminiByGoogle)), "personal Google login"},
		"Google, a key unused":  {homeWith(t, chose(geminiByGoogle), "GEMINI_API_KEY=k"), "personal Google login"},
		"Google with a licence": {homeWith(t, chose(geminiByGoogle), "GOOGLE_CLOUD_PROJECT=p"), ""},
		"Vertex":                {homeWith(t, nil, "GOOGLE_GENAI_USE_VERTEXAI=true", "GOOGLE_API_KEY=k"), ""},
		"Vertex with no place":  {homeWith(t, chose(geminiByVertex), "GOOGLE_CLOUD_PROJECT=p"), "Vertex AI"},
		"broken settings":       {homeWith(t, broken, "GEMINI_API_KEY=k"), "settings.json"},
	} {
		requireUnfit(t, gemini{}, test.shell, test.unfit, name)
	}
}

func requireUnfit(t *testing.T, adapter Adapter, shell proc.Environment, want, name string) {
	t.Helper()
	unfit := adapter.Inspect(t.Context(), Installation{Shell: shell}).Unfit
	if want == "" {
		require.NoError(t, unfit, name)
		return
	}
	require.ErrorContains(t, unfit, want, name)
	require.NotEmpty(t, fault.NextStep(unfit), name)
}
