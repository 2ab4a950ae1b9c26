package provider

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// gemini drives Gemini CLI.
type gemini struct{}

// The CLI takes @name in a prompt for a file to inline, and leaves the backslash of an escaped one for the model
// to quote. What follows a custom command reaches the model as it is, so every prompt goes in by this one.
const (
	geminiCommand     = "task-from-synod"
	geminiCommandFile = `prompt = "Your task follows, after the name of the command that delivers it."` + "\n"
)

//go:embed gemini_preload.cjs
var geminiPreload []byte

func (gemini) Capabilities() Capabilities {
	return Capabilities{Program: Gemini, Tested: "0.61.0", ToolsOff: true, KnownTools: true}
}

func (gemini) Login() string { return "gemini" }

func (gemini) Interactive(string) ([]string, bool) { return nil, false }

func geminiState(shell proc.Environment) string {
	return filepath.Join(stateDir(shell, "GEMINI_CLI_HOME", ""), ".gemini")
}

func (g gemini) Invoke(r Request) (Invocation, error) {
	commands := r.Commands(g.Capabilities())
	home := r.Elsewhere + ".home"
	if err := makeGeminiHome(home, r); err != nil {
		return Invocation{}, err
	}
	policy, preload := filepath.Join(r.Folder, "policy.toml"), filepath.Join(r.Folder, "preload.cjs")
	if err := writeGeminiPolicy(policy, r, commands); err != nil {
		return Invocation{}, err
	}
	if err := store.Write(preload, geminiPreload); err != nil {
		return Invocation{}, err
	}
	startingFiles := map[string][]byte{
		".gemini/settings.json":                       rawJSON(geminiCallSettings(r, commands)),
		".gemini/commands/" + geminiCommand + ".toml": []byte(geminiCommandFile),
	}
	if err := fillFolder(r.Elsewhere, startingFiles); err != nil {
		return Invocation{}, err
	}
	state := geminiState(r.Shell)
	return Invocation{
		Argv: slices.Concat(
			r.Provider.Command, []string{"-o", "stream-json", "--policy", policy}, geminiRights(r, commands),
			option("-m", r.Seat.Model), option("--resume", r.Session), r.Provider.Args,
		),
		Env: []string{
			"GEMINI_CLI_HOME=" + home,
			"GEMINI_CLI_NO_RELAUNCH=true",     // its launcher would ignore TERM
			"GEMINI_CLI_TRUST_WORKSPACE=true", // the folder that it starts in holds only synod's files
			"GEMINI_SANDBOX=false",            // a container would have none of them
			"NODE_OPTIONS=" + strings.TrimSpace(r.Shell.Get("NODE_OPTIONS")+" --require "+nodeQuoted(preload)),
		},
		Dir:       r.Elsewhere,
		Prompt:    "/" + geminiCommand + " \n" + geminiPrompt(r),
		State:     []string{state},
		Guarded:   below(state, geminiGuarded...),
		Own:       []string{home},
		Ephemeral: []string{geminiHomeSettings(home)},
	}, nil
}

func nodeQuoted(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}

func geminiPrompt(r Request) string {
	if len(r.Libraries) == 0 || r.Key.Kind.Access() == run.AccessNone {
		return r.fromElsewhere()
	}
	return r.fromElsewhere() + "Give `dir_path` whenever you search: without it, every library is searched too.\n"
}

// geminiRights are the flags that go with the policy: the folders that its tools reach, and whose servers start.
func geminiRights(r Request, commands run.Commands) []string {
	mode := "default"
	if commands == run.CommandsAny {
		mode = "yolo" // in any other, it refuses a command that it cannot parse or that redirects
	}
	flags := []string{"--approval-mode", mode}
	if r.Key.Kind.Access() != run.AccessNone {
		for _, dir := range slices.Concat([]string{r.Checkout, r.Scratch}, r.libraryDirs()) {
			flags = append(flags, "--include-directories", dir)
		}
	}
	if r.inherits() {
		return flags
	}
	return append(flags, "--extensions", "none", "--allowed-mcp-server-names", ToolServerName)
}
