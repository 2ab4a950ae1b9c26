// Package task keeps the record that the runs of one key share.
package task

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

const (
	dir          = "tasks"
	keyParts     = 3
	defaultGroup = "default"
	maxKeyLength = 200
)

var notInKey = regexp.MustCompile(`[^\pL\pM\pN._/#+-]+`)

// Task is what the user has said about one piece of work. Answers and results stay with its runs.
type Task struct {
	Format      int                  `json:"schemaVersion"`
	Key         string               `json:"key"`
	UpdatedAt   time.Time            `json:"updatedAt"`
	Brief       string               `json:"brief"`
	BriefSHA256 string               `json:"briefSHA256"`
	Directives  run.List[string]     `json:"directives"`
	Related     run.List[string]     `json:"related"`
	Inputs      run.List[Input]      `json:"inputs"`
	Corrections run.List[Correction] `json:"corrections"`
	RunIDs      run.List[string]     `json:"runIds"`
}

// Input is an evidence file, kept in the folder of the run that brought it.
type Input struct {
	run.Document
	Run string `json:"run"`
}

// Store is a home's tasks, as seen from one project.
type Store struct {
	Home    store.Home
	Project string
}

// In returns the tasks as seen from a repository, which gives its name to new keys.
func In(home store.Home, repo run.Repository) Store {
	name := strings.TrimSuffix(filepath.Base(strings.TrimSuffix(repo.GitDir, "/.git")), ".git")
	return Store{Home: home, Project: cmp.Or(notInKey.ReplaceAllString(name, "-"), "project")}
}

func (s Store) path(key string) string { return s.Home.Path(dir, run.Digest([]byte(key))[:32]+".json") }

func read(path string) (*Task, error) {
	t, err := store.ReadJSON[Task](path)
	// A later format comes first, since it may be the reason why the file cannot be decoded.
	if tooNew := store.CheckFormat(path, t.Format); tooNew != nil {
		return &t, tooNew
	}
	return &t, err
}

// All lists the tasks, the latest first, with an error for those that cannot be read.
func (s Store) All() ([]*Task, error) {
	entries, _ := os.ReadDir(s.Home.Path(dir)) // a home with no such folder has no tasks
	var tasks []*Task
	var unread error
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		if t, err := read(s.Home.Path(dir, entry.Name())); err == nil {
			tasks = append(tasks, t)
		} else {
			unread = errors.Join(unread, err)
		}
	}
	slices.SortFunc(tasks, func(a, b *Task) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return tasks, unread
}

// Find resolves a key, or a tail of one, to a task that exists. The project's own come first.
func (s Store) Find(tail string) (*Task, error) {
	for _, prefix := range []string{s.Project + ":", ""} {
		if t, err := s.match(prefix, tail); t != nil || err != nil {
			return t, err
		}
	}
	return nil, fault.Usage("there is no task %q", tail).Next("see `synod task list`")
}

// Open is Find within the project, and makes up a new task if there is none.
func (s Store) Open(tail string) (*Task, error) {
	if err := checkKey(tail); err != nil {
		return nil, err
	}
	if t, err := s.match(s.Project+":", tail); t != nil || err != nil {
		return t, err
	}
	return &Task{Format: run.Format, Key: s.complete(tail)}, nil
}

func checkKey(tail string) error {
	if len(tail) > maxKeyLength {
		return fault.Usage("the task's key has %d bytes, and may have at most %d", len(tail), maxKeyLength).
			Next("choose a shorter one")
	}
	parts := strings.Split(tail, ":")
	malformed := func(part string) bool { return part == "" || notInKey.MatchString(part) }
	if len(parts) > keyParts || slices.ContainsFunc(parts, malformed) {
		return fault.Usage("%q is no task key", tail).
			Next("write project:group:id or a tail of it, in letters, digits and . _ - / # +")
	}
	return nil
}

// Generated is the task of a run that was given no key.
func (s Store) Generated(taskType, runID string) *Task {
	return &Task{Format: run.Format, Key: s.complete(notInKey.ReplaceAllString(taskType, "-") + ":" + runID)}
}

func (s Store) complete(tail string) string {
	missing := max(keyParts-1-strings.Count(tail, ":"), 0)
	return strings.Join(append([]string{s.Project, defaultGroup}[:missing], tail), ":")
}

func (s Store) match(prefix, tail string) (*Task, error) {
	if t, err := read(s.path(s.complete(tail))); !errors.Is(err, fs.ErrNotExist) {
		return t, err
	}
	tasks, _ := s.All() // a damaged task must not block the others; `task list` names it
	tasks = slices.DeleteFunc(tasks, func(t *Task) bool {
		return !strings.HasPrefix(t.Key, prefix) || !strings.HasSuffix(t.Key, ":"+tail)
	})
	if len(tasks) > 1 {
		keys := make([]string, len(tasks))
		for i, t := range tasks {
			keys[i] = t.Key
		}
		return nil, fault.Usage("%q could be any of %s", tail, text.Capped(keys, 5)).Next("give more of the key")
	}
	if len(tasks) == 0 {
		return nil, nil
	}
	return tasks[0], nil
}

// Join adds a run, and what it brought, to the stored task. Runs may start at the same moment.
func (s Store) Join(ctx context.Context, spec *frozen.Spec, related []string) error {
	unlock, err := store.Lock(ctx, s.Home.Path(dir+".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	t, err := read(s.path(spec.Task))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	t.Format = run.Format
	t.Key = spec.Task
	t.UpdatedAt = spec.CreatedAt
	if spec.Brief != "" {
		t.Brief, t.BriefSHA256 = spec.Brief, spec.BriefSHA256()
	}
	t.Directives = text.Union(t.Directives, spec.Directives)
	t.Related = text.Union(t.Related, related)
	t.RunIDs = append(t.RunIDs, spec.ID)
	inputs := spec.Inputs
	if spec.Revision() != nil { // its logs and threads are out of date once it is pushed
		inputs = nil
	}
	for _, input := range inputs {
		t.Inputs = slices.DeleteFunc(t.Inputs, func(old Input) bool { return old.Name == input.Name })
		t.Inputs = append(t.Inputs, Input{input, spec.ID})
	}
	return store.WriteJSON(s.path(t.Key), t)
}
