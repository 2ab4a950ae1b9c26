package setup

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/synod/synod/internal/mcp"
	"github.com/synod/synod/internal/store"
)

// geminiWithholds matches the names that gemini keeps from a server, and the proxies, whose URLs may hold a password.
var geminiWithholds = regexp.MustCompile(`(?i)TOKEN|SECRET|PASSW|KEY|AUTH|CRED|PRIVATE|CERT|PROXY$|WEBHOOK|` +
	`^(GOOGLE_CLOUD|AZURE|FIREBASE|TWILIO)_|^(AWS_DEFAULT_REGION|CLIENT_ID|CONNECTION_STRING|DATABASE_URL|DB_URI)$`)

type geminiExtension struct {
	Name        string                 `json:"name"`
	Version     string                 `json:"version"`
	Description string                 `json:"description"`
	Servers     map[string]geminiEntry `json:"mcpServers"`
}

type geminiEntry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

func (c Caller) extensionFile() string {
	return filepath.Join(c.dir(), "extensions", serverName, "gemini-extension.json")
}

// addToGemini makes the entry an extension. In settings.json a reference to a variable is not safe:
// the next `gemini mcp add`, of any server, writes the file back with the values in place of the names.
func (c Caller) addToGemini(ctx context.Context, server Server) (passed []string, err error) {
	// An entry in the settings, as the first release made, would win over the extension's.
	if err := c.mcp(ctx, "remove"); err != nil {
		return nil, err
	}
	env := map[string]string{mcp.InstalledVariable: "1"}
	for _, name := range server.Variables {
		// gemini passes the others by itself, and would expand each $ in their values if they were named.
		if geminiWithholds.MatchString(name) || slices.Contains(server.withLogin, name) {
			env[name] = fmt.Sprintf("${%s:-%s}", name, mcp.Unset)
			passed = append(passed, name)
		}
	}
	return passed, store.WriteJSON(c.extensionFile(), geminiExtension{
		Name:        serverName,
		Version:     "1.0.0",
		Description: skillMark + ", which replaces it.",
		Servers:     map[string]geminiEntry{serverName: {Command: server.Command[0], Args: server.Command[1:], Env: env}},
	})
}
