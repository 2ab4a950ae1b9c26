package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/synod/synod/internal/run"
)

// codeAuthRequired is the protocol's error for a missing login.
const codeAuthRequired = -32000

var aboutLogin = regexp.MustCompile(`(?i)auth|log ?in|api.key|credential`)

// maxReminders bounds how often an agent that stops at a refusal is told to go on.
const maxReminders = 3

const reminder = "That tool call was refused, since your role does not allow it. Nobody has stopped you: " +
	"go on with the task without it, and end with the answer that was asked for."

// Streams are the bridge's own: the prompt, the events, and what the agent prints beside the protocol.
type Streams struct {
	In  io.Reader
	Out io.Writer
	Err *os.File
}

// bridge is one call of an agent.
type bridge struct {
	plan    Plan
	agent   *process
	client  *client
	can     sdk.AgentCapabilities
	session sdk.SessionId
}

// Run starts an agent, has it answer the prompt, and ends it. A failure that the agent reports is an event.
// An error means that the turn was cut off, and only the supervisor knows whether that was its own doing.
func Run(ctx context.Context, plan Plan, argv []string, streams Streams) error {
	prompt, err := io.ReadAll(streams.In)
	if err != nil {
		return fmt.Errorf("read the prompt: %w", err)
	}
	turn, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	b := &bridge{plan: plan, client: newClient(plan, streams.Out, abort)}
	b.agent, err = start(argv, plan.Dir, streams.Err, b.client)
	if err != nil {
		b.client.end(&Failure{Code: run.CodeNotStarted, Message: err.Error()})
		return nil
	}
	defer b.agent.stop()
	// A request cannot be cancelled while it is being written to an agent that does not read.
	defer context.AfterFunc(turn, func() { time.AfterFunc(exitGrace, b.agent.stop) })()

	err = b.converse(turn, string(prompt))
	if turn.Err() != nil {
		b.cancel()
		err = context.Cause(turn)
	}
	failure, reported := errors.AsType[*Failure](err)
	if err != nil && !reported {
		b.client.flush()
		return err
	}
	b.client.end(failure)
	return nil
}

func (b *bridge) converse(ctx context.Context, prompt string) error {
	if err := b.initialize(ctx); err != nil {
		return err
	}
	offered, err := b.open(ctx)
	if err != nil {
		return err
	}
	model, err := b.configure(ctx, offered)
	if err != nil {
		return err
	}
	resumable := b.can.LoadSession || b.can.SessionCapabilities.Resume != nil
	b.client.begin(Event{Type: EventSession, Session: string(b.session), Model: model, Resumable: resumable})

	// Several agents take a refusal for a person's wish that they stop.
	stop, err := b.prompt(ctx, prompt)
	for reminded := 0; err == nil && reminded < maxReminders && b.client.stoppedAtRefusal(stop); reminded++ {
		stop, err = b.prompt(ctx, reminder)
	}
	if err != nil {
		return err
	}
	return stopped(stop)
}

func (b *bridge) initialize(ctx context.Context) error {
	hello := sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber}
	hello.ClientCapabilities.Fs.ReadTextFile = b.plan.ServeFiles
	hello.ClientCapabilities.Meta = usageExtensions
	reply, err := request[sdk.InitializeResponse](ctx, b, sdk.AgentMethodInitialize, hello)
	if err != nil {
		return err
	}
	if reply.ProtocolVersion != sdk.ProtocolVersionNumber {
		return failf(run.CodeNotStarted, "it speaks version %d of the Agent Client Protocol, and synod version %d",
			reply.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	b.can = reply.AgentCapabilities
	return nil
}

func (b *bridge) prompt(ctx context.Context, prompt string) (sdk.StopReason, error) {
	params := sdk.PromptRequest{SessionId: b.session, Prompt: []sdk.ContentBlock{sdk.TextBlock(prompt)}}
	reply, err := request[promptReply](ctx, b, sdk.AgentMethodSessionPrompt, params)
	if err != nil {
		return "", err
	}
	b.client.turnEnded(reply)
	return reply.StopReason, nil
}

// cancel tells the agent to stop, which lets it close its conversation properly.
func (b *bridge) cancel() {
	if b.session == "" {
		return
	}
	params := sdk.CancelNotification{SessionId: b.session}
	_ = b.agent.conn.SendNotification(context.Background(), sdk.AgentMethodSessionCancel, params) // it is ended anyway
}

// stopped is nil only for a turn that the agent has finished.
func stopped(reason sdk.StopReason) error {
	switch reason {
	case sdk.StopReasonEndTurn:
		return nil
	case sdk.StopReasonRefusal:
		return failf(run.CodeRejected, "the model refused to answer")
	case sdk.StopReasonMaxTokens:
		return failf(run.CodeFailed, "the answer was cut off at the model's limit of tokens")
	case sdk.StopReasonMaxTurnRequests:
		return failf(run.CodeFailed, "the agent reached its limit of requests in one turn")
	default:
		return fmt.Errorf("the agent ended its turn with the reason %q", reason)
	}
}

// request asks the agent something. An error that the agent answers with is a *Failure.
func request[Reply any](ctx context.Context, b *bridge, method string, params any) (Reply, error) {
	var reply Reply
	raw, err := sdk.SendRequest[json.RawMessage](b.agent.conn, ctx, method, params)
	refusal, refused := errors.AsType[*sdk.RequestError](err)
	switch {
	case ctx.Err() != nil:
		return reply, ctx.Err()
	case err != nil && b.agent.gone():
		b.agent.stop()
		return reply, fmt.Errorf("the agent ended (%s) before it had answered %s", b.agent.cmd.ProcessState, method)
	case refused:
		return reply, failureOf(refusal)
	case err != nil || len(raw) == 0:
		return reply, err
	}
	if err := json.Unmarshal(raw, &reply); err != nil {
		return reply, fmt.Errorf("the agent's reply to %s does not follow the protocol: %w", method, err)
	}
	return reply, nil
}

func failureOf(refusal *sdk.RequestError) *Failure {
	failure := &Failure{Status: refusal.Code, Message: describe(refusal)}
	// Some JSON-RPC libraries give the same number to any error of a server.
	if refusal.Code == codeAuthRequired && aboutLogin.MatchString(failure.Message) {
		failure.Code = run.CodeLogin
	}
	return failure
}

// describe joins an error's message with its data, where agents keep the cause.
func describe(refusal *sdk.RequestError) string {
	var plain string
	var data struct {
		Details string `json:"details"`
	}
	switch {
	case len(refusal.Data) == 0 || string(refusal.Data) == "null":
		return refusal.Message
	case json.Unmarshal(refusal.Data, &plain) == nil:
		return refusal.Message + ": " + plain
	case json.Unmarshal(refusal.Data, &data) == nil && data.Details != "":
		return refusal.Message + ": " + data.Details
	default:
		return refusal.Message + " " + string(refusal.Data)
	}
}

func failf(code run.ErrorCode, format string, args ...any) *Failure {
	return &Failure{Code: code, Message: fmt.Sprintf(format, args...)}
}
