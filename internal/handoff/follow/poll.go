package follow

import (
	"time"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
)

// slowestPoll is how many times the usual pause a quiet pull request gets between two polls.
const slowestPoll = 10

// Poll is what one look at the forge and the remote has found.
type Poll struct {
	// Trouble is set instead of the rest if they did not answer.
	Trouble Trouble `json:"trouble,omitzero"`

	Status handoff.PullState `json:"status,omitempty"`
	Head   string            `json:"head,omitempty"`
	// PushedBy is the run of the same task that has pushed Head, if that is not the expected commit.
	PushedBy  string   `json:"pushedBy,omitempty"`
	Base      string   `json:"base,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`
	Tally     Tally    `json:"tally,omitzero"`
	// Checks are those that have failed, now or in an earlier try.
	Checks   []PolledCheck `json:"checks,omitempty"`
	Comments []Comment     `json:"comments,omitempty"`
	Others   run.Ref       `json:"others,omitzero"`
	// Digest changes whenever any of this does.
	Digest string `json:"digest,omitempty"`
}

// Trouble says why the forge or the remote did not answer.
type Trouble struct {
	Cause  Cause  `json:"cause"`
	Detail string `json:"detail"`
	// Until is when a rate limit ends, if the forge has said so.
	Until time.Time `json:"until,omitzero"`
}

// Cause is a kind of trouble.
type Cause string

// The kinds of trouble.
const (
	Login     Cause = "login"
	RateLimit Cause = "rate-limit"
	Failure   Cause = "failure"
	// Setup is a problem on this machine, such as a broken config, that will not pass by itself.
	Setup Cause = "setup"
)

// Observe takes in a poll that was answered.
func (s *State) Observe(poll Poll, now time.Time) {
	s.Status = poll.Status
	s.PolledAt = now
	s.FailedPolls = 0
	s.QuietPolls++
	if poll.Digest != s.Digest {
		s.QuietPolls = 0
	}
	s.Digest = poll.Digest
	if s.Over() {
		s.Tell(now, "The pull request was %s.", poll.Status)
		return
	}
	if !s.observeHead(poll, now) {
		return
	}
	s.Base = poll.Base
	s.Conflicts = poll.Conflicts
	s.observeChecks(poll, now)
	s.observeComments(poll.Comments)
	if poll.Others != s.Others && poll.Others.Path != "" {
		seen := now.Format(time.DateTime + " MST") // an event in the same words as another is dropped
		s.Alert(now, "Somebody without write access has commented (seen at %s). That starts nothing.", seen)
	}
	s.Others = poll.Others
}

// observeHead reports whether the rest of the poll is about a head that may be worked on.
func (s *State) observeHead(poll Poll, now time.Time) bool {
	switch {
	case poll.Head == s.Head:
		s.Moved = Move{}
		return true
	case s.Active != nil && poll.PushedBy == s.Active.Run: // its end will say so
		return false
	case poll.PushedBy != "":
		s.Tell(now, "Run %s has pushed %.10s.", poll.PushedBy, poll.Head)
		s.TakeHead(poll.Head)
		return true
	case poll.Head != s.Moved.Commit:
		s.Moved = Move{Commit: poll.Head}
		s.Tell(now, "Somebody else has moved the head from %.10s to %.10s.", s.Head, poll.Head)
	}
	return false
}

// TakeHead goes on from another commit. What was learnt of the last one no longer holds.
func (s *State) TakeHead(commit string) {
	s.Head = commit
	s.Moved = Move{}
	s.OnHead = OnHead{}
	s.QuietPolls = 0
	for i := range s.Comments {
		if s.Comments[i].Status == Confirmed || s.Comments[i].Status == Refuted {
			s.Comments[i].Status = New
		}
	}
}

// Obsolete reports whether the run that is under way works on something that is gone.
func (s *State) Obsolete() bool {
	return s.Active != nil && (s.Over() || s.Moved.Commit != "" || s.Active.Head != s.Head)
}

// Pause is how long to wait for the next poll. It grows while nothing changes, to stay within the forge's rate limit.
func (s *State) Pause(usual time.Duration) time.Duration {
	const quickPolls = 5
	factor := 1 + max(s.QuietPolls-quickPolls, 0) + s.FailedPolls
	return usual * time.Duration(min(factor, slowestPoll))
}

// Watched names the checks whose later tries are of interest, even if those pass.
func (s *State) Watched() []string {
	var names []string
	for _, check := range s.Red {
		names = append(names, check.Name)
	}
	return names
}
