// Package acpagent is the tests' agent of the Agent Client Protocol. It follows a script with one step on each line.
//
// These steps say how it answers before a prompt:
//
//	on METHOD JSON          reply so
//	refuse METHOD ERROR     reply with this JSON-RPC error
//	knows SESSION           refuse to resume any other session
//	replay before|after     send an old answer before or after the reply to session/load
//	stubborn                ignore TERM and the end of stdin
//
// These are its turn, in order:
//
//	say TEXT, flood N       send a piece of the answer, or N pieces
//	think DURATION          send thoughts for so long
//	update JSON             send this update
//	ask JSON                ask permission for this tool call
//	call METHOD JSON        send any request
//	print TEXT              write a line that is no message
//	sh COMMAND              run this, with $CHECKOUT taken from the prompt
//	hold FILE               wait for this file
//	end JSON, fail ERROR    end the turn so; the steps that follow are for the next prompt
//	exit N                  end the process
//
// It prints its pid, each message that it gets and each reply to its requests on stderr.
package acpagent

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	sdk "github.com/coder/acp-go-sdk"
)

// Flag makes a test's program play this agent. A script's file follows it.
const Flag = "--acp"

// Session is the id of each session that it starts.
const Session = "s-1"

const poll = 20 * time.Millisecond

var namedCheckout = regexp.MustCompile("meant above is `([^`]*)")

type agent struct {
	conn     *sdk.Connection
	ready    chan struct{}
	script   []string
	next     int
	checkout string
}

// PlayIfAsked does not return if the process was started with Flag.
func PlayIfAsked() {
	if len(os.Args) < 3 || os.Args[1] != Flag {
		return
	}
	script := must(os.ReadFile(os.Args[2]))
	a := &agent{script: strings.Split(string(script), "\n"), ready: make(chan struct{})}
	stubborn := slices.Contains(a.script, "stubborn")
	if stubborn {
		signal.Ignore(syscall.SIGTERM)
	}
	fmt.Fprintln(os.Stderr, "pid", os.Getpid())
	a.conn = sdk.NewConnection(a.handle, os.Stdout, os.Stdin)
	a.conn.SetLogger(slog.New(slog.DiscardHandler))
	close(a.ready)
	<-a.conn.Done()
	time.Sleep(poll) // for the last notification to be printed
	if stubborn {
		time.Sleep(time.Minute)
	}
	os.Exit(0)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// setting is the rest of the first line that begins with these words.
func (a *agent) setting(words string) string {
	for _, line := range a.script {
		if rest, found := strings.CutPrefix(line, words+" "); found {
			return rest
		}
	}
	return ""
}

func (a *agent) handle(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	<-a.ready
	fmt.Fprintln(os.Stderr, method, string(params))
	if refusal := a.setting("refuse " + method); refusal != "" {
		return nil, rpcError(refusal)
	}
	if reply := a.setting("on " + method); reply != "" {
		return json.RawMessage(reply), nil
	}
	switch method {
	case sdk.AgentMethodInitialize:
		can := sdk.AgentCapabilities{LoadSession: true}
		return sdk.InitializeResponse{ProtocolVersion: sdk.ProtocolVersionNumber, AgentCapabilities: can}, nil
	case sdk.AgentMethodSessionNew:
		return sdk.NewSessionResponse{SessionId: Session}, nil
	case sdk.AgentMethodSessionLoad:
		a.replay()
		return sdk.LoadSessionResponse{}, nil
	case sdk.AgentMethodSessionResume:
		if known := a.setting("knows"); known != "" && !strings.Contains(string(params), strconv.Quote(known)) {
			return nil, sdk.NewInvalidParams("no such session")
		}
		return sdk.ResumeSessionResponse{}, nil
	case sdk.AgentMethodSessionPrompt:
		if match := namedCheckout.FindSubmatch(params); match != nil {
			a.checkout = string(match[1])
		}
		return a.turn(ctx)
	default:
		return nil, sdk.NewMethodNotFound(method)
	}
}

func rpcError(encoded string) *sdk.RequestError {
	var refusal sdk.RequestError
	check(json.Unmarshal([]byte(encoded), &refusal))
	return &refusal
}

func (a *agent) replay() {
	send := func() { a.update(sdk.UpdateAgentMessageText(`{"summary":"The old answer."}`)) }
	switch a.setting("replay") {
	case "before":
		send()
	case "after":
		time.AfterFunc(poll, send)
	}
}

func (a *agent) update(update any) {
	check(a.conn.SendNotification(context.Background(), sdk.ClientMethodSessionUpdate, struct {
		Session string `json:"sessionId"`
		Update  any    `json:"update"`
	}{Session, update}))
}

func (a *agent) turn(ctx context.Context) (any, *sdk.RequestError) {
	for a.next < len(a.script) {
		step, rest, _ := strings.Cut(a.script[a.next], " ")
		a.next++
		switch step {
		case "end":
			return json.RawMessage(rest), nil
		case "fail":
			return nil, rpcError(rest)
		default:
			a.act(ctx, step, rest)
		}
	}
	return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, nil
}

// options has the lasting choices first, as real agents do.
const options = `[{"optionId":"always","name":"","kind":"allow_always"},` +
	`{"optionId":"never","name":"","kind":"reject_always"},` +
	`{"optionId":"yes","name":"","kind":"allow_once"},{"optionId":"no","name":"","kind":"reject_once"}]`

func (a *agent) act(ctx context.Context, step, rest string) {
	switch step {
	case "say":
		a.update(sdk.UpdateAgentMessageText(strings.ReplaceAll(rest, `\n`, "\n")))
	case "flood":
		line := `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"` + Session +
			`","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"x\n"}}}}` + "\n"
		fmt.Print(strings.Repeat(line, must(strconv.Atoi(rest))))
	case "think":
		for until := time.Now().Add(must(time.ParseDuration(rest))); time.Now().Before(until); time.Sleep(poll) {
			a.update(sdk.UpdateAgentThoughtText("Hm."))
		}
	case "update":
		a.update(json.RawMessage(rest))
	case "ask":
		params := fmt.Sprintf(`{"sessionId":%q,"options":%s,"toolCall":%s}`, Session, options, rest)
		a.call(ctx, sdk.ClientMethodSessionRequestPermission, params)
	case "call":
		method, params, _ := strings.Cut(rest, " ")
		a.call(ctx, method, params)
	case "print":
		fmt.Println(rest)
	case "sh":
		cmd := exec.CommandContext(ctx, "sh", "-ec", rest)
		cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "CHECKOUT="+a.checkout), os.Stderr, os.Stderr
		check(cmd.Run())
	case "hold":
		for _, err := os.Stat(os.ExpandEnv(rest)); err != nil; _, err = os.Stat(os.ExpandEnv(rest)) {
			time.Sleep(poll)
		}
	case "exit":
		os.Exit(must(strconv.Atoi(rest)))
	case "", "on", "refuse", "knows", "replay", "stubborn":
	default:
		log.Fatalf("unknown step %q", step)
	}
}

func (a *agent) call(ctx context.Context, method, params string) {
	reply, err := sdk.SendRequest[json.RawMessage](a.conn, ctx, method, json.RawMessage(params))
	fmt.Fprintln(os.Stderr, "reply", string(reply), err)
}
