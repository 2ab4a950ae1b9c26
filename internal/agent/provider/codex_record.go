package provider

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

type codexRecord struct {
	Type    string    `json:"type"`
	At      time.Time `json:"timestamp"`
	Payload struct {
		Type    string `json:"type"`
		ID      string `json:"id"`
		Dir     string `json:"cwd"`
		Model   string `json:"model"`
		Message string `json:"message"`
		Answer  string `json:"last_agent_message"`
		Sandbox struct {
			Type string `json:"type"`
		} `json:"sandbox_policy"`
		Item struct {
			Type    string `json:"type"`
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
		} `json:"item"`
		Info struct {
			Total codexUsage `json:"total_token_usage"`
		} `json:"info"`
	} `json:"payload"`
}

func (codex) records(shell proc.Environment, id string) string {
	home := literal(stateDir(shell, "CODEX_HOME", ".codex"))
	return filepath.Join(home, "sessions", "*", "*", "*", "rollout-*-"+id+".jsonl")
}

func (codex) readRecord(record io.Reader, wanted func(string) bool) (c Conversation) {
	c.Grant = run.GrantRead
	_ = eachEvent(until{record, func() bool { return c.Dir == "" || wanted(c.Dir) }}, func(r codexRecord) {
		p := r.Payload
		switch {
		case r.Type == "session_meta":
			c.ID, c.Dir = cmp.Or(c.ID, p.ID), cmp.Or(c.Dir, p.Dir)
		case r.Type == "turn_context":
			c.Model = p.Model
			c.Grant = run.GrantRead
			if p.Sandbox.Type == "workspace-write" || p.Sandbox.Type == "danger-full-access" {
				c.Grant = run.GrantFull
			}
		case p.Type == "user_message":
			c.addPrompt(p.Message, r.At)
		case p.Item.Type == "UserMessage":
			var said []string
			for _, part := range p.Item.Content {
				said = append(said, part.Text)
			}
			c.addPrompt(strings.Join(said, "\n"), r.At)
		case p.Type == "token_count":
			c.Total = cmp.Or(p.Info.Total.usage(), c.Total)
		case p.Type == "task_started":
			c.MidTurn = true
		case p.Type == "task_complete", p.Type == "turn_aborted":
			c.LastAnswer, c.MidTurn = p.Answer, false
		}
	})
	return c
}
