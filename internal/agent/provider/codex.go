package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// codex drives the Codex CLI.
type codex struct{}

func (codex) Capabilities() Capabilities {
	return Capabilities{
		Program: Codex, Tested: "0.169.0",
		Sandboxed: true, ToolsOff: true, Effort: true, KnownTools: true, ReadOnlyShell: true,
	}
}

func (codex) Login() string { return "codex login" }

func (codex) Interactive(session string) ([]string, bool) { return option("resume", session), true }

// Inspect keeps the user's config, which may name the model and its host, but not its MCP
// servers: they act outside the sandbox, on the word of an agent that reads foreign code.
func (codex) Inspect(ctx context.Context, installed Installation) Setup {
	setup := installed.billing(ctx, []string{"CODEX_API_KEY"}, "login", "status")
	home := stateDir(installed.Shell, "CODEX_HOME", ".codex")
	var config struct {
		Provider string              `toml:"model_provider"`
		Servers  map[string]struct{} `toml:"mcp_servers"`
	}
	data, _ := os.ReadFile(filepath.Join(home, "config.toml"))
	_ = toml.Unmarshal(data, &config) // codex reports a broken config better than synod could
	for _, name := range slices.Sorted(maps.Keys(config.Servers)) {
		if !installed.Inherit && name != ToolServerName {
			setup.Args = append(setup.Args, "-c", "mcp_servers."+name+".enabled=false")
		}
	}
	if config.Provider != "" && config.Provider != "openai" {
		setup.Billing, setup.Unset, setup.Login = "its model provider "+config.Provider, nil, LoginUnknown
	}
	return setup
}

// ProbeSandbox runs a command that does nothing in codex's own sandbox.
func (codex) ProbeSandbox(ctx context.Context, installed Installation) error {
	said, err := installed.Ask(ctx, installed.Shell, "sandbox", "--", "/bin/sh", "-c", ":")
	if err == nil || errors.Is(err, ErrSilent) {
		return err
	}
	lines := strings.Split(strings.TrimSpace(said), "\n")
	return errors.New(cmp.Or(text.Line(lines[len(lines)-1]), err.Error()))
}

// codexProgressLog makes codex write a short line to stderr for each piece of an answer, with none of its text.
// Otherwise it prints nothing while an answer streams, and seems stalled.
const codexProgressLog = "codex_app_server::outgoing_message=trace"

// codexProgress matches those lines, which explain no failure.
var codexProgress = regexp.MustCompile(`(?m)^.*app-server event: .*\n?`)

func (c codex) Invoke(r Request) (Invocation, error) {
	schema := filepath.Join(r.Folder, "schema.json")
	commands := r.Commands(c.Capabilities())
	argv := slices.Concat(r.Provider.Command, []string{
		"exec", "--json", "--skip-git-repo-check", "--ignore-rules", "--output-schema", schema,
	}, codexSandbox(r, commands), option("-m", r.Seat.Model))
	for _, setting := range codexSettings(r, commands) {
		argv = append(argv, "-c", setting)
	}
	followUp := "resume"
	if r.Fork {
		followUp = "fork"
	}
	// A resumed thread forgets every flag that is not given again, and they must come first.
	argv = slices.Concat(argv, r.Provider.Args, option(followUp, r.Session), []string{"-"})
	state := stateDir(r.Shell, "CODEX_HOME", ".codex")
	return Invocation{
		Argv:       argv,
		Env:        []string{"RUST_LOG=" + cmp.Or(r.Shell.Get("RUST_LOG"), "error") + "," + codexProgressLog},
		State:      []string{state},
		Guarded:    below(state, "config.toml", "AGENTS.md", "hooks.json", "rules", "plugins", "packages"),
		OwnSandbox: commands == run.CommandsReadOnly || !r.Confined,
	}, errors.Join(ensure(state), store.Write(schema, r.StrictSchema))
}

// codexSandbox chooses codex's own sandbox. For an executor it is off inside synod's, where it could not always start.
// Nor could it replace synod's: it opens loopback only with the whole network, and cannot hide the daemon's token.
func codexSandbox(r Request, commands run.Commands) []string {
	proves := commands == run.CommandsSandboxed && r.Key.Kind.Access() == run.AccessWrite // it has no shell
	switch {
	case commands != run.CommandsAny && !proves:
		return []string{"-s", "read-only"}
	case r.Confined:
		return []string{"-s", "danger-full-access"}
	}
	options := []string{"-s", "workspace-write", "--add-dir", r.Scratch}
	for _, cache := range r.Caches {
		options = append(options, "--add-dir", cache)
	}
	return options
}

// codexSettings override the user's config. A feature is set with -c, since --disable fails for one that codex lacks.
func codexSettings(r Request, commands run.Commands) []string {
	settings := []string{
		fmt.Sprintf(`projects={%s={trust_level="untrusted"}}`, tomlValue(r.Checkout)),
		`approval_policy="never"`, "notify=[]", "analytics.enabled=false", "features.unbounded_connection_retries=false",
		// AGENTS.md comes in the prompt, from the base.
		"project_doc_max_bytes=0",
		// Commands get the user's PATH, which a login shell would reset, but no variable that looks like a secret.
		"allow_login_shell=false", `shell_environment_policy.inherit="all"`,
		"shell_environment_policy.ignore_default_excludes=false",
		fmt.Sprint("features.shell_tool=", commands == run.CommandsAny || commands == run.CommandsReadOnly),
	}
	if !r.Provider.Inherit {
		settings = append(settings,
			"skills.include_instructions=false", "features.hooks=false", "features.plugins=false", "features.apps=false")
	}
	if r.Key.Kind.Access() == run.AccessNone {
		settings = append(settings,
			"web_search=disabled", "agents.enabled=false", "features.view_image=false", "features.multi_agent=false")
	}
	if commands == run.CommandsSandboxed {
		settings = append(settings, codexToolServer(r.ToolServer)...)
	}
	if r.Seat.Effort != "" {
		settings = append(settings, "model_reasoning_effort="+r.Seat.Effort)
	}
	return settings
}

// codexToolServer starts synod's tool server. codex can read only through that, so it must not go on without.
func codexToolServer(argv []string) []string {
	const server = "mcp_servers." + ToolServerName + "."
	seconds := int(MaxCommandTime.Seconds())
	return []string{
		server + "command=" + tomlValue(argv[0]), server + "args=" + tomlValue(argv[1:]),
		server + "enabled=true", server + "required=true", server + `default_tools_approval_mode="approve"`,
		fmt.Sprint(server, "startup_timeout_sec=", int(askTimeout.Seconds())),
		fmt.Sprint(server, "tool_timeout_sec=", 2*seconds), // a command may have to wait for another
		server + `omit_tools_from=["deferred"]`,            // or the model would have to search for the tool
	}
}

// tomlValue writes strings as JSON, which TOML reads the same.
func tomlValue[T string | []string](value T) string {
	encoded, _ := json.Marshal(value) // strings always encode
	return string(encoded)
}
