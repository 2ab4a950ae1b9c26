package provider

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

// opencode drives OpenCode, whose models are written provider/model.
type opencode struct{}

func (opencode) Capabilities() Capabilities {
	return Capabilities{Program: OpenCode, Tested: "1.18.33", ToolsOff: true, Effort: true, KnownTools: true}
}

func (opencode) Login() string { return "opencode auth login" }

func (opencode) Interactive(string) ([]string, bool) { return nil, false }

// Inspect can tell nothing: who pays depends on the model, and a local one needs no login.
func (opencode) Inspect(context.Context, Installation) Setup {
	return Setup{Billing: "its login or key for the model's provider"}
}

func (opencode) Invoke(r Request) (Invocation, error) {
	// Of two rules the later wins.
	permission, access := `"*":"deny"`, r.Key.Kind.Access()
	if access != run.AccessNone {
		permission += fmt.Sprintf(`,"read":"allow","grep":"allow","glob":"allow","external_directory":{%q:"allow",%q:"allow"}`, r.Checkout+"/*", r.Scratch+"/*")
	}
	if access == run.AccessWrite && r.Grant != run.GrantRead {
		permission += `,"edit":"allow"`
	}
	if access == run.AccessWrite && r.Grant == run.GrantFull {
		permission += `,"bash":"allow"`
	}
	// With no title it would spend a request on one. Only its log gives the cause of some failures.
	argv := []string{"run", "--format", "json", "--title", "synod " + r.Run, "--print-logs", "--log-level", "ERROR"}
	if !r.Provider.Inherit {
		argv = append(argv, "--pure")
	} else if access != run.AccessNone {
		permission += `,"skill":"allow"`
	}
	config := filepath.Join(stateDir(r.Shell, "XDG_CONFIG_HOME", ".config"), OpenCode)
	state := []string{config, filepath.Join(stateDir(r.Shell, "XDG_DATA_HOME", ".local/share"), OpenCode), filepath.Join(stateDir(r.Shell, "XDG_STATE_HOME", ".local/state"), OpenCode)}
	return Invocation{
		Argv: slices.Concat(r.Provider.Command, argv, option("-m", r.Seat.Model), option("--variant", r.Seat.Effort), option("-s", r.Session), r.Provider.Args),
		// Language servers and formatters would run the repository's own tools.
		Env: []string{
			"OPENCODE_PERMISSION={" + permission + "}", "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
			`OPENCODE_CONFIG_CONTENT={"lsp":false,"formatter":false,"snapshot":false,"share":"disabled"}`,
		},
		Dir: r.Elsewhere, Prompt: r.fromElsewhere(), State: state, Guarded: below(config, "opencode.json", "opencode.jsonc", "plugin", "plugins", "AGENTS.md"),
	}, ensure(state...)
}

type opencodeEvent struct {
	Type      string `json:"type"`
	SessionID string `json:"sessionID"`
	Part      struct {
		Text  string `json:"text"`
		Tool  string `json:"tool"`
		State struct {
			Input toolInput `json:"input"`
		} `json:"state"`
		Reason string  `json:"reason"`
		Cost   float64 `json:"cost"`
		Tokens struct {
			Input     int64 `json:"input"`
			Output    int64 `json:"output"`
			Reasoning int64 `json:"reasoning"`
			Cache     struct {
				Read  int64 `json:"read"`
				Write int64 `json:"write"`
			} `json:"cache"`
		} `json:"tokens"`
	} `json:"part"`
	Error struct {
		Name string `json:"name"`
		Data struct {
			Message string `json:"message"`
			Status  int    `json:"statusCode"`
		} `json:"data"`
	} `json:"error"`
}

var opencodeUnknownModel = regexp.MustCompile(`Model not found: [^\s"\\)]+`)

// Read takes a last step that stopped by itself for the closing event, which the CLI lacks.
func (opencode) Read(stream io.Reader, _ proc.Exit) (t Transcript, err error) {
	var said tail
	var total run.Usage
	var cost float64
	err = eachEvent(stream, func(e opencodeEvent) {
		switch tokens := e.Part.Tokens; e.Type {
		case "step_start":
			t.Final = false
		case "text":
			t.Session = e.SessionID
			said.add(e.Part.Text + "\n")
		case "tool_use":
			t.Session, said = e.SessionID, nil
		case "step_finish":
			claudeUsage{Input: tokens.Input, CacheRead: tokens.Cache.Read, CacheWrite: tokens.Cache.Write, Output: tokens.Output + tokens.Reasoning}.addTo(&total)
			t.Final, cost = e.Part.Reason == "stop", cost+e.Part.Cost
		case "error":
			t.Final, t.Code, t.Message = true, httpFailure(e.Error.Data.Status), cmp.Or(e.Error.Data.Message, e.Error.Name)
			switch {
			case e.Error.Name == "UnknownError":
				t.unknownModel = opencodeUnknownModel
			case e.Error.Name == "ProviderAuthError":
				t.Code = run.CodeLogin
			case e.Error.Data.Status == http.StatusNotFound, unknownModel.MatchString(t.Message):
				t.Code = run.CodeUnknownModel
			}
		}
	})
	if cost > 0 { // it gives zero for a model whose price it does not know
		total.CostUSD = &cost
	}
	t.Text, t.Usage = string(said), total.Known()
	return t, err
}

func (opencode) Describe(line []byte) Doing {
	e, _ := decodeEvent[opencodeEvent](line)
	doing := e.Part.State.Input.of(e.Part.Tool)
	doing.Text = cmp.Or(e.Part.Text, e.Error.Data.Message)
	return doing
}
