package control

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func newRun(workflow string) Run {
	return Run{Workflow: workflow, Seats: run.Seats{{Name: "a", Role: run.Executor}}, Progress: &run.Progress{}}
}

func TestARefusalNamesItsCause(t *testing.T) {
	long := strings.Repeat("x", run.MaxSignalText+1)
	for want, c := range map[string]struct {
		workflow string
		payload  Payload
	}{
		"the answer is longer than 64 KB":  {run.WorkflowDeliberate, run.AnswerQuestion{Question: "q1", Text: long}},
		"the note is longer than 64 KB":    {run.WorkflowDeliberate, run.Reverify{Note: long}},
		"is longer than 1024 bytes":        {run.WorkflowShip, run.Approve{Option: long}},
		"larger than 512 KB":               {run.WorkflowSupervise, run.Amend{Checks: strings.Split(strings.Repeat(long+" ", 9), " ")}},
		"must be above zero, and at most":  {run.WorkflowShip, run.Resume{BudgetUSD: math.NaN()}},
		`no seat "b"`:                      {run.WorkflowShip, run.Resume{Without: []string{"b"}}},
		`no stage "s"`:                     {run.WorkflowShip, run.Pause{Stage: "s"}},
		"only a supervised run has turns":  {run.WorkflowShip, run.Resume{MaxTurns: 3}},
		"only an analysis has rounds":      {run.WorkflowShip, run.Reverify{}},
		"an analysis has no criteria":      {run.WorkflowDeliberate, run.Waive{Waiver: run.Waiver{ID: "c1", Reason: "r"}}},
		"only a supervised run has a cont": {run.WorkflowShip, run.Amend{Objective: "o"}},
	} {
		require.ErrorContains(t, newRun(c.workflow).Check(c.payload), want)
	}
}

func TestAShortAnswerIsTakenAfterTheRoomIsUsedUp(t *testing.T) {
	r := newRun(run.WorkflowDeliberate)
	answer := func(number, size int) error {
		r.Post(run.Notice{Asks: []run.Question{{Text: fmt.Sprint(number)}}})
		given := run.AnswerQuestion{Question: fmt.Sprint("q", number), Text: strings.Repeat("x", size)}
		err := r.Check(given)
		if err == nil {
			r.Answer(given)
		}
		return err
	}
	for number := 1; number <= 4; number++ {
		require.NoError(t, answer(number, run.MaxSignalText-2))
	}
	require.ErrorContains(t, answer(5, run.ShortText), "would pass 256 KB in all")
	require.NoError(t, answer(5, run.ShortText-2))
}
