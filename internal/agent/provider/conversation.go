package provider

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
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

func (c *Conversation) hear(prompt string, at time.Time) {
	c.LastPrompt, c.LastAnswer, c.AskedAt, c.MidTurn = strings.TrimSpace(prompt), "", at, true
	c.Prompts, c.Title = append(c.Prompts, c.LastPrompt), cmp.Or(c.Title, c.LastPrompt)
}

// chronicler is an adapter whose CLI keeps a record of each conversation.
type chronicler interface {
	// records is a glob for their files, whose names end in the id and .jsonl.
	records(shell proc.Environment, id string) string
	// recount reads a record. It need not go on once it knows the folder, unless wanted holds for that.
	recount(record io.Reader, wanted func(dir string) bool) Conversation
}

// Conversations lists those of an adapter's CLI that took place in a wanted folder, the latest first.
func Conversations(name string, shell proc.Environment, wanted func(dir string) bool) []Conversation {
	adapter, _ := Lookup(name)
	all := recountAll(adapter, shell, "*", wanted)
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
	for _, found := range recountAll(adapter, shell, id, func(string) bool { return true }) {
		if found.ID == id {
			return found, true
		}
	}
	return Conversation{}, false
}

func recountAll(adapter Adapter, shell proc.Environment, id string, wanted func(string) bool) (all []Conversation) {
	keeper, keeps := adapter.(chronicler)
	if !keeps {
		return nil
	}
	files, _ := filepath.Glob(keeper.records(shell, id))
	for _, path := range files {
		file, err := os.Open(path)
		if err != nil {
			continue // it has just been cleaned up
		}
		c := keeper.recount(file, wanted)
		if info, err := file.Stat(); err == nil && c.ID != "" && len(c.Prompts) > 0 && wanted(c.Dir) {
			c.UpdatedAt = info.ModTime().UTC()
			all = append(all, c)
		}
		_ = file.Close()
	}
	slices.SortFunc(all, func(a, b Conversation) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return all
}

// stateDir is a CLI's own folder: the one that variable names, or else name under the home folder.
func stateDir(shell proc.Environment, variable, name string) string {
	return cmp.Or(shell.Get(variable), filepath.Join(shell.Get("HOME"), name))
}

// literal keeps a path from being read as a glob.
func literal(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(path)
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

func below(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// ensure makes a CLI's own folders, which it could not do from inside the sandbox.
func ensure(dirs ...string) (err error) {
	for _, dir := range dirs {
		if filepath.IsAbs(dir) {
			err = errors.Join(err, os.MkdirAll(dir, store.DirMode))
		}
	}
	return err
}
