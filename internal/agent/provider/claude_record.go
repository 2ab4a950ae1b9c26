package provider

import (
	"cmp"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

type claudeRecord struct {
	Type      string    `json:"type"`
	SessionID string    `json:"sessionId"`
	Dir       string    `json:"cwd"`
	At        time.Time `json:"timestamp"`
	Mode      string    `json:"permissionMode"`
	Sidechain bool      `json:"isSidechain"`
	Meta      bool      `json:"isMeta"`
	Summary   bool      `json:"isCompactSummary"`
	EndsTurn  bool      `json:"toolEndsTurn"`
	Message   struct {
		Model   string          `json:"model"`
		Stop    string          `json:"stop_reason"`
		Content json.RawMessage `json:"content"`
	} `json:"message"`
}

func (r claudeRecord) blocks() []claudeBlock {
	blocks := []claudeBlock{{Type: "text"}}
	if json.Unmarshal(r.Message.Content, &blocks[0].Text) != nil {
		_ = json.Unmarshal(r.Message.Content, &blocks) // what is neither has nothing to say
	}
	return blocks
}

func (claude) records(shell proc.Environment, id string) string {
	return filepath.Join(literal(stateDir(shell, "CLAUDE_CONFIG_DIR", ".claude")), "projects", "*", id+".jsonl")
}

func (claude) readRecord(record io.Reader, wanted func(string) bool) (c Conversation) {
	mode := ""
	edited := false
	edits := map[string]bool{}
	_ = eachEvent(until{record, func() bool { return c.Dir == "" || wanted(c.Dir) }}, func(r claudeRecord) {
		mode = cmp.Or(r.Mode, mode)
		if r.Sidechain || r.Meta || r.Summary || r.Type != "user" && r.Type != "assistant" {
			return
		}
		c.ID = r.SessionID
		c.Dir = cmp.Or(c.Dir, r.Dir)
		var said []string
		for _, block := range r.blocks() {
			edits[block.ID] = slices.Contains([]string{"Edit", "Write", "MultiEdit", "NotebookEdit"}, block.Name)
			edited = edited || block.Type == "tool_result" && edits[block.Answers] && !block.IsError
			if block.Name == claudeAnswerTool {
				said = append(said, string(block.Input))
			} else if block.Text != "" {
				said = append(said, block.Text)
			}
		}
		c.follow(r, strings.Join(said, "\n"))
	})
	// Where claude had to ask, an edit that the user let through shows what they allow.
	c.Grant = run.GrantRead
	switch {
	case mode == "bypassPermissions":
		c.Grant = run.GrantFull
	case mode == "acceptEdits", mode == "auto", edited && mode != "plan":
		c.Grant = run.GrantEdit
	}
	return c
}

// claudeNonPrompts start the user's records that ask the model nothing: an interruption, or a local command.
var claudeNonPrompts = []string{"[Request interrupted", "<command-", "<local-command", "<bash-"}

// follow moves the conversation on by one of its main thread's records.
func (c *Conversation) follow(r claudeRecord, said string) {
	switch {
	case r.Type == "assistant":
		c.LastAnswer = said
		c.MidTurn = r.Message.Stop == "tool_use" || r.Message.Stop == ""
		if strings.HasPrefix(r.Message.Model, "<") { // the CLI's own word on a failure
			c.LastAnswer, c.MidTurn = "", false
		} else {
			c.Model = r.Message.Model
		}
	case said == "":
		c.MidTurn = !r.EndsTurn
	case slices.ContainsFunc(claudeNonPrompts, func(prefix string) bool { return strings.HasPrefix(said, prefix) }):
		c.LastAnswer, c.MidTurn = "", false
	default:
		c.addPrompt(said, r.At)
	}
}
