package provider

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/store"
)

var (
	// geminiShared are the entries of ~/.gemini that every call uses: the login, and in tmp the conversations.
	geminiShared = []string{
		".env", "oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "installation_id", "tmp",
	}
	// geminiUnshared are those that a call has for itself, even if it inherits.
	geminiUnshared = []string{"settings.json", "projects.json", "projects.json.lock", "history"}
	// geminiGuarded are those from which the CLI would later take programs or instructions.
	geminiGuarded = []string{
		"settings.json", ".env", "GEMINI.md", "extensions", "skills", "commands", "agents", "policies",
		"trustedFolders.json",
	}
)

// makeGeminiHome makes a folder for GEMINI_CLI_HOME, with the user's login and a filtered copy of their settings.
// Nothing less would do: the CLI obeys a system settings file only if root owns it, and no later file or flag takes
// a tool off the user's tools.exclude.
func makeGeminiHome(home string, r Request) error {
	state := geminiState(r.Shell)
	if !filepath.IsAbs(state) {
		return errors.New("gemini has no home folder: set HOME, or GEMINI_CLI_HOME, to an absolute path")
	}
	settings, err := readUserSettings(filepath.Join(state, "settings.json"))
	if err != nil {
		return err
	}
	// The last agent could write here, and synod must not follow a link that it left.
	if err := store.RemoveAll(home); err != nil {
		return err
	}
	if err := ensure(filepath.Join(state, "tmp"), filepath.Join(home, ".gemini")); err != nil {
		return err
	}
	for _, name := range geminiLinks(state, r.inherits()) {
		if err := os.Symlink(filepath.Join(filepath.Dir(state), name), filepath.Join(home, name)); err != nil {
			return err
		}
	}
	return store.WriteJSON(geminiHomeSettings(home), filterGeminiSettings(settings, r.inherits()))
}

func geminiHomeSettings(home string) string { return filepath.Join(home, ".gemini", "settings.json") }

// geminiLinks lists what a home shares with the user's own, as paths from either. They need not exist yet.
func geminiLinks(state string, inherit bool) []string {
	links := append(below(".gemini", geminiShared...), ".env")
	if !inherit {
		return links
	}
	entries, _ := os.ReadDir(state) // it has just been made or read
	for _, entry := range entries {
		if !slices.Contains(geminiShared, entry.Name()) && !slices.Contains(geminiUnshared, entry.Name()) {
			links = append(links, filepath.Join(".gemini", entry.Name()))
		}
	}
	return append(links, ".agents")
}
