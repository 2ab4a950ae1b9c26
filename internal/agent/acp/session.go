package acp

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/synod/synod/internal/run"
)

const (
	// An agent should replay a conversation before it answers the load, but Gemini CLI does so afterwards.
	// The replay is taken to be over after replayQuiet, and to be missing after replayWait.
	replayQuiet = 500 * time.Millisecond
	replayWait  = 2 * time.Second
	// maxPages bounds the search through an agent's list of sessions.
	maxPages = 100
)

// sessionParams suit session/new, session/load and session/resume.
type sessionParams struct {
	Session sdk.SessionId   `json:"sessionId,omitempty"`
	Dir     string          `json:"cwd"`
	More    []string        `json:"additionalDirectories,omitempty"`
	Servers []sdk.McpServer `json:"mcpServers"`
}

// open starts the conversation or continues it, and returns the settings that the agent offers for it.
func (b *bridge) open(ctx context.Context) (settings, error) {
	params := sessionParams{Session: sdk.SessionId(b.plan.Session), Dir: b.plan.Dir, Servers: []sdk.McpServer{}}
	if b.can.SessionCapabilities.AdditionalDirectories != nil {
		params.More = b.plan.Rights.Read
	}
	if server := b.plan.ToolServer; server != nil {
		stdio := sdk.McpServerStdio{
			Name: server.Name, Command: server.Command[0], Args: server.Command[1:], Env: []sdk.EnvVariable{},
		}
		params.Servers = append(params.Servers, sdk.McpServer{Stdio: &stdio})
	}
	if params.Session != "" {
		b.session = params.Session
		return b.reopen(ctx, params)
	}
	offered, err := request[settings](ctx, b, sdk.AgentMethodSessionNew, params)
	if err == nil && offered.Session == "" {
		err = failf(run.CodeFailed, "the agent gave its session no id")
	}
	b.session = offered.Session
	return offered, err
}

// reopen needs a sign that the conversation is there. An agent may report success for one that it has lost,
// and would then answer a short follow-up without ever having seen the task.
func (b *bridge) reopen(ctx context.Context, params sessionParams) (settings, error) {
	var offered settings
	var found bool
	var err error
	switch {
	case b.can.LoadSession:
		offered, found, err = b.load(ctx, params)
	case b.can.SessionCapabilities.Resume != nil:
		offered, found, err = b.resume(ctx, params)
	}
	failure, refused := errors.AsType[*Failure](err)
	switch {
	case refused && failure.Code == "":
		return offered, failf(run.CodeFailed, "the agent could not continue its conversation: %s", failure)
	case err == nil && !found:
		return offered, failf(run.CodeFailed, "the agent does not show that it still has its conversation")
	default:
		return offered, err
	}
}

// load goes by the replay of the conversation.
func (b *bridge) load(ctx context.Context, params sessionParams) (settings, bool, error) {
	offered, err := request[settings](ctx, b, sdk.AgentMethodSessionLoad, params)
	if err != nil {
		return offered, false, err
	}
	found := false
	for wait := replayWait; ; wait = replayQuiet {
		select {
		case <-b.client.replayed:
			found = true
		case <-time.After(wait):
			return offered, found, nil
		case <-ctx.Done():
			return offered, false, ctx.Err()
		}
	}
}

// resume has no replay to go by. It asks for the list of sessions, or else tries whether the agent can say no at all.
func (b *bridge) resume(ctx context.Context, params sessionParams) (settings, bool, error) {
	check := b.refusesUnknown
	if b.can.SessionCapabilities.List != nil {
		check = b.lists
	}
	found, err := check(ctx, params)
	if err != nil || !found {
		return settings{}, false, err
	}
	offered, err := request[settings](ctx, b, sdk.AgentMethodSessionResume, params)
	return offered, true, err
}

func (b *bridge) lists(ctx context.Context, params sessionParams) (bool, error) {
	query := sdk.ListSessionsRequest{Cwd: &params.Dir}
	isWanted := func(s sdk.SessionInfo) bool { return s.SessionId == params.Session }
	for range maxPages {
		page, err := request[sdk.ListSessionsResponse](ctx, b, sdk.AgentMethodSessionList, query)
		found := slices.ContainsFunc(page.Sessions, isWanted)
		if err != nil || found || page.NextCursor == nil {
			return found, err
		}
		query.Cursor = page.NextCursor
	}
	return false, nil
}

var digit = regexp.MustCompile(`[0-9]`)

func (b *bridge) refusesUnknown(ctx context.Context, params sessionParams) (bool, error) {
	// The id keeps its shape if it can, so that it is not refused for that alone.
	unknown := sdk.SessionId(digit.ReplaceAllString(string(params.Session), "0"))
	if unknown == params.Session {
		unknown += "0"
	}
	params.Session = unknown
	_, err := request[settings](ctx, b, sdk.AgentMethodSessionResume, params)
	if _, refused := errors.AsType[*Failure](err); refused {
		return true, nil
	}
	return false, err
}
