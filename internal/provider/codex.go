package provider

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// codex drives the Codex CLI.
type codex struct{}

func (codex) Capabilities() Capabilities {
	return Capabilities{Program: Codex, Tested: "0.169.0", Sandboxed: true, ToolsOff: true, Effort: true, KnownTools: true, ReadOnlyShell: true}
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
		if !installed.Inherit {
			setup.Args = append(setup.Args, "-c", "mcp_servers."+name+".enabled=false")
		}
	}
	if config.Provider != "" && config.Provider != "openai" {
		setup.Billing, setup.Unset, setup.Login = "its model provider "+config.Provider, nil, LoginUnknown
	}
	return setup
}

func (codex) Invoke(r Request) (Invocation, error) {
	schema := filepath.Join(r.Folder, "schema.json")
	settings := []string{
		fmt.Sprintf(`projects={%q={trust_level="untrusted"}}`, r.Checkout),
		`approval_policy="never"`, "notify=[]", "analytics.enabled=false",
		// AGENTS.md comes in the prompt, from the base.
		"project_doc_max_bytes=0",
		"shell_environment_policy.ignore_default_excludes=false",
	}
	disabled := []string{"unbounded_connection_retries"}
	if !r.Provider.Inherit {
		settings, disabled = append(settings, "skills.include_instructions=false"), append(disabled, "hooks", "plugins", "apps")
	}
	if r.Key.Kind.Access() == run.AccessNone {
		settings = append(settings, "web_search=disabled", "agents.enabled=false")
		disabled = append(disabled, "shell_tool", "view_image", "multi_agent")
	}
	if r.Seat.Effort != "" {
		settings = append(settings, "model_reasoning_effort="+r.Seat.Effort)
	}
	sandbox := []string{"-s", "read-only"}
	if r.Key.Kind.Access() == run.AccessWrite && r.Grant == run.GrantFull {
		sandbox = []string{"-s", "workspace-write", "--add-dir", r.Scratch}
	}
	argv := slices.Concat(r.Provider.Command, []string{
		"exec", "--json", "--skip-git-repo-check", "--ignore-rules", "--output-schema", schema,
	}, sandbox, option("-m", r.Seat.Model))
	for _, setting := range settings {
		argv = append(argv, "-c", setting)
	}
	for _, feature := range disabled {
		argv = append(argv, "--disable", feature)
	}
	sequel := "resume"
	if r.Fork {
		sequel = "fork"
	}
	// A resumed thread forgets every flag that is not given again, and they must come first.
	argv = slices.Concat(argv, r.Provider.Args, option(sequel, r.Session), []string{"-"})
	return Invocation{Argv: argv, OwnSandbox: true}, store.Write(schema, r.StrictSchema)
}

type codexEvent struct {
	Type     string `json:"type"`
	ThreadID string `json:"thread_id"`
	Message  string `json:"message"`
	Item     struct {
		Type    string `json:"type"`
		Text    string `json:"text"`
		Command string `json:"command"`
	} `json:"item"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
	Usage codexUsage `json:"usage"`
}

type codexUsage struct {
	Input  int64 `json:"input_tokens"`
	Cached int64 `json:"cached_input_tokens"`
	Output int64 `json:"output_tokens"`
}

func (u codexUsage) usage() *run.Usage {
	return run.Usage{InputTokens: u.Input, CachedInputTokens: u.Cached, OutputTokens: u.Output}.Known()
}

func (codex) Read(stream io.Reader, _ proc.Exit) (Transcript, error) {
	var t Transcript
	var said tail
	err := eachEvent(stream, func(e codexEvent) {
		switch {
		case e.Type == "thread.started":
			t.Thread = e.ThreadID
		case e.Type == "item.completed" && e.Item.Type == "agent_message":
			t.Session = t.Thread
			said.add(e.Item.Text + "\n")
		case e.Type == "item.completed" && (e.Item.Type == "command_execution" || e.Item.Type == "file_change"):
			t.Session, said = t.Thread, nil
		case e.Type == "turn.completed":
			t.Final = true
			t.Usage = e.Usage.usage()
			t.Total = t.Usage
		case e.Type == "turn.failed": // plain error events occur in successful runs too
			t.Final, t.Message = true, e.Error.Message
			t.Code, t.RetryAt = codexFailure(t.Message), codexReset(t.Message, time.Now())
		}
	})
	t.Text = string(said)
	return t, err
}

var (
	codexStatus    = regexp.MustCompile(`^(?:unexpected status|exceeded retry limit, last status:) (\d{3})`)
	unknownModel   = regexp.MustCompile(`(?i)model_not_found|unknown model|model\b.{0,80}(does not exist|not found|not supported)`)
	codexResetTime = regexp.MustCompile(`again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`)
)

// codexFailure goes by the message of the turn.failed event, since that has no code.
func codexFailure(message string) run.ErrorCode {
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	switch status := codexStatus.FindStringSubmatch(message); {
	case unknownModel.MatchString(message):
		return run.CodeUnknownModel
	case status != nil:
		code, _ := strconv.Atoi(status[1])
		return httpFailure(code)
	case has("hit your usage limit"):
		return run.CodeUsageLimit
	case has("sign in again"):
		return run.CodeLogin
	case has("Quota exceeded", "context window", "invalid_request_error"):
		return run.CodeRejected
	case has("high demand", "stream disconnected"):
		return run.CodeServer
	default:
		return run.CodeFailed
	}
}

// codexReset reads a local time that is cut to the minute, and has no date if that is today's.
func codexReset(message string, now time.Time) time.Time {
	const day, clock = "Jan 2, 2006", "3:04 PM"
	match := codexResetTime.FindStringSubmatch(message)
	if match == nil {
		return time.Time{}
	}
	at, err := time.ParseInLocation(day+" "+clock, cmp.Or(match[1]+match[2], now.Format(day))+" "+match[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute).UTC()
}

func (codex) Describe(line []byte) Doing {
	switch e, _ := decodeEvent[codexEvent](line); e.Type {
	case "item.started":
		return Doing{Tool: e.Item.Command}
	case "item.completed":
		return Doing{Text: e.Item.Text}
	default:
		return Doing{Text: cmp.Or(e.Message, e.Error.Message)}
	}
}
