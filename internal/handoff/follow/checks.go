package follow

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/handoff"
)

// checkPatience is how long a red check waits for the others, for the base's, or for its own second try to show.
const checkPatience = 30 * time.Minute

// Tally counts the forge's checks on one commit.
type Tally struct {
	Passed    int `json:"passed"`
	Failed    int `json:"failed"`
	Pending   int `json:"pending"`
	Cancelled int `json:"cancelled"`
}

// Count adds a check. One that was skipped counts as nothing.
func (t *Tally) Count(state handoff.CheckState) {
	switch state {
	case handoff.CheckPassed:
		t.Passed++
	case handoff.CheckFailed:
		t.Failed++
	case handoff.CheckPending:
		t.Pending++
	case handoff.CheckCancelled:
		t.Cancelled++
	case handoff.CheckSkipped:
	}
}

func (t Tally) String() string {
	var parts []string
	add := func(count int, word string) {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", word))
		}
	}
	add(t.Failed, "failed")
	add(t.Cancelled, "cancelled")
	add(t.Pending, "pending")
	add(t.Passed, "passed")
	if len(parts) == 0 {
		return "none reported"
	}
	return strings.Join(parts, ", ")
}

// PolledCheck is the latest try of one of the forge's checks.
type PolledCheck struct {
	Name  string             `json:"name"`
	Try   string             `json:"try"`
	State handoff.CheckState `json:"state"`
	// CanRerun means that it is a job of the forge's own.
	CanRerun bool `json:"canRerun,omitempty"`
	// OnBase is the state of the check of that name on the tip of the base, if that has one.
	OnBase handoff.CheckState `json:"onBase,omitempty"`
}

// RedCheck is a check that has failed on the head, with what has been done about it.
type RedCheck struct {
	PolledCheck
	// Since is when it was first seen to fail, or when synod had it run again.
	Since time.Time `json:"since"`
	// RerunOf is the try that synod had run again.
	RerunOf string `json:"rerunOf,omitempty"`
	// Left means that synod does no more about it on this head.
	Left bool `json:"left,omitempty"`
}

// Local is what the project's own checks have shown on this machine.
type Local struct {
	Head Trial `json:"head,omitzero"`
	Base Trial `json:"base,omitzero"`
}

// Trial is one run of the project's checks.
type Trial struct {
	Commit string `json:"commit"`
	// Ran is false if they gave no result, as when the set-up has failed.
	Ran     bool     `json:"ran,omitempty"`
	Failing []string `json:"failing,omitempty"`
}

// reproduces reports whether a check fails here on the head, and passes on the base.
func (l Local) reproduces() bool {
	passesOnBase := func(check string) bool { return !slices.Contains(l.Base.Failing, check) }
	return l.Base.Ran && slices.ContainsFunc(l.Head.Failing, passesOnBase)
}

// failsOnBoth reports whether all that fails here on the head fails on the base too.
func (l Local) failsOnBoth() bool { return len(l.Head.Failing) > 0 && l.Base.Ran && !l.reproduces() }

func (s *State) observeChecks(poll Poll, now time.Time) {
	s.Tally = poll.Tally
	var red []RedCheck
	for _, polled := range poll.Checks {
		check, known := s.redCheck(polled.Name)
		switch {
		case known && polled.State == handoff.CheckPassed:
			s.Tell(now, "The check %q has passed on %.10s in another try, so nothing was fixed for it.", polled.Name, s.Head)
		case known:
			check.PolledCheck = polled
			red = append(red, *check)
		case polled.State == handoff.CheckFailed:
			s.Tell(now, "The check %q has failed on %.10s.", polled.Name, s.Head)
			red = append(red, RedCheck{PolledCheck: polled, Since: now})
		}
	}
	s.Red = red
	if s.Tally.Cancelled > 0 && s.Tally.Pending == 0 {
		s.Alert(now, "A check on %.10s was cancelled, which says nothing about the code. Run it again on the forge.", s.Head)
	}
}

func (s *State) redCheck(name string) (*RedCheck, bool) {
	i := slices.IndexFunc(s.Red, func(check RedCheck) bool { return check.Name == name })
	if i < 0 {
		return nil, false
	}
	return &s.Red[i], true
}

// LatestTry is the id of a red check's latest try.
func (s *State) LatestTry(name string) string {
	check, known := s.redCheck(name)
	if !known {
		return ""
	}
	return check.Try
}

// suspects are the red checks for which the pull request may be to blame, once there is no reason to wait.
func (s *State) suspects(now time.Time) []*RedCheck {
	var suspects []*RedCheck
	for i := range s.Red {
		check := &s.Red[i]
		patient := now.Sub(check.Since) < checkPatience
		switch {
		case check.Left, check.State != handoff.CheckFailed:
		case check.OnBase == handoff.CheckFailed:
			s.Alert(now, "The check %q fails on the base too, at %.10s, so synod starts no fix for it.", check.Name, s.Base)
		case check.Try == check.RerunOf && !patient:
			s.leave(check, now, "the forge has not run it again")
		case check.Try == check.RerunOf:
		case patient && (check.OnBase == handoff.CheckPending || s.Tally.Pending > 0): // one revision can take them all
		default:
			suspects = append(suspects, check)
		}
	}
	return suspects
}

// triage finds the step that tells a fault of the pull request from a flake or a broken base. If none is left to take,
// it names the checks that are to be fixed.
func (s *State) triage(now time.Time) (step Step, toFix []string) {
	suspects := s.suspects(now)
	switch {
	case len(suspects) == 0:
		return Step{}, nil
	case s.Local.Head.Commit == "":
		return Step{Kind: TryHead, Commit: s.Head}, nil
	case len(s.Local.Head.Failing) > 0 && s.Local.Base.Commit != s.Base:
		return Step{Kind: TryBase, Commit: s.Base}, nil
	}
	var toRerun []string
	for _, check := range suspects {
		switch {
		case s.Local.failsOnBoth() && check.OnBase != handoff.CheckPassed:
			s.Alert(now, "The check %q has failed, but the project's checks fail on the base too, at %.10s, "+
				"so synod starts no fix for it.", check.Name, s.Base)
		case s.Local.reproduces(), check.RerunOf != "":
			toFix = append(toFix, check.Name)
		case check.CanRerun:
			toRerun = append(toRerun, check.Name)
		default:
			s.leave(check, now, "synod could neither reproduce that nor have it run again, so it may be a flake")
		}
	}
	if len(toRerun) > 0 {
		return Step{Kind: Rerun, Checks: toRerun}, nil
	}
	return Step{}, toFix
}

func (s *State) leave(check *RedCheck, now time.Time, why string) {
	check.Left = true
	s.Alert(now, "The check %q is left to you on %.10s: %s. `synod revise --from-pr` takes it as work.",
		check.Name, s.Head, why)
}

// Reran notes that the forge was asked to run a check again. refusal is why it would not, if so.
func (s *State) Reran(name, refusal string, now time.Time) {
	check, known := s.redCheck(name)
	switch {
	case !known:
	case refusal != "":
		s.leave(check, now, "it may be a flake, and the forge would not run it again ("+refusal+")")
	default:
		check.RerunOf = check.Try
		check.Since = now
		s.QuietPolls = 0
		s.Tell(now, "The check %q was not reproduced here on %.10s, so it runs again on the forge.", name, s.Head)
	}
}
