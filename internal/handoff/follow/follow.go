// Package follow has the data and the rules of a run that stays with a pull request until it is merged or closed.
// That run calls no agent itself. It polls the forge, and starts another run for each piece of work.
// Workflows replay through this package, so it does no I/O, and a change of behaviour belongs behind GetVersion.
//
// Its JSON names are stored in run folders and workflow histories: add to them, and never rename or remove one.
package follow

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
)

// The limits that keep the state small, however long the pull request stays open.
const (
	MaxChecks   = 100
	MaxComments = 200
	MaxOthers   = 20
	maxEvents   = 100
	// maxNamed bounds the names in one sentence.
	maxNamed = 5
)

// Spec is what intake freezes for a run that follows a pull request, or that is to start one.
type Spec struct {
	// Settings are the flags that each run which it starts is given.
	Settings []Setting `json:"settings,omitempty"`
	// The rest is set only for the run that follows.
	Pull  handoff.Pull  `json:"pull,omitzero"`
	Route handoff.Route `json:"route,omitzero"`
	Start State         `json:"start,omitzero"`
}

// Setting is a flag that overrides the config. Its name has no dashes in front.
type Setting struct {
	Flag  string `json:"flag"`
	Value string `json:"value"`
}

// State is what is known of the pull request, and what has been done about it.
type State struct {
	URL    string            `json:"url,omitempty"`
	Status handoff.PullState `json:"status,omitempty"`
	// Head is the commit that synod has pushed, or that the user has accepted. Base is the tip of the base branch.
	Head     string    `json:"head,omitempty"`
	Base     string    `json:"base,omitempty"`
	PolledAt time.Time `json:"polledAt,omitzero"`
	// QuietPolls counts the polls in a row that found no change, and FailedPolls those that failed.
	QuietPolls  int `json:"quietPolls,omitempty"`
	FailedPolls int `json:"failedPolls,omitempty"`
	// Digest stands for all that the last poll saw.
	Digest string `json:"digest,omitempty"`

	OnHead
	Comments []Comment `json:"comments,omitempty"`
	// Others holds the latest comments of people who have no write access.
	Others run.Ref `json:"others,omitzero"`
	// Moved is set while the head is a commit that somebody else has pushed.
	Moved Move `json:"moved,omitzero"`

	// Revisions counts those that were started in the pull request's whole life.
	Revisions int `json:"revisions,omitempty"`
	// Steps counts the runs that this one has tried to start, and Active is the one that is under way.
	Steps  int     `json:"steps,omitempty"`
	Active *Active `json:"active,omitempty"`
	Events []Event `json:"events,omitempty"`
	// Alerts counts the events of which the user is notified.
	Alerts int `json:"alerts,omitempty"`

	// Successor is all that a ship has of this state: the run that follows its pull request.
	Successor string `json:"successor,omitempty"`
}

// OnHead is what holds only for the current head.
type OnHead struct {
	// Tally counts the forge's checks, and Red has those that have failed.
	Tally Tally      `json:"checks,omitzero"`
	Red   []RedCheck `json:"red,omitempty"`
	Local Local      `json:"local,omitzero"`
	// Conflicts are the files in which the head conflicts with the base. SyncTried means that a revision has failed to
	// resolve them.
	Conflicts []string `json:"conflicts,omitempty"`
	SyncTried bool     `json:"syncTried,omitempty"`
}

// Move is a push by somebody else, with the question about it once that has been asked.
type Move struct {
	Commit   string `json:"commit"`
	Question string `json:"question,omitempty"`
}

// The answers to the question about a Move.
const (
	Continue = "continue"
	Stop     = "stop"
)

// ReadAnswer takes nothing but a plain word for an answer to that question.
func ReadAnswer(answer string) (goOn, isClear bool) {
	word := strings.ToLower(strings.Trim(answer, " \t\r\n.!\"'`"))
	goOn = slices.Contains([]string{Continue, "yes", "y", "go on"}, word)
	return goOn, goOn || slices.Contains([]string{Stop, "no", "n"}, word)
}

// Active is a run that was started for a step, and has not ended.
type Active struct {
	Step
	Run string `json:"run"`
	// Needs says what it waits for a person to do, and Next is the command for that.
	Needs string `json:"needs,omitempty"`
	Next  string `json:"next,omitempty"`
	// Cancelled means that it has been told to stop.
	Cancelled bool `json:"cancelled,omitempty"`
}

// Event is a line of the pull request's story.
type Event struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
	// ForUser means that synod leaves the matter to the user.
	ForUser bool `json:"forUser,omitempty"`
}

// Tell adds an event, unless the story has one in the same words.
func (s *State) Tell(at time.Time, format string, args ...any) {
	s.add(Event{At: at, Text: fmt.Sprintf(format, args...)})
}

// Alert is Tell for something that synod leaves to the user.
func (s *State) Alert(at time.Time, format string, args ...any) {
	if s.add(Event{At: at, Text: fmt.Sprintf(format, args...), ForUser: true}) {
		s.Alerts++
	}
}

func (s *State) add(event Event) bool {
	if slices.ContainsFunc(s.Events, func(told Event) bool { return told.Text == event.Text }) {
		return false
	}
	s.Events = append(s.Events, event)
	s.Events = s.Events[max(len(s.Events)-maxEvents, 0):]
	return true
}

// Over reports whether the pull request has been merged or closed.
func (s *State) Over() bool { return s.Status == handoff.PullMerged || s.Status == handoff.PullClosed }

// Carried is the state in which a later run takes up the same pull request. The revisions still count, a reply that is
// due is still sent, and what was left to the user is not paid for again.
func (s *State) Carried() State {
	next := State{Revisions: s.Revisions}
	for _, comment := range s.Comments {
		if comment.Status == Fixed || comment.Status == LeftToUser {
			next.Comments = append(next.Comments, comment)
		}
	}
	return next
}

// Record is a followed pull request as a run's record shows it.
type Record struct {
	Number int               `json:"number"`
	URL    string            `json:"url"`
	Status handoff.PullState `json:"status"`
	Head   string            `json:"head"`
	// PolledAt is when the forge last answered.
	PolledAt  time.Time        `json:"polledAt,omitzero"`
	Checks    Tally            `json:"checks"`
	Conflicts run.List[string] `json:"conflicts"`
	// Push means that pushes were approved in advance.
	Push         bool    `json:"push"`
	Revisions    int     `json:"revisions"`
	MaxRevisions int     `json:"maxRevisions"`
	Active       *Active `json:"active,omitempty"`
	// Events has the latest, the oldest first. Alerts counts all that were left to the user.
	Events run.List[Event] `json:"events"`
	Alerts int             `json:"alerts"`
	// Others are the latest comments of people who have no write access. They start nothing.
	Others run.List[Other] `json:"others"`
}
