package provider

import (
	_ "embed"
	"errors"
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

// opencode drives OpenCode, whose models are written provider/model.
type opencode struct{}

//go:embed opencode_plugin.js
var opencodePlugin []byte

// opencodeBoundary makes the folder that the CLI starts in a bare repository. The CLI runs the plugins of every
// .opencode folder from there up to the nearest repository, whatever its flags say, and would reach the user's home.
var opencodeBoundary = map[string][]byte{
	".git/HEAD":          []byte("ref: refs/heads/main\n"),
	".git/config":        []byte("[core]\n\tbare = true\n"),
	".git/objects/.keep": nil,
	".git/refs/.keep":    nil,
}

// opencodeGuarded are the entries of its config folder from which the CLI would later take programs or instructions.
var opencodeGuarded = []string{
	"config.json", "opencode.json", "opencode.jsonc", "plugin", "plugins", "tool", "tools", "AGENTS.md",
}

func (opencode) Capabilities() Capabilities {
	return Capabilities{Program: OpenCode, Tested: "1.18.33", ToolsOff: true, Effort: true, KnownTools: true}
}

func (opencode) Login() string { return "opencode auth login" }

func (opencode) Interactive(string) ([]string, bool) { return nil, false }

func opencodeConfigDir(shell proc.Environment) string {
	return filepath.Join(stateDir(shell, "XDG_CONFIG_HOME", ".config"), OpenCode)
}

func opencodeDataDir(shell proc.Environment) string {
	return filepath.Join(stateDir(shell, "XDG_DATA_HOME", ".local/share"), OpenCode)
}

func (o opencode) Invoke(r Request) (Invocation, error) {
	user, err := readOpencodeSettings(r.Shell)
	if err != nil {
		return Invocation{}, err
	}
	if err := fillFolder(r.Elsewhere, opencodeBoundary); err != nil {
		return Invocation{}, err
	}
	config, plugin := opencodeConfigDir(r.Shell), filepath.Join(r.Folder, "plugin.js")
	settings := opencodeCallSettings(r, r.Commands(o.Capabilities()), user, plugin)
	// With no title it would spend a request on one. Only its log gives the cause of some failures.
	argv := []string{"run", "--format", "json", "--title", "synod " + r.Run, "--print-logs", "--log-level", "ERROR"}
	permissions := settings.get("agent." + opencodeAgent + ".permission")
	state := filepath.Join(stateDir(r.Shell, "XDG_STATE_HOME", ".local/state"), OpenCode)
	invocation := Invocation{
		Argv: slices.Concat(
			r.Provider.Command, argv,
			option("-m", r.Seat.Model), option("--variant", r.Seat.Effort), option("-s", r.Session), r.Provider.Args,
		),
		Env: []string{
			"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_SHARE=1",
			"OPENCODE_AUTO_SHARE=0", "OPENCODE_PURE=0", // --pure would keep synod's plugin out, and lets the user's in
			"OPENCODE_PERMISSION=" + string(permissions), // for an --agent in args
		},
		Dir:     r.Elsewhere,
		Prompt:  r.fromElsewhere(),
		State:   []string{opencodeDataDir(r.Shell), state},
		Guarded: below(config, opencodeGuarded...),
	}
	if r.inherits() {
		invocation.State = append(invocation.State, config)
		err = invocation.addToOpencodeSettings(r, settings)
	} else {
		err = invocation.replaceOpencodeSettings(r, user.only(opencodeKept...).overlaid(settings))
	}
	if err != nil {
		return Invocation{}, err
	}
	return invocation, errors.Join(ensure(invocation.State...), store.Write(plugin, opencodePlugin))
}

// addToOpencodeSettings lays the call's settings over the user's, by the variable that the CLI reads last.
// What the user had in that variable may be secret, so it moves to a file that does not outlast the call.
func (i *Invocation) addToOpencodeSettings(r Request, settings userSettings) error {
	inline, err := parseUserSettings(opencodeInline, []byte(r.Shell.Get(opencodeInline)))
	if err != nil {
		return err
	}
	i.Env = append(i.Env, opencodeInline+"="+string(rawJSON(settings)))
	if len(inline) == 0 {
		return nil
	}
	named, err := readOpencodeFile(r.Shell.Get("OPENCODE_CONFIG"))
	if err != nil {
		return err
	}
	file := filepath.Join(r.Folder, "opencode.json")
	i.Env = append(i.Env, "OPENCODE_CONFIG="+file)
	i.Ephemeral = append(i.Ephemeral, file)
	return store.WriteJSON(file, named.overlaid(inline))
}

// replaceOpencodeSettings gives the CLI a config folder of the call's own, since nothing else keeps it from running
// the plugins, tools and MCP servers of the user's.
func (i *Invocation) replaceOpencodeSettings(r Request, settings userSettings) error {
	home := filepath.Join(r.Folder, "config")
	dir := filepath.Join(home, OpenCode)
	i.Ephemeral = append(i.Ephemeral, filepath.Join(dir, "opencode.json"))
	i.Env = append(i.Env,
		"XDG_CONFIG_HOME="+home, "OPENCODE_CONFIG_DIR="+dir, "OPENCODE_CONFIG=", opencodeInline+"=",
		"OPENCODE_TEST_HOME="+home, // the only way to move ~/.opencode and ~/.claude, short of moving HOME
	)
	return fillFolder(dir, map[string][]byte{
		"opencode.json": rawJSON(settings),
		// Without these it would try to write here, and to download a package that the plugin does not need.
		".gitignore":         nil,
		"node_modules/.keep": nil,
		"package-lock.json":  []byte(`{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`),
	})
}
