package stophook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const (
	// stateDir is the hook's folder, in the home and in that of each repository.
	stateDir = "stop-hook"
	// sessionLifetime is how long the file of a conversation that has gone quiet is kept.
	sessionLifetime = 30 * 24 * time.Hour
)

// session is what the hook remembers of one conversation.
type session struct {
	// Working means that the agent has not been let go since the last prompt.
	Working bool `json:"working"`
	// Repository is where the turn began, and Tree the files as they were then. Tree is empty if they are not known.
	Repository run.Repository `json:"repository"`
	Tree       string         `json:"tree"`
	// Rounds counts how often the agent has been sent back since the last prompt.
	Rounds int `json:"rounds"`
	// Heading is the first line of what the agent was last sent back with.
	Heading string `json:"heading"`
	// Told has the digests of the notices that the user has had, and needs only once.
	Told []string `json:"told"`

	path string
}

// loadSession starts afresh if the file is missing or damaged. The rounds stay bounded, since none begins unless saved.
func loadSession(home store.Home, cli, id string) *session {
	path := home.Path(stateDir, run.Digest([]byte(cli + " " + id))[:32]+".json")
	s, err := store.ReadJSON[session](path)
	if err != nil {
		forgetOldSessions(filepath.Dir(path))
		s = session{}
	}
	s.path = path
	return &s
}

func (s *session) save() error { return store.WriteJSON(s.path, s) }

// echoes reports whether a prompt is the hook's own message, which gemini passes on as if the user had typed it.
func (s *session) echoes(prompt string) bool {
	return s.Heading != "" && strings.Contains(prompt, s.Heading)
}

// letGo ends the turn on these files.
func (s *session) letGo(tree string) {
	s.Working = false
	s.Tree = tree
	s.Heading = ""
}

// once returns a notice the first time, and nothing after that.
func (s *session) once(notice string) string {
	digest := run.ShortDigest(notice)
	if notice == "" || slices.Contains(s.Told, digest) {
		return ""
	}
	s.Told = append(s.Told, digest)
	return notice
}

func forgetOldSessions(dir string) {
	entries, _ := os.ReadDir(dir) // there may be none yet
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > sessionLifetime {
			_ = store.RemoveAll(filepath.Join(dir, entry.Name())) // the next new session tries again
		}
	}
}
