package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// antigravity drives Google's agy. It is built from that CLI's documentation only, and has never been run.
// The CLI has no read-only mode, so only the write check holds a reader to that.
type antigravity struct{}

func (antigravity) Capabilities() Capabilities { return Capabilities{Program: "agy", Effort: true} }

func (antigravity) Login() string { return "agy" }

func (antigravity) Interactive(string) ([]string, bool) { return nil, false }

func (antigravity) Inspect(context.Context, Installation) Setup { return Setup{Billing: ownLogin} }

func (antigravity) Invoke(r Request) (Invocation, error) {
	schema := filepath.Join(r.Folder, "schema.json")
	state := filepath.Join(r.Shell.Get("HOME"), ".gemini", "antigravity-cli")
	// The supervisor keeps the time, and the CLI's own limit is short.
	argv := []string{
		"--input-format", "stream-json", "--output-format", "stream-json", "--json-schema", schema, "--print-timeout", "240h",
		"--add-dir", r.Checkout, "--add-dir", r.Scratch,
	}
	if r.Key.Kind.Access() == run.AccessWrite && r.Grant == run.GrantFull {
		argv = append(argv, "--dangerously-skip-permissions")
	}
	prompt, err := json.Marshal(r.fromElsewhere()) // nothing says what it loads from the folder that it starts in
	if err != nil {
		return Invocation{}, err
	}
	if err := ensure(state); err != nil {
		return Invocation{}, err
	}
	seat := slices.Concat(option("--model", r.Seat.Model), option("--effort", r.Seat.Effort))
	return Invocation{
		Argv:   slices.Concat(r.Provider.Command, argv, seat, option("--conversation", r.Session), r.Provider.Args),
		Dir:    r.Elsewhere,
		Prompt: fmt.Sprintf(`{"event":"user","message":{"content":%s}}`+"\n", prompt),
		State:  []string{state},
	}, store.Write(schema, r.StrictSchema)
}

type antigravityEvent struct {
	Event        string `json:"event"`
	Conversation string `json:"conversation_id"`
	Step         struct {
		Text string `json:"text_delta"`
		Tool string `json:"tool_name"`
	} `json:"step_update"`
	Result struct {
		Status     string          `json:"status"`
		Response   string          `json:"response"`
		Error      string          `json:"error"`
		Structured json.RawMessage `json:"structured_output"`
		Usage      struct {
			Input    int64 `json:"input_tokens"`
			Cached   int64 `json:"cache_read_tokens"`
			Output   int64 `json:"output_tokens"`
			Thinking int64 `json:"thinking_tokens"`
		} `json:"usage"`
	} `json:"result"`
}

var antigravityReset = regexp.MustCompile(`Resets in ((?:\d+[hms])+)`)

func (antigravity) Read(stream io.Reader, _ proc.Exit) (t Transcript, err error) {
	err = eachEvent(stream, func(e antigravityEvent) {
		t.Thread = cmp.Or(t.Thread, e.Conversation)
		if e.Event == "step_update" {
			t.Session = t.Thread
		}
		if e.Event != "result" {
			return
		}
		result, usage := e.Result, e.Result.Usage
		t.Final = true
		t.Text = result.Response
		t.Message = cmp.Or(result.Error, result.Status)
		t.Total = run.Usage{
			InputTokens: usage.Input, CachedInputTokens: usage.Cached, OutputTokens: usage.Output + usage.Thinking,
		}.Known()
		t.Usage = t.Total
		if strings.HasPrefix(string(result.Structured), "{") {
			t.Text = string(result.Structured)
		}
		switch {
		case result.Status == "SUCCESS":
			t.Message = ""
		case strings.Contains(result.Error, "quota reached"):
			t.Code = run.CodeUsageLimit
		default:
			t.Code = run.CodeFailed
		}
		if reset := antigravityReset.FindStringSubmatch(result.Error); reset != nil {
			wait, _ := time.ParseDuration(reset[1]) // the pattern admits nothing else
			t.RetryAt = time.Now().Add(wait).UTC()
		}
	})
	return t, err
}

func (antigravity) Describe(line []byte) Doing {
	e, _ := decodeEvent[antigravityEvent](line)
	return Doing{Tool: e.Step.Tool, Text: cmp.Or(e.Step.Text, e.Result.Error)}
}
