// Package queue keeps, in the home, the commits that wait for an automatic review, what became of earlier ones,
// and what those have cost. The workflow's history has none of this, so it outlasts the workflow.
package queue

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const (
	pendingDir = "pending-reviews"
	logFile    = "auto-reviews.json"
	// kept is how long the log remembers a branch that has no new commit, and a review.
	kept = 30 * 24 * time.Hour
)

// Pending is a branch with commits that wait. Its file has the shell's secrets, and goes when the review starts.
type Pending struct {
	Key autoreview.Key `json:"key"`
	// Repository is the worktree of the last commit, with that commit's branch.
	Repository run.Repository `json:"repository"`
	// At is when the last commit was reported.
	At    time.Time     `json:"at"`
	Quiet time.Duration `json:"quiet"`
	// Server names the daemon that has the workflow.
	Server string           `json:"server"`
	Shell  proc.Environment `json:"shell"`
}

func pendingFile(home store.Home, key autoreview.Key) string {
	return home.Path(pendingDir, filepath.Base(string(key))+".json")
}

// Find returns the branch's waiting commits, if it has any.
func Find(home store.Home, key autoreview.Key) (Pending, bool) {
	pending, err := store.ReadJSON[Pending](pendingFile(home, key))
	return pending, err == nil
}

// All lists the branches that wait, in all repositories.
func All(home store.Home) []Pending {
	entries, _ := os.ReadDir(home.Path(pendingDir)) // most homes have none
	var all []Pending
	for _, entry := range entries {
		if pending, found := Find(home, autoreview.Key(strings.TrimSuffix(entry.Name(), ".json"))); found {
			all = append(all, pending)
		}
	}
	return all
}

func in(home store.Home, repo run.Repository) []Pending {
	return slices.DeleteFunc(All(home), func(p Pending) bool { return p.Repository.GitDir != repo.GitDir })
}

// Log is the automatic reviews of one repository.
type Log struct {
	Branches map[autoreview.Key]*Branch `json:"branches"`
	Reviews  []Review                   `json:"reviews"`

	home store.Home
	path string
}

// Branch says what became of a branch's last commits.
type Branch struct {
	Name    string    `json:"name"`
	Updated time.Time `json:"updated"`
	// First is the earliest commit that no review has covered.
	First string `json:"first,omitempty"`
	// Run is the review of the last commits, if one was started. If not, Notice says why.
	Run    string `json:"run,omitempty"`
	Notice Notice `json:"notice,omitzero"`
}

// Notice says why commits have no review.
type Notice struct {
	Kind   Kind   `json:"kind"`
	Reason string `json:"reason"`
	Next   string `json:"next,omitempty"`
	// Until is when a postponed review starts.
	Until time.Time `json:"until,omitzero"`
}

// Kind sorts notices.
type Kind string

// The kinds of notice.
const (
	Waiting   Kind = "waiting"
	Skipped   Kind = "skipped"
	Postponed Kind = "postponed"
	Failed    Kind = "failed"
)

// NeedsAttention reports whether the user has to act to get the review today.
func (n Notice) NeedsAttention() bool { return n.Kind == Postponed || n.Kind == Failed }

func logPath(home store.Home, key autoreview.Key) string {
	repo, _, _ := strings.Cut(filepath.Base(string(key)), "-")
	return home.Path("repos", repo, logFile)
}

// Read returns the log of the repository that the branch is in.
func Read(home store.Home, key autoreview.Key) (*Log, error) {
	path := logPath(home, key)
	log, err := store.ReadOptional[Log](path)
	if err != nil {
		// To start anew would forget what was spent today.
		return nil, fault.Advise(err, "delete that file, which resets today's budget")
	}
	if log.Branches == nil {
		log.Branches = map[autoreview.Key]*Branch{}
	}
	log.home = home
	log.path = path
	return &log, nil
}

// Update changes the log under the repository's lock, which also guards its pending branches.
// The log is saved also if change fails.
func Update(ctx context.Context, home store.Home, key autoreview.Key, change func(*Log) error) error {
	unlock, err := store.Lock(ctx, logPath(home, key)+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	log, err := Read(home, key)
	if err != nil {
		return err
	}
	err = change(log)
	return errors.Join(err, log.save())
}

func (l *Log) save() error {
	isOld := func(t time.Time) bool { return time.Since(t) > kept }
	maps.DeleteFunc(l.Branches, func(_ autoreview.Key, b *Branch) bool { return isOld(b.Updated) })
	l.Reviews = slices.DeleteFunc(l.Reviews, func(r Review) bool { return isOld(r.Started) })
	return store.WriteJSON(l.path, l)
}

// Branch returns the entry of a branch that is about to change.
func (l *Log) Branch(p Pending) *Branch {
	if l.Branches[p.Key] == nil {
		l.Branches[p.Key] = &Branch{Name: p.Repository.Branch}
	}
	l.Branches[p.Key].Updated = time.Now()
	return l.Branches[p.Key]
}

// Add has the branch wait, with the environment of this commit in place of an earlier one's.
func (l *Log) Add(p Pending) error { return store.WriteJSON(pendingFile(l.home, p.Key), p) }

// Close ends a branch's wait without a review.
func (l *Log) Close(p Pending, notice Notice) error {
	branch := l.Branch(p)
	branch.Run = ""
	branch.Notice = notice
	if notice.Kind == Skipped {
		branch.First = ""
	}
	return store.Remove(pendingFile(l.home, p.Key))
}

// Drop ends a branch's wait, unless a later commit than p's has come. It needs no log, which may be what is wrong.
func Drop(ctx context.Context, home store.Home, p Pending, notice Notice) error {
	unlock, err := store.Lock(ctx, logPath(home, p.Key)+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if current, found := Find(home, p.Key); !found || !current.At.Equal(p.At) {
		return nil
	}
	log, err := Read(home, p.Key)
	if err != nil {
		return store.Remove(pendingFile(home, p.Key))
	}
	return errors.Join(log.Close(p, notice), log.save())
}

// SetQuiet gives the repository's waiting branches another quiet period, and returns them.
func SetQuiet(ctx context.Context, home store.Home, repo run.Repository, quiet time.Duration) ([]Pending, error) {
	var waiting []Pending
	err := Update(ctx, home, autoreview.KeyOf(repo, ""), func(log *Log) (err error) {
		waiting = in(home, repo)
		for i := range waiting {
			waiting[i].Quiet = quiet
			err = errors.Join(err, log.Add(waiting[i]))
		}
		return err
	})
	return waiting, err
}

// Clear drops all that waits in a repository, and returns it. What has been spent today is kept.
func Clear(ctx context.Context, home store.Home, repo run.Repository) ([]Pending, error) {
	key := autoreview.KeyOf(repo, "")
	unlock, err := store.Lock(ctx, logPath(home, key)+".lock")
	if err != nil {
		return nil, err
	}
	defer unlock()
	dropped := in(home, repo)
	for _, pending := range dropped {
		if err := store.Remove(pendingFile(home, pending.Key)); err != nil {
			return nil, err
		}
	}
	log, err := Read(home, key)
	if err != nil {
		return dropped, err
	}
	clear(log.Branches)
	return dropped, log.save()
}
