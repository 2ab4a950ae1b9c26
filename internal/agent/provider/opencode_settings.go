package provider

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

const (
	// opencodeAgent is the agent that a call defines for itself. An agent's permissions outrank all the user's.
	opencodeAgent = "synod"
	// opencodeHosted is the CLI's own provider, whose free models need no login and may train on what they are sent.
	opencodeHosted = "opencode"
	opencodeInline = "OPENCODE_CONFIG_CONTENT"
)

var (
	// opencodeKept are the settings that every call keeps: the providers, the model and the shell.
	opencodeKept = []string{
		"provider", "enabled_providers", "disabled_providers", "experimental.policies", "enterprise",
		"compaction", "shell",
	}
	// opencodeRelativeFile finds a {file:path} whose path starts at the folder of its config file.
	opencodeRelativeFile = regexp.MustCompile(`\{file:([^/~{}][^}]*)\}`)
	opencodeUnsafeInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)
)

// readOpencodeSettings merges the user's config files in the order in which the CLI does.
func readOpencodeSettings(shell proc.Environment) (userSettings, error) {
	files := below(opencodeConfigDir(shell), "config.json", "opencode.json", "opencode.jsonc")
	files = append(files, shell.Get("OPENCODE_CONFIG"))
	for _, dir := range []string{filepath.Join(shell.Get("HOME"), ".opencode"), shell.Get("OPENCODE_CONFIG_DIR")} {
		files = append(files, below(dir, "opencode.json", "opencode.jsonc")...)
	}
	merged := userSettings{}
	for _, file := range files {
		settings, err := readOpencodeFile(file)
		if err != nil {
			return nil, err
		}
		merged = merged.overlaid(settings)
	}
	inline, err := parseUserSettings(opencodeInline, []byte(shell.Get(opencodeInline)))
	return merged.overlaid(inline), err
}

// readOpencodeFile gives settings that mean the same in any folder. A relative path names nothing of the user's.
func readOpencodeFile(path string) (userSettings, error) {
	if !filepath.IsAbs(path) {
		return userSettings{}, nil
	}
	settings, err := readUserSettings(path)
	dir := strings.ReplaceAll(insideJSONString(filepath.Dir(path)), "$", "$$")
	for key, value := range settings {
		settings[key] = opencodeRelativeFile.ReplaceAll(value, []byte("{file:"+dir+"/${1}}"))
	}
	return settings, err
}

// opencodeDefaultModel is the model that the user's settings name, if any.
func opencodeDefaultModel(user userSettings) string {
	agent := cmp.Or(settingAt[string](user, "default_agent"), "build")
	return cmp.Or(settingAt[string](user.section("agent").section(agent), "model"), settingAt[string](user, "model"))
}

// opencodeNamedModel is the model that the user chose for this call, if they did.
func opencodeNamedModel(r Request, user userSettings) string {
	for i, arg := range r.Provider.Args {
		if model, joined := strings.CutPrefix(arg, "--model="); joined {
			return model
		}
		if (arg == "-m" || arg == "--model") && i+1 < len(r.Provider.Args) {
			return r.Provider.Args[i+1]
		}
	}
	return cmp.Or(r.Seat.Model, opencodeDefaultModel(user))
}

type opencodeServer struct {
	Type      string   `json:"type"`
	Command   []string `json:"command"`
	Enabled   bool     `json:"enabled"`
	TimeoutMS int64    `json:"timeout"`
}

type opencodePluginOptions struct {
	ConfigHome string `json:"configHome"`
}

// opencodeCallSettings are what synod decides, whatever the user's settings say.
func opencodeCallSettings(r Request, commands run.Commands, user userSettings, plugin string) userSettings {
	off := rawJSON(false)
	pluginEntry := []json.RawMessage{
		rawJSON((&url.URL{Scheme: "file", Path: plugin}).String()),
		rawJSON(opencodePluginOptions{ConfigHome: r.Shell.Get("XDG_CONFIG_HOME")}),
	}
	settings := userSettings{}.
		with("$schema", rawJSON("https://opencode.ai/config.json")). // it would write this into the file
		with("lsp", off).                                            // these two would run the repository's own tools
		with("formatter", off).
		with("snapshot", off).
		with("share", rawJSON("disabled")).
		with("plugin", rawJSON([][]json.RawMessage{pluginEntry})).
		with("default_agent", rawJSON(opencodeAgent)).
		with("agent."+opencodeAgent+".mode", rawJSON("primary")).
		with("agent."+opencodeAgent+".permission", rawJSON(opencodePermissions(r, commands, user)))
	if commands == run.CommandsSandboxed {
		server := opencodeServer{
			Type: "local", Command: r.ToolServer, Enabled: true, TimeoutMS: toolServerTimeout.Milliseconds(),
		}
		settings = settings.with("mcp."+ToolServerName, rawJSON(server))
	}
	model := opencodeNamedModel(r, user)
	if model != "" { // titles and summaries go to the same model
		settings = settings.with("model", rawJSON(model)).with("small_model", rawJSON(model))
	}
	if !strings.HasPrefix(model, opencodeHosted+"/") {
		disabled := append(settingAt[[]string](user, "disabled_providers"), opencodeHosted)
		settings = settings.with("disabled_providers", rawJSON(disabled))
	}
	return settings
}

// opencodeRules map a pattern to allow or deny. Of two that match the later wins, and "*" is encoded first.
type opencodeRules map[string]string

// MarshalJSON gives a single rule for everything as its bare action, the only form that some permissions take.
func (r opencodeRules) MarshalJSON() ([]byte, error) {
	if action, general := r["*"]; general && len(r) == 1 {
		return json.Marshal(action)
	}
	return json.Marshal(map[string]string(r))
}

// opencodePermissions has the rules of each tool, with "*" first likewise. A tool that is always denied is not shown.
func opencodePermissions(r Request, commands run.Commands, user userSettings) map[string]opencodeRules {
	permissions := map[string]opencodeRules{"*": {"*": "deny"}}
	allow := func(tools ...string) {
		for _, tool := range tools {
			permissions[tool] = opencodeRules{"*": "allow"}
		}
	}
	access := r.Key.Kind.Access()
	if access == run.AccessNone {
		return permissions
	}
	allow("read", "grep", "glob", "doom_loop") // the last is no tool: denied, it ends a call that repeats itself thrice
	outside := opencodeRules{}
	for _, dir := range slices.Concat([]string{r.Checkout, r.Scratch}, r.libraryDirs()) {
		outside[dir+"/*"] = "allow"
	}
	permissions["external_directory"] = outside
	if access == run.AccessWrite && r.Grant != run.GrantRead {
		permissions["edit"] = opencodeEditRules(r)
	}
	if commands == run.CommandsSandboxed {
		allow(ToolServerName + "_" + RunTool)
	}
	if commands == run.CommandsAny {
		allow("bash")
		outside["*"] = "allow" // it would refuse a command that so much as names /tmp
	}
	if r.inherits() {
		allow("skill")
		for server := range user.section("mcp") {
			allow(opencodeUnsafeInName.ReplaceAllString(server, "_") + "_*")
		}
	}
	return permissions
}

// opencodeEditRules keep edits out of the libraries. They see a file's path from the folder that the CLI starts in.
func opencodeEditRules(r Request) opencodeRules {
	rules := opencodeRules{"*": "deny"}
	resolved, _ := filepath.EvalSymlinks(r.Elsewhere) // without it, there is no second way to spell the path
	for _, start := range []string{r.Elsewhere, resolved} {
		for _, dir := range []string{r.Checkout, r.Scratch} {
			if relative, err := filepath.Rel(start, dir); err == nil {
				rules[relative+"/*"] = "allow"
			}
		}
	}
	return rules
}
