package provider

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// gemini drives Gemini CLI.
type gemini struct{}

const (
	geminiNoLogin = 41
	geminiNoTools = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n"
	// Its clean-up of sessions can delete one that was resumed. Retries are the workflow's job.
	geminiSettings = `{"general": {"sessionRetention": {"enabled": false}, "enableAutoUpdate": false, "maxAttempts": 2},
		"hooksConfig": {"enabled": %[1]t}, "skills": {"enabled": %[1]t}}`
)

func (gemini) Capabilities() Capabilities {
	return Capabilities{Program: Gemini, Tested: "0.61.0", ToolsOff: true, KnownTools: true}
}

func (gemini) Login() string { return "gemini" }

func (gemini) Interactive(string) ([]string, bool) { return nil, false }

func geminiState(shell proc.Environment) string {
	return filepath.Join(stateDir(shell, "GEMINI_CLI_HOME", ""), ".gemini")
}

// Inspect goes by the CLI's settings, which choose who pays whatever keys there are.
func (gemini) Inspect(_ context.Context, installed Installation) Setup {
	settings, _ := store.ReadOptional[struct {
		Security struct {
			Auth struct {
				Type string `json:"selectedType"`
			} `json:"auth"`
		} `json:"security"`
	}](filepath.Join(geminiState(installed.Shell), "settings.json")) // it may have comments, and then says nothing here
	switch key, chosen := installed.firstSet("GEMINI_API_KEY"), settings.Security.Auth.Type; {
	case key != "" && (chosen == "" || chosen == "gemini-api-key"):
		return byKey(key)
	case chosen != "":
		return Setup{Billing: ownLogin + " (" + chosen + ")", Login: LoginPresent}
	default:
		return Setup{Billing: ownLogin, Login: LoginMissing}
	}
}

func (gemini) Invoke(r Request) (Invocation, error) {
	settings, policy, state := filepath.Join(r.Folder, "settings.json"), filepath.Join(r.Folder, "policy.toml"), geminiState(r.Shell)
	rights := []string{"--approval-mode", "default", "--include-directories", r.Checkout, "--include-directories", r.Scratch}
	switch access := r.Key.Kind.Access(); {
	case access == run.AccessNone:
		rights = []string{"--policy", policy}
	case access == run.AccessWrite && r.Grant == run.GrantFull:
		rights[1] = "yolo"
	case access == run.AccessWrite && r.Grant == run.GrantEdit:
		rights[1] = "auto_edit"
	}
	if !r.Provider.Inherit {
		rights = append(rights, "--extensions", "none", "--allowed-mcp-server-names", "none")
	}
	return Invocation{
		Argv: slices.Concat(r.Provider.Command, []string{"-o", "stream-json", "--skip-trust"}, rights, option("-m", r.Seat.Model), option("--resume", r.Session), r.Provider.Args),
		// Its launcher would ignore TERM.
		Env: []string{"GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_CLI_TRUST_WORKSPACE=", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH=" + settings},
		// It would take @name for a file to inline.
		Dir: r.Elsewhere, Prompt: strings.ReplaceAll(r.fromElsewhere(), "@", `\@`) + "Read each `\\@` above as the at sign alone.\n",
		State: []string{state}, Guarded: below(state, "settings.json", "GEMINI.md", "extensions", "skills", "policies", "trustedFolders.json"),
	}, errors.Join(ensure(state), store.Write(policy, []byte(geminiNoTools)), store.Write(settings, fmt.Appendf(nil, geminiSettings, r.Provider.Inherit)))
}

type geminiEvent struct {
	Type      string    `json:"type"`
	SessionID string    `json:"session_id"`
	Model     string    `json:"model"`
	Role      string    `json:"role"`
	Content   string    `json:"content"`
	Tool      string    `json:"tool_name"`
	Input     toolInput `json:"parameters"`
	Status    string    `json:"status"`
	Error     struct {
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		Total  int64 `json:"total_tokens"`
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached"`
		Output int64 `json:"output_tokens"`
	} `json:"stats"`
}

func (gemini) Read(stream io.Reader, exit proc.Exit) (t Transcript, err error) {
	var said tail
	err = eachEvent(stream, func(e geminiEvent) {
		switch {
		case e.Type == "init":
			t.Thread, t.Model = e.SessionID, e.Model
		case e.Type == "message" && e.Role == "assistant":
			t.Session = t.Thread
			said.add(e.Content)
		case e.Type == "tool_use":
			t.Session, said = t.Thread, nil
		case e.Type == "result":
			// Thinking is billed as output, and counted only in the total.
			usage := run.Usage{InputTokens: e.Stats.Input, CachedInputTokens: e.Stats.Cached, OutputTokens: max(e.Stats.Output, e.Stats.Total-e.Stats.Input)}
			if t.Final, t.Usage = true, usage.Known(); e.Status != "success" {
				t.Code, t.Message = geminiFailure(e.Error.Message, exit), e.Error.Message
			}
		}
	})
	if t.Text = string(said); exit.Code == geminiNoLogin && !t.Final {
		t.Code = run.CodeLogin
	}
	return t, err
}

var (
	geminiStatus = regexp.MustCompile(`"code\\?":\s*(\d{3})`)
	// Of a 404 the CLI passes on only the API's words.
	geminiNotFound = regexp.MustCompile(`is not found for API version|Requested entity was not found`)
)

// geminiFailure goes by the API's status, which is in the closing event or, modulo 256, the exit code.
func geminiFailure(message string, exit proc.Exit) run.ErrorCode {
	status := 0
	if match := geminiStatus.FindStringSubmatch(message); match != nil {
		status, _ = strconv.Atoi(match[1])
	} else if exit.Code > 400-256 {
		status = exit.Code + 256
	}
	switch {
	case strings.Contains(message, "exhausted your daily quota"):
		return run.CodeUsageLimit
	case status == http.StatusNotFound, geminiNotFound.MatchString(message):
		return run.CodeUnknownModel
	case strings.Contains(message, "API key not valid"):
		return run.CodeLogin
	default:
		return httpFailure(status)
	}
}

func (gemini) Describe(line []byte) Doing {
	switch e, _ := decodeEvent[geminiEvent](line); {
	case e.Type == "tool_use":
		return e.Input.of(e.Tool)
	case e.Role == "assistant":
		return Doing{Text: e.Content}
	default:
		return Doing{Text: e.Error.Message}
	}
}
