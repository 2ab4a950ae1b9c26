package provider

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// homeWith makes a home folder that holds these files, and returns a shell that lives in it.
func homeWith(t *testing.T, files map[string]string, variables ...string) proc.Environment {
	t.Helper()
	home := t.TempDir()
	for name, content := range files {
		require.NoError(t, store.Write(filepath.Join(home, name), []byte(content)))
	}
	shell := proc.Environment{"HOME=" + home, "GEMINI_CLI_SYSTEM_SETTINGS_PATH=" + filepath.Join(home, "system.json")}
	return shell.With(variables...)
}

// callIn is a call that has a tool server and a library.
func callIn(t *testing.T, shell proc.Environment, kind run.Kind, grant run.Grant) Request {
	t.Helper()
	dir := t.TempDir()
	return Request{
		Key: run.CallKey{Kind: kind}, Grant: grant, Shell: shell, Prompt: "Mail a@b.c.",
		Provider: run.Provider{Command: []string{"cli"}},
		Folder:   filepath.Join(dir, "call"), Checkout: filepath.Join(dir, "checkout"),
		Scratch: filepath.Join(dir, "scratch"), Elsewhere: filepath.Join(dir, "start"),
		ToolServer: []string{"/bin/synod", "relay"}, Libraries: []run.Library{{Dir: "/go/src"}},
	}
}

func mustReadSettings(t *testing.T, path ...string) userSettings {
	t.Helper()
	require.FileExists(t, filepath.Join(path...))
	settings, err := readUserSettings(filepath.Join(path...))
	require.NoError(t, err)
	return settings
}

func TestSettingsAreFilteredAndMergedByPath(t *testing.T) {
	settings, err := parseUserSettings("x", []byte("\ufeff"+`{"a": {"b": 1, "c": [2],}, /* why */ "d": "//"} // end`))
	require.NoError(t, err)
	require.JSONEq(t, `{"a": {"b": 1}}`, string(rawJSON(settings.only("a.b", "d.e", "f.g"))))
	require.JSONEq(t, `{"a": {"c": [2]}, "d": "//"}`, string(rawJSON(settings.without("a.b", "d.e", "f.g"))))
	over := userSettings{}.with("a.c", rawJSON([]int{3}))
	require.JSONEq(t, `{"a": {"b": 1, "c": [3]}, "d": "//"}`, string(rawJSON(settings.overlaid(over))))

	_, err = parseUserSettings("mine.json", []byte(`{"a":`))
	require.ErrorContains(t, err, "mine.json does not hold a JSON object")
	require.Equal(t, "correct mine.json", fault.NextStep(err))
}

func TestWhatAnAgentLeftInTheStartingFolderIsRemoved(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, fillFolder(dir, map[string][]byte{".opencode/plugin/left.js": nil, "kept": []byte("old")}))
	require.NoError(t, fillFolder(dir, map[string][]byte{"kept": []byte("new")}))
	require.NoFileExists(t, filepath.Join(dir, ".opencode/plugin/left.js"))
	kept, err := os.ReadFile(filepath.Join(dir, "kept"))
	require.NoError(t, err)
	require.Equal(t, "new", string(kept))
}
