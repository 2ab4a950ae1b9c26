package provider

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

// Conversation is what a CLI's own record says of one conversation.
type Conversation struct {
	ID        string    `json:"id"`
	Provider  string    `json:"provider"`
	Dir       string    `json:"dir"`
	Title     string    `json:"title"`
	Model     string    `json:"model"`
	UpdatedAt time.Time `json:"updatedAt"`
	MidTurn   bool      `json:"midTurn"`
	Grant     run.Grant `json:"access"`

	// Prompts are all that the user has said; the last was at AskedAt.
	Prompts                []string   `json:"-"`
	LastPrompt, LastAnswer string     `json:"-"`
	AskedAt                time.Time  `json:"-"`
	Total                  *run.Usage `json:"-"`
}

func (c *Conversation) addPrompt(prompt string, at time.Time) {
	c.LastPrompt = strings.TrimSpace(prompt)
	c.LastAnswer = ""
	c.AskedAt = at
	c.MidTurn = true
	c.Prompts = append(c.Prompts, c.LastPrompt)
	c.Title = cmp.Or(c.Title, c.LastPrompt)
}

// recordReader is an adapter whose CLI keeps a record of each conversation.
type recordReader interface {
	// records is a glob for their files, whose names end in the id and .jsonl.
	records(shell proc.Environment, id string) string
	// readRecord reads a record. It need not go on once it knows the folder, unless wanted holds for that.
	readRecord(record io.Reader, wanted func(dir string) bool) Conversation
}

// Conversations lists those of an adapter's CLI that took place in a wanted folder, the latest first.
func Conversations(name string, shell proc.Environment, wanted func(dir string) bool) []Conversation {
	adapter, _ := Lookup(name)
	all := readConversations(adapter, shell, "*", wanted)
	for i := range all {
		all[i].Provider = name
	}
	return all
}

// Recall reads the record of one conversation.
func Recall(adapter Adapter, shell proc.Environment, id string) (Conversation, bool) {
	if id == "" || strings.ContainsAny(id, `*?[\/`) {
		return Conversation{}, false
	}
	for _, found := range readConversations(adapter, shell, id, func(string) bool { return true }) {
		if found.ID == id {
			return found, true
		}
	}
	return Conversation{}, false
}

func readConversations(adapter Adapter, shell proc.Environment, id string, wanted func(string) bool) []Conversation {
	cli, keeps := adapter.(recordReader)
	if !keeps {
		return nil
	}
	var all []Conversation
	files, _ := filepath.Glob(cli.records(shell, id))
	for _, path := range files {
		file, err := os.Open(path)
		if err != nil {
			continue // it has just been cleaned up
		}
		c := cli.readRecord(file, wanted)
		if info, err := file.Stat(); err == nil && c.ID != "" && len(c.Prompts) > 0 && wanted(c.Dir) {
			c.UpdatedAt = info.ModTime().UTC()
			all = append(all, c)
		}
		_ = file.Close()
	}
	slices.SortFunc(all, func(a, b Conversation) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return all
}

// until reads from a stream for as long as more holds.
type until struct {
	stream io.Reader
	more   func() bool
}

func (u until) Read(buffer []byte) (int, error) {
	if !u.more() {
		return 0, io.EOF
	}
	return u.stream.Read(buffer)
}
