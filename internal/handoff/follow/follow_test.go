package follow

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
)

// story takes a state through polls and steps.
type story struct {
	*testing.T
	State
	poll   Poll
	policy run.FollowPolicy
	now    time.Time
}

func newStory(t *testing.T) *story {
	return &story{
		T: t, State: State{Head: "head"}, now: time.Unix(0, 0),
		poll:   Poll{Status: handoff.PullOpen, Head: "head", Base: "base"},
		policy: run.FollowPolicy{MaxRevisions: 3},
	}
}

func (s *story) red(try string, onBase handoff.CheckState) {
	s.poll.Tally = Tally{Failed: 1}
	s.poll.Checks = []PolledCheck{{Name: "ci", Try: try, State: handoff.CheckFailed, CanRerun: true, OnBase: onBase}}
}

// expect polls, and checks the kind of the next step.
func (s *story) expect(kind Kind) Step {
	s.Helper()
	s.Observe(s.poll, s.now)
	step := s.Next(s.policy, s.now)
	require.Equal(s, kind, step.Kind)
	return step
}

// run is expect for a step whose run ends so.
func (s *story) run(kind Kind, outcome Outcome) Step {
	s.Helper()
	step := s.expect(kind)
	s.Steps++
	s.Started(step, fmt.Sprint("run", s.Steps), s.now)
	outcome.Closed = true
	s.Track(outcome, s.now)
	return step
}

func (s *story) alerted(words string) {
	s.Helper()
	last := s.Events[len(s.Events)-1]
	require.True(s, last.ForUser)
	require.Contains(s, last.Text, words)
}

func TestARedCheckThatFailsHereAndNotOnTheBaseIsFixed(t *testing.T) {
	s := newStory(t)
	s.red("1", handoff.CheckPassed)
	s.run(TryHead, Outcome{Failing: []string{"test"}})
	s.run(TryBase, Outcome{})
	require.Equal(t, []string{"ci"}, s.run(Revise, Outcome{Pushed: "fix"}).Checks)
	require.Equal(t, "fix", s.Head)
	require.Empty(t, s.Red)
}

func TestAFlakeBuysNoFix(t *testing.T) {
	s := newStory(t)
	s.red("1", handoff.CheckPassed)
	s.run(TryHead, Outcome{})
	s.expect(Rerun)
	s.Reran("ci", "", s.now)
	s.expect("") // the forge still shows the first try
	s.poll.Checks[0].Try, s.poll.Checks[0].State = "2", handoff.CheckPassed
	s.expect("")
	require.Empty(t, s.Red)
	require.Zero(t, s.Revisions)
}

func TestACheckThatFailsTwiceIsFixedOnce(t *testing.T) {
	s := newStory(t)
	s.red("1", "")
	s.run(TryHead, Outcome{})
	s.expect(Rerun)
	s.Reran("ci", "", s.now)
	s.red("2", "")
	s.run(Revise, Outcome{Shortfall: "its gate has failed"})
	s.alerted("Nothing was pushed")
	// A check that flips gets no new tries.
	s.poll.Checks[0].State = handoff.CheckPending
	s.expect("")
	s.red("3", "")
	s.expect("")
}

func TestABrokenBaseBuysNoFixUntilItIsRepaired(t *testing.T) {
	s := newStory(t)
	s.red("1", handoff.CheckFailed)
	s.expect("")
	s.expect("")
	s.alerted("fails on the base too")
	require.Equal(t, 1, s.Alerts)

	s.red("1", "")
	s.run(TryHead, Outcome{Failing: []string{"test"}})
	s.run(TryBase, Outcome{Failing: []string{"test"}})
	s.expect("")
	s.alerted("the project's checks fail on the base too")

	s.poll.Base = "repaired"
	s.run(TryBase, Outcome{})
	s.expect(Revise)
}

func TestChecksThatFailOnlyOnThisMachineSayNothing(t *testing.T) {
	s := newStory(t)
	s.red("1", handoff.CheckPassed)
	s.run(TryHead, Outcome{Failing: []string{"test"}})
	s.run(TryBase, Outcome{Failing: []string{"test"}})
	s.expect(Rerun)
}

func TestARedCheckWaitsForTheOthersButNotForEver(t *testing.T) {
	s := newStory(t)
	s.red("1", handoff.CheckPassed)
	s.poll.Tally.Pending = 1
	s.expect("")
	s.now = s.now.Add(checkPatience)
	s.run(TryHead, Outcome{Shortfall: "the set-up has failed"})
	s.expect(Rerun)
	s.Reran("ci", "", s.now)
	s.now = s.now.Add(checkPatience)
	s.expect("")
	s.alerted("the forge has not run it again")
}

func TestACancelledCheckOrOneThatCannotBeTriedStartsNoFix(t *testing.T) {
	s := newStory(t)
	s.poll.Tally = Tally{Cancelled: 1}
	s.expect("")
	s.alerted("was cancelled")
	s.red("1", "")
	s.poll.Checks[0].CanRerun = false
	s.run(TryHead, Outcome{})
	s.expect("")
	s.alerted("may be a flake")
	require.Equal(t, "none reported", Tally{}.String())
}

func TestCommentsAreVotedOnThenFixedOrAnswered(t *testing.T) {
	s := newStory(t)
	for _, key := range []string{"true", "false", "thanks", "again", "waived"} {
		s.poll.Comments = append(s.poll.Comments, Comment{Key: key, Author: key, Status: New, Again: key == "again"})
	}
	s.run(Vote, Outcome{Confirmed: []string{"true", "waived"}, Refuted: []string{"false", "again"}})
	require.Equal(t, "false", s.expect(Reply).Comments[0].Key)
	s.Replied("false", "", s.now)
	require.Len(t, s.run(Revise, Outcome{Pushed: "fix", Confirmed: []string{"true"}}).Comments, 2)
	s.poll.Head = "fix"
	require.Equal(t, []Comment{{Key: "true", Author: "true", Status: Fixed, Vote: "run1", Revision: "run2"}}, s.expect(Reply).Comments)
	require.Len(t, s.Carried().Comments, 4, "a later run sends the reply, and pays for no vote again")
	s.Replied("true", "", s.now)
	s.expect("")
	require.Equal(t, 3, s.Alerts)
}

func TestRevisionsCountForThePullRequestsWholeLife(t *testing.T) {
	s := newStory(t)
	s.poll.Conflicts = []string{"a.go"}
	for i := range s.policy.MaxRevisions {
		pushed := fmt.Sprint("merge", i)
		require.True(t, s.run(Revise, Outcome{Pushed: pushed}).Sync)
		s.poll.Head = pushed
	}
	s.State = s.Carried()
	s.Head = s.poll.Head
	s.expect("")
	s.alerted("has had 3 of 3")
}

func TestAFailedMergeIsNotTriedAgainOnTheSameHead(t *testing.T) {
	s := newStory(t)
	s.poll.Conflicts = []string{"a.go"}
	s.NotStarted(s.expect(Revise), "no agent may change a.go", s.now)
	s.poll.Base = "later"
	s.expect("")
	require.Zero(t, s.Revisions)
}

func TestOnlyAPushBySomebodyElseIsAMove(t *testing.T) {
	s := newStory(t)
	s.poll.Conflicts = []string{"a.go"}
	s.Started(s.expect(Revise), "r", s.now)
	s.Observe(Poll{Status: handoff.PullOpen, Head: "merge", PushedBy: "r"}, s.now)
	require.False(t, s.Obsolete())
	s.Observe(Poll{Status: handoff.PullOpen, Head: "theirs"}, s.now)
	require.Equal(t, Move{Commit: "theirs"}, s.Moved)
	require.True(t, s.Obsolete())
	require.Equal(t, "head", s.Head)
}

func TestPollsSlowDownWhileNothingChanges(t *testing.T) {
	s := newStory(t)
	s.expect("")
	require.Equal(t, time.Minute, s.Pause(time.Minute))
	for range 100 {
		s.expect("")
	}
	require.Equal(t, 10*time.Minute, s.Pause(time.Minute))
	s.poll.Digest = "news"
	s.expect("")
	require.Equal(t, time.Minute, s.Pause(time.Minute))
}

func TestOnlyAPlainWordAnswersTheQuestionAboutAMove(t *testing.T) {
	for answer, want := range map[string][2]bool{
		"continue": {true, true}, " Yes.\n": {true, true}, "stop": {false, true},
		"do not continue": {false, false}, "continue?": {false, false},
	} {
		goOn, isClear := ReadAnswer(answer)
		require.Equal(t, want, [2]bool{goOn, isClear}, answer)
	}
}
