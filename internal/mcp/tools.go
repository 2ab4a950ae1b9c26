package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/preview"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/table"
)

// maxWaitSeconds keeps a call shorter than the agents' timeouts for a tool.
const maxWaitSeconds = 50

func (s *Server) start(ctx context.Context, in startInput) ([]byte, error) {
	if in.Type == run.TypeFix {
		return nil, fault.Usage("a fix is about the findings of a run").Next("use the tool fix")
	}
	asked, err := s.Client.Request(ctx, s.withCaller(in.options()))
	if err != nil {
		return nil, err
	}
	if slip, found := s.Client.FindSlip(ctx, in.Brief); found && in.Type == run.TypeReview {
		asked.Notes = append(asked.Notes, slip.String())
	}
	return s.launch(ctx, asked)
}

// withCaller gives the calling agent its seats, if the type of run allows that.
func (s *Server) withCaller(options client.Options) client.Options {
	if run.TypeOf(options.Type).TakesFlag(run.FlagHost) {
		options.Caller = cmp.Or(options.Caller, s.Caller)
	}
	return options
}

func (s *Server) launch(ctx context.Context, asked intake.Request) ([]byte, error) {
	if asked.DryRun {
		return dryRun(ctx, asked)
	}
	r, err := s.Client.Start(ctx, asked)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return summarise(r)
}

func dryRun(ctx context.Context, asked intake.Request) ([]byte, error) {
	p, err := preview.Of(ctx, asked)
	if err != nil {
		return nil, err
	}
	if err := p.SavePrompts(); err != nil {
		return nil, err
	}
	return store.Encode(p)
}

func (s *Server) list(ctx context.Context, _ struct{}) ([]byte, error) {
	rows, err := s.Client.ListRows(ctx)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = table.Write(&out, rows)
	return out.Bytes(), err
}

func status(ctx context.Context, r *client.Run, in statusInput) ([]byte, error) {
	if in.WaitSeconds > 0 {
		waiting, stop := waitFor(ctx, in.WaitSeconds)
		defer stop()
		if _, err := r.Follow(waiting, func(*record.Record) {}); err != nil && waiting.Err() == nil {
			return nil, err
		}
	}
	return summarise(r)
}

func waitFor(ctx context.Context, seconds int) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Duration(min(max(seconds, 0), maxWaitSeconds))*time.Second)
}

func markdownReport(_ context.Context, r *client.Run, _ Named) ([]byte, error) {
	current, err := r.Record()
	if err != nil {
		return nil, err
	}
	return report.Render(current, report.Markdown)
}

func answer(ctx context.Context, r *client.Run, in answerInput) ([]byte, error) {
	answers := []control.AnswerQuestion{{Question: client.QuestionID(in.Question), Text: in.Text}}
	if err := r.AnswerAll(ctx, answers); err != nil {
		return nil, err
	}
	return summarise(r)
}

func message(ctx context.Context, r *client.Run, in messageInput) ([]byte, error) {
	if _, err := r.Message(ctx, control.Message{Text: in.Text, Stage: in.Stage}); err != nil {
		return nil, err
	}
	return summarise(r)
}

func cancel(ctx context.Context, r *client.Run, _ Named) ([]byte, error) {
	if _, err := r.Cancel(ctx); err != nil {
		return nil, err
	}
	return summarise(r)
}

func request(ctx context.Context, r *client.Run, _ Named) ([]byte, error) {
	asked, err := r.Request(ctx)
	if err != nil {
		return nil, err
	}
	return store.Encode(asked)
}

func submit(ctx context.Context, r *client.Run, in submitInput) ([]byte, error) {
	// It is held to the same limit as the file that `synod submit` reads.
	decoded, err := config.ReadTextFrom("the answer", strings.NewReader(in.Answer), config.FileLimit)
	if err != nil {
		return nil, err
	}
	if err := r.Submit(ctx, in.Request, decoded.Text); err != nil {
		return nil, err
	}
	return summarise(r)
}

// summary is a run's record, cut down to what an agent needs in its context.
type summary struct {
	ID         string                 `json:"id"`
	State      run.State              `json:"state"`
	WaitingFor run.WaitReason         `json:"waitingFor"`
	Gate       run.Gate               `json:"gate"`
	Headline   string                 `json:"headline"`
	Summary    string                 `json:"summary"`
	Questions  run.List[run.Question] `json:"questions"`
	Notes      run.List[string]       `json:"notes"`
	Next       string                 `json:"next"`
	// LastAsked is the latest question about one of its findings.
	LastAsked *reply `json:"lastAsked,omitempty"`
}

func summarise(r *client.Run) ([]byte, error) {
	current, err := r.Record()
	if err != nil {
		return nil, err
	}
	short := summary{
		ID: current.ID, State: current.State, WaitingFor: current.WaitingFor, Gate: current.Gate,
		Headline: report.Headline(current), Summary: current.Summary,
		Questions: run.OpenQuestions(current.Questions), Notes: current.Notes, Next: current.Next(),
	}
	if n := len(current.Asked); n > 0 {
		short.LastAsked = replyOf(current.ID, current.Asked[n-1])
	}
	return json.Marshal(short)
}
