package acp

import (
	"encoding/json"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/synod/synod/internal/run"
)

// Goose counts tokens in notifications of its own, for a client that asks for them.
const methodGooseUpdate = "_goose/unstable/session/update"

var usageExtensions = sdk.Meta{"goose": json.RawMessage(`{"customNotifications":true}`)}

// tokens is a count as the protocol has it.
// Agents differ on whether the input includes the cache, and the output the thoughts.
type tokens struct {
	Input       int64 `json:"inputTokens"`
	Output      int64 `json:"outputTokens"`
	Thoughts    int64 `json:"thoughtTokens"`
	Total       int64 `json:"totalTokens"`
	Cached      int64 `json:"cachedReadTokens"`
	GooseCached int64 `json:"cacheReadTokens"`
}

func (t tokens) usage() run.Usage {
	output := t.Output
	if t.Total >= t.Input+t.Output+t.Thoughts {
		output += t.Thoughts
	}
	return run.Usage{
		InputTokens:       max(t.Input, t.Total-output),
		CachedInputTokens: max(t.Cached, t.GooseCached),
		OutputTokens:      output,
	}
}

// promptReply ends a turn. Gemini CLI has its count in _meta.
type promptReply struct {
	StopReason sdk.StopReason `json:"stopReason"`
	Usage      *tokens        `json:"usage"`
	Meta       struct {
		Quota struct {
			Count struct {
				Input  int64 `json:"input_tokens"`
				Output int64 `json:"output_tokens"`
			} `json:"token_count"`
		} `json:"quota"`
	} `json:"_meta"`
}

// meter adds up what a call uses. It reports nothing rather than a part, which would pass for the whole.
type meter struct {
	sum run.Usage
	// streamed means that the agent reports each request to the model, so that a turn's count adds nothing.
	streamed bool
	partial  bool
	// context is the size of the last request.
	context int64
	// An agent reports the cost of the whole conversation. costBefore is nil if that of earlier calls is not known.
	cost, costBefore *float64
}

func (m *meter) add(more run.Usage) {
	m.sum.InputTokens += more.InputTokens
	m.sum.CachedInputTokens += more.CachedInputTokens
	m.sum.OutputTokens += more.OutputTokens
}

func (m *meter) request(count tokens) {
	m.streamed = true
	m.add(count.usage())
}

func (m *meter) turn(reply promptReply, usedTools bool) {
	if m.streamed {
		return
	}
	if reply.Usage == nil {
		m.add(run.Usage{InputTokens: reply.Meta.Quota.Count.Input, OutputTokens: reply.Meta.Quota.Count.Output})
		return
	}
	// A turn with tools makes several requests. A count that equals the last one's, as OpenCode's does, is partial.
	used := reply.Usage.usage()
	if usedTools && (m.context == used.InputTokens || m.context == used.InputTokens+used.OutputTokens) {
		m.partial = true
	}
	m.add(used)
}

func (m *meter) update(update *sdk.SessionUsageUpdate) {
	m.context = update.Used
	if update.Cost != nil && update.Cost.Currency == "USD" {
		m.cost = &update.Cost.Amount
	}
}

func (m *meter) usage() *run.Usage {
	var usage run.Usage
	if !m.partial {
		usage = m.sum
	}
	// A cost of zero is for a price that the agent does not know.
	if m.cost != nil && m.costBefore != nil && *m.cost > *m.costBefore {
		usage.CostUSD = new(*m.cost - *m.costBefore)
	}
	return usage.Known()
}
