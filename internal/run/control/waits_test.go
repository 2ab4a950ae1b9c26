package control

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestAResumeEndsOnlyTheWaitsThatItCan(t *testing.T) {
	answer := Wait{For: run.ForAnswer, Worker: "a", Question: "q1"}
	approval := Wait{For: run.ForApproval}
	c := Controls{Paused: true, Held: []string{"s"}, Waits: []Wait{answer, {For: run.ForLogin, Worker: "b"}, approval}}

	c.Resume(Resume{})
	want := Controls{Revision: 1, Waits: []Wait{answer, approval}}
	require.Equal(t, want, c)
	c.Resume(Resume{})
	require.Equal(t, want, c, "a second one changes nothing")

	c.Resume(Resume{Without: []string{"a"}})
	require.Equal(t, Controls{Revision: 2, Waits: []Wait{approval}, Excused: []string{"a"}, LeftOut: []string{"a"}}, c)
}

func TestPausingAStageEndsOnlyItsWaitForTheSetUp(t *testing.T) {
	other := Wait{For: run.ForSetup, Stage: "other"}
	c := Controls{Waits: []Wait{{For: run.ForSetup, Stage: "s"}, other}}
	c.Pause(Pause{Stage: "s"})
	c.Pause(Pause{Stage: "s"})
	require.Equal(t, Controls{Revision: 1, Held: []string{"s"}, Waits: []Wait{other}}, c)
}

func TestAWaitThatTheUserHasDealtWithIsNotOpened(t *testing.T) {
	c := Controls{Questions: []run.Question{{ID: "q1", Answer: new("yes")}}}
	login := Wait{For: run.ForLogin, Worker: "a"}
	c.Post(Change{Opens: []Wait{
		{For: run.ForAnswer, Question: "q1"}, {For: run.ForEdits, Stage: "s"}, {For: run.ForBudget}, login,
	}})
	require.Equal(t, []Wait{login}, c.Waits)
	require.Equal(t, 1, c.Revision)
}

func TestOneAnswerFreesEverySeatThatAskedTheSame(t *testing.T) {
	var c Controls
	c.Post(Change{Asks: []run.Question{{Text: "Which port?", AskedBy: []string{"a"}}}})
	c.Post(Change{
		Asks:  []run.Question{{Text: "which PORT?", AskedBy: []string{"b"}, Blocking: true}},
		Opens: []Wait{{For: run.ForAnswer, Worker: "a", Question: "q1"}, {For: run.ForAnswer, Worker: "b", Question: "q1"}},
	})
	require.Equal(t, []run.Question{{ID: "q1", Text: "Which port?", Blocking: true, AskedBy: []string{"a", "b"}}}, c.Questions)
	require.Len(t, c.Waits, 2)

	answer := AnswerQuestion{Question: "q1", Text: "80"}
	c.Answer(answer)
	require.Empty(t, c.Waits)
	require.NoError(t, c.CheckAnswer(answer), "it may be sent twice")
	require.EqualError(t, c.CheckAnswer(AnswerQuestion{Question: "q1", Text: "81"}), "q1 has been answered already")
}

func TestWaivingAllItsCriteriaAnswersAQuestion(t *testing.T) {
	var c Controls
	c.Post(Change{
		Asks:  []run.Question{{Text: "Are these met?", Criteria: []string{"c1", "c2"}}},
		Opens: []Wait{{For: run.ForAnswer, Stage: "s", Question: "q1"}},
	})
	c.Waive(Waive{Waiver: run.Waiver{ID: "c1", Reason: "later"}})
	c.Waive(Waive{Waiver: run.Waiver{ID: "c2", Stage: "other", Reason: "elsewhere"}})
	require.Len(t, c.Waits, 1)

	c.Waive(Waive{Waiver: run.Waiver{ID: "c2", Stage: "s", Reason: "by hand"}})
	require.Empty(t, c.Waits)
	require.Equal(t, "I waive c1: later\nI waive c2: by hand", *c.Questions[0].Answer)
}
