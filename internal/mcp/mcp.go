// Package mcp lets an agent start, follow and answer runs. No tool approves, waives, amends or raises a budget: that is for the person.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// maxWait keeps a call within the patience of the clients.
const maxWait = 50 * time.Second

// Server does what the commands do, and is held to the same checks.
type Server struct {
	Version, Caller string
	// Installed means that an entry which passes the user's variables on has started the server.
	Installed bool
	// Command runs one of synod's commands with input on its stdin, and returns its stdout.
	Command func(ctx context.Context, input string, args ...string) ([]byte, error)
	Open    func(ctx context.Context, run string) (*client.Run, error)
}

type startInput struct {
	Type      string   `json:"type" jsonschema:"review, error-analysis, requirements-discovery, improvement-discovery, implementation-planning, implementation, final-verification, ship or supervise"`
	Brief     string   `json:"brief,omitempty" jsonschema:"what the user wants; for supervise, the objective"`
	Base      string   `json:"base,omitempty" jsonschema:"review the change since this git ref; by default the default branch"`
	Paths     []string `json:"paths,omitempty" jsonschema:"globs that narrow the scope"`
	Workers   []string `json:"workers,omitempty" jsonschema:"seats, each provider[:model][@effort]; by default the user's roster"`
	Checks    []string `json:"checks,omitempty" jsonschema:"shell commands that prove built work"`
	Criteria  []string `json:"criteria,omitempty" jsonschema:"for supervise and final-verification, what must be true"`
	Task      string   `json:"task,omitempty" jsonschema:"a key that ties runs into one task"`
	BudgetUSD float64  `json:"budgetUSD,omitempty" jsonschema:"start no call once this much is spent; only if the user has named it"`
	Host      string   `json:"host,omitempty" jsonschema:"your own provider, to take part yourself through request and submit"`
	DryRun    bool     `json:"dryRun,omitempty" jsonschema:"only show seats, calls and context size"`
}

// Named is the input of a tool that is about one run.
type Named struct {
	Run string `json:"run" jsonschema:"a run's id, or last"`
}

type statusInput struct {
	Named
	WaitSeconds int `json:"waitSeconds,omitempty" jsonschema:"wait at most this long, up to 50, for the run to end or need something"`
}

type answerInput struct {
	Named
	Question string `json:"question" jsonschema:"the question's id, such as q1"`
	Text     string `json:"text"`
}

type messageInput struct {
	Named
	Text string `json:"text"`
}

type submitInput struct {
	Named
	Request string `json:"request" jsonschema:"the request's id"`
	Answer  string `json:"answer" jsonschema:"one JSON object that fits the request's schema, as text"`
}

// Serve returns when the client hangs up. The runs go on.
func (s *Server) Serve(ctx context.Context) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "synod", Version: s.Version}, &sdk.ServerOptions{
		Instructions: "Runs go on in the background and cost money. Approvals are the user's: show them the command under next.",
	})
	server.AddReceivingMiddleware(s.warnOfOutdatedEntry)
	const reads, acts = true, false
	add(server, "start", acts, "Start a run in this repository, and return at once.", s.start)
	add(server, "status", reads, "Say how a run stands and what it needs next.", s.status)
	add(server, "list", reads, "List the runs, first those that wait.", func(ctx context.Context, _ struct{}) ([]byte, error) { return s.Command(ctx, "", "list") })
	add(server, "report", reads, "Give a run's report, or the plan that waits for approval, in Markdown.", func(ctx context.Context, in Named) ([]byte, error) {
		return s.Command(ctx, "", "report", "--", in.Run)
	})
	add(server, "answer", acts, "Pass on the user's answer to a run's question.", func(ctx context.Context, in answerInput) ([]byte, error) {
		return brief(s.Command(ctx, "", "answer", "--json", "--", in.Run, in.Question, in.Text))
	})
	add(server, "message", acts, "Pass on the user's words to a supervised run's next turn.", func(ctx context.Context, in messageInput) ([]byte, error) {
		return brief(s.Command(ctx, "", "message", "--json", "--", in.Run, in.Text))
	})
	add(server, "cancel", acts, "End a run. What it has found is kept.", func(ctx context.Context, in Named) ([]byte, error) {
		return brief(s.Command(ctx, "", "cancel", "--json", "--", in.Run))
	})
	add(server, "request", reads, "Fetch what a run that waits for its host asks of you.", func(ctx context.Context, in Named) ([]byte, error) {
		return s.Command(ctx, "", "request", "--json", "--", in.Run)
	})
	add(server, "submit", acts, "Hand in your answer to a request.", func(ctx context.Context, in submitInput) ([]byte, error) {
		return brief(s.Command(ctx, in.Answer, "submit", "--json", "--", in.Run, in.Request))
	})
	return server.Run(ctx, &sdk.StdioTransport{})
}

func add[Input any](server *sdk.Server, name string, readOnly bool, description string, do func(context.Context, Input) ([]byte, error)) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly}}
	sdk.AddTool(server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in Input) (*sdk.CallToolResult, any, error) {
		out, err := do(ctx, in)
		if next := fault.NextStep(err); next != "" {
			err = fmt.Errorf("%w. Next: %s", err, next)
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(out)}}}, nil, err
	})
}

// start joins each value to its flag, so that none can pass for one.
func (s *Server) start(ctx context.Context, in startInput) ([]byte, error) {
	command, positional := "run", []string{in.Type}
	if in.Type == run.TypeShip || in.Type == run.TypeSupervise {
		command, positional = in.Type, nil
	}
	if in.Type != run.TypeSupervise {
		in.Host = cmp.Or(in.Host, s.Caller)
	}
	if in.Brief != "" {
		positional = append(positional, in.Brief)
	}
	args := []string{command, "--json", "--detach", fmt.Sprint("--dry-run=", in.DryRun)}
	for flag, values := range map[string][]string{
		"base": {in.Base}, "path": in.Paths, "workers": {strings.Join(in.Workers, ",")}, "check": in.Checks, "criterion": in.Criteria, "task": {in.Task}, "host": {in.Host},
	} {
		for _, value := range values {
			if value != "" {
				args = append(args, "--"+flag+"="+value)
			}
		}
	}
	if in.BudgetUSD != 0 {
		args = append(args, fmt.Sprint("--budget-usd=", in.BudgetUSD))
	}
	out, err := s.Command(ctx, "", slices.Concat(args, []string{"--"}, positional)...)
	if in.DryRun {
		return out, err
	}
	return brief(out, err)
}

func (s *Server) status(ctx context.Context, in statusInput) ([]byte, error) {
	r, err := s.Open(ctx, in.Run)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if in.WaitSeconds > 0 {
		waiting, cancel := context.WithTimeout(ctx, min(time.Duration(in.WaitSeconds)*time.Second, maxWait))
		defer cancel()
		if _, err := r.Follow(waiting, func(*record.Record) {}); err != nil && waiting.Err() == nil {
			return nil, err
		}
	}
	return brief(s.Command(ctx, "", "status", "--json", r.ID))
}

// brief cuts a run's record down to what an agent needs in its context.
func brief(data []byte, err error) ([]byte, error) {
	var r record.Record
	if err = cmp.Or(err, json.Unmarshal(data, &r)); err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		ID         string                 `json:"id"`
		State      run.State              `json:"state"`
		WaitingFor run.WaitReason         `json:"waitingFor"`
		Gate       run.Gate               `json:"gate"`
		Headline   string                 `json:"headline"`
		Summary    string                 `json:"summary"`
		Questions  run.List[run.Question] `json:"questions"`
		Notes      run.List[string]       `json:"notes"`
		Next       string                 `json:"next"`
	}{r.ID, r.State, r.WaitingFor, r.Gate, report.Headline(&r), r.Summary, run.OpenQuestions(r.Questions), r.Notes, r.Next()})
}
