package follow

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// Kind is a kind of step.
type Kind string

// The kinds of step. Reply and Rerun are calls to the forge, and each of the others starts a run.
const (
	Reply   Kind = "reply"
	Rerun   Kind = "rerun"
	TryHead Kind = "try-head"
	TryBase Kind = "try-base"
	Vote    Kind = "vote"
	Revise  Kind = "revise"
	// Begin is the step with which a ship hands its pull request to a run that follows it.
	Begin Kind = "begin"
)

// Step is one thing to do about a pull request. The zero value is nothing.
type Step struct {
	Kind Kind `json:"kind"`
	// Head and Base are the commits for which it was chosen. Commit is the one to run the checks on.
	Head   string `json:"head,omitempty"`
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Checks name checks on the forge.
	Checks   []string  `json:"checks,omitempty"`
	Comments []Comment `json:"comments,omitempty"`
	Sync     bool      `json:"sync,omitempty"`
}

// CallsAgents reports whether the step costs money.
func (s Step) CallsAgents() bool { return s.Kind == Vote || s.Kind == Revise }

// String says what the step's run is for, as words that can follow "to".
func (s Step) String() string {
	switch s.Kind {
	case TryHead:
		return fmt.Sprintf("run the project's checks on the head, %.10s", s.Commit)
	case TryBase:
		return fmt.Sprintf("run the project's checks on the base, %.10s", s.Commit)
	case Vote:
		return "vote on " + text.Count(len(s.Comments), "comment")
	case Revise:
		return strings.Join(s.work(), " and ")
	default:
		return string(s.Kind)
	}
}

func (s Step) work() []string {
	var work []string
	if s.Sync {
		work = append(work, "merge the base")
	}
	if len(s.Checks) > 0 {
		work = append(work, "fix "+text.Count(len(s.Checks), "check")+" ("+text.Capped(s.Checks, maxNamed)+")")
	}
	if len(s.Comments) > 0 {
		work = append(work, "meet "+text.Count(len(s.Comments), "comment"))
	}
	return work
}

// Next chooses the step to take while no run is under way. What is free comes first, and a revision last, so that one
// revision takes all the work there is. It also notes what has to be left to the user.
func (s *State) Next(policy run.FollowPolicy, now time.Time) Step {
	step := s.next(policy, now)
	if step.Kind != "" {
		step.Head, step.Base = s.Head, s.Base
	}
	return step
}

func (s *State) next(policy run.FollowPolicy, now time.Time) Step {
	if due := s.commentsThatAre(Fixed, Refuted); len(due) > 0 {
		return Step{Kind: Reply, Comments: due}
	}
	revision := Step{Kind: Revise, Sync: len(s.Conflicts) > 0 && !s.SyncTried}
	if len(s.Conflicts) == 0 { // or the checks will run again on the merge
		var triage Step
		triage, revision.Checks = s.triage(now)
		if triage.Kind != "" {
			return triage
		}
	}
	if unheard := s.commentsThatAre(New); len(unheard) > 0 {
		return Step{Kind: Vote, Comments: unheard}
	}
	revision.Comments = s.commentsThatAre(Confirmed)
	switch {
	case len(revision.work()) == 0:
		return Step{}
	case s.SyncTried && len(s.Conflicts) > 0: // no revision can pass its gate
		return Step{}
	case s.Revisions >= policy.MaxRevisions:
		s.Alert(now, "It would take a revision to %s on %.10s, and the pull request has had %d of %d. "+
			"Use `synod revise`, or cancel this run and follow again with a higher --max-revisions.",
			revision, s.Head, s.Revisions, policy.MaxRevisions)
		return Step{}
	default:
		return revision
	}
}

// StartRequest asks for the run of a step. However often it is made, it gives one run.
type StartRequest struct {
	// Run is the one that asks, and Number counts its requests.
	Run    string `json:"run"`
	Number int    `json:"number"`
	Step   Step   `json:"step"`
	// Budget is what the new run may spend. Zero leaves that to the config.
	Budget run.Amount `json:"budget,omitzero"`
}

// StartCommand is the hidden command that carries a StartRequest out.
const StartCommand = "__follow-step"

// Result is what came of a step. After Trouble it can be tried again, and after a Refusal it cannot.
type Result struct {
	Run     string  `json:"run,omitempty"`
	Trouble Trouble `json:"trouble,omitzero"`
	Refusal string  `json:"refusal,omitempty"`
}

// Started notes the run that takes a step.
func (s *State) Started(step Step, id string, now time.Time) {
	s.Active = &Active{Step: step, Run: id}
	if step.Kind == Revise {
		s.Revisions++
	}
	s.Tell(now, "Run %s was started to %s.", id, step)
}

// NotStarted leaves a step's work to the user, since its run was refused.
func (s *State) NotStarted(step Step, refusal string, now time.Time) {
	s.settle(step, "", Outcome{Shortfall: "its run did not start: " + refusal}, now)
}

// Outcome is how a run that was started for a step stands.
type Outcome struct {
	Closed bool `json:"closed,omitempty"`
	// Needs and Next are set while it waits for a person.
	Needs string `json:"needs,omitempty"`
	Next  string `json:"next,omitempty"`

	// Spent is what it has cost, and Unknown counts the calls that could not be held to its budget.
	Spent   run.Amount `json:"spent,omitzero"`
	Unknown int        `json:"unknown,omitempty"`
	// Shortfall says why it has no result, if it has none.
	Shortfall string `json:"shortfall,omitempty"`
	// Failing are the project's checks that have failed.
	Failing []string `json:"failing,omitempty"`
	// Confirmed and Refuted have the keys of comments. Those that a revision has met are in Confirmed.
	Confirmed []string `json:"confirmed,omitempty"`
	Refuted   []string `json:"refuted,omitempty"`
	// Pushed is the commit that a revision has pushed.
	Pushed string `json:"pushed,omitempty"`
}

// Track takes in how the run that is under way stands.
func (s *State) Track(outcome Outcome, now time.Time) {
	active := s.Active
	active.Needs, active.Next = outcome.Needs, outcome.Next
	if !outcome.Closed {
		return
	}
	s.Active = nil
	s.QuietPolls = 0
	if outcome.Pushed == "" && (active.Cancelled || active.Head != s.Head) {
		s.Tell(now, "Run %s has ended, and what it worked on has changed meanwhile.", active.Run)
		return
	}
	s.settle(active.Step, active.Run, outcome, now)
}

func (s *State) settle(step Step, id string, outcome Outcome, now time.Time) {
	trial := Trial{Commit: step.Commit, Ran: outcome.Shortfall == "", Failing: outcome.Failing}
	switch step.Kind {
	case TryHead:
		s.Local.Head = trial
		s.tellTrial(trial, outcome.Shortfall, now)
	case TryBase:
		s.Local.Base = trial
		s.tellTrial(trial, outcome.Shortfall, now)
	case Vote:
		s.settleVote(step, id, outcome, now)
	case Revise:
		s.settleRevision(step, id, outcome, now)
	case Reply, Rerun, Begin:
	}
}

func (s *State) tellTrial(trial Trial, shortfall string, now time.Time) {
	switch {
	case !trial.Ran:
		s.Tell(now, "The project's checks gave no result on %.10s, since %s.", trial.Commit, shortfall)
	case len(trial.Failing) == 0:
		s.Tell(now, "The project's checks pass on %.10s.", trial.Commit)
	default:
		s.Tell(now, "On %.10s, %s of the project's fail: %s.",
			trial.Commit, text.Count(len(trial.Failing), "check"), text.Capped(trial.Failing, maxNamed))
	}
}

func (s *State) settleVote(step Step, id string, outcome Outcome, now time.Time) {
	for _, voted := range step.Comments {
		comment, open := s.comment(voted.Key)
		if !open {
			continue
		}
		comment.Vote = id
		refuted := slices.Contains(outcome.Refuted, comment.Key)
		switch {
		case outcome.Shortfall != "":
			s.leaveComment(comment, now, outcome.Shortfall)
		case slices.Contains(outcome.Confirmed, comment.Key):
			comment.Status = Confirmed
			s.Tell(now, "Run %s has confirmed the %s.", id, comment)
		case refuted && comment.Again:
			s.leaveComment(comment, now, "run "+id+" refutes it, but synod has replied there before, and does not argue")
		case refuted:
			comment.Status = Refuted
		default:
			s.leaveComment(comment, now, "run "+id+" has neither confirmed nor refuted it")
		}
	}
}

// settleRevision never tries the same work on the same head twice.
func (s *State) settleRevision(step Step, id string, outcome Outcome, now time.Time) {
	if outcome.Pushed != "" {
		s.Tell(now, "Run %s has pushed %.10s.", id, outcome.Pushed)
		s.TakeHead(outcome.Pushed)
	} else {
		s.Alert(now, "Nothing was pushed to %s on %.10s, since %s. That work is left to you.",
			step, step.Head, outcome.Shortfall)
		s.SyncTried = s.SyncTried || step.Sync
	}
	for _, name := range step.Checks {
		if check, red := s.redCheck(name); red {
			check.Left = true
		}
	}
	for _, taken := range step.Comments {
		comment, open := s.comment(taken.Key)
		switch {
		case !open:
		case outcome.Pushed == "":
			comment.Status = LeftToUser
		case slices.Contains(outcome.Confirmed, comment.Key):
			comment.Status = Fixed
			comment.Revision = id
		default:
			s.leaveComment(comment, now, "run "+id+" has not shown that its commit meets it")
		}
	}
}
