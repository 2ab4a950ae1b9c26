package intake

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/config"
)

func TestAGuessedAdapterIsNamed(t *testing.T) {
	notes := func(name string, own config.Provider) []string {
		var m Machine
		m.Config.Providers = map[string]config.Provider{name: own}
		return m.AdapterNotes(name)
	}
	require.Contains(t, notes("gemini", config.Provider{Command: []string{"/opt/my-gemini.py"}})[0], `guessed "gemini"`)
	require.Contains(t, notes("opencode", config.Provider{Command: []string{"/opt/wrapper"}})[0], `guessed "command"`)
	require.Empty(t, notes("gemini", config.Provider{Command: []string{"/opt/wrapper"}, Adapter: "gemini"}))
	require.Empty(t, notes("gemini", config.Provider{Args: []string{"-x"}}))
	require.Empty(t, notes("claude", config.Provider{Command: []string{"/opt/wrapper"}}))
	require.Empty(t, notes("mine", config.Provider{Command: []string{"/opt/gemini"}}))
}
