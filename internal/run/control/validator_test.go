package control

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func newValidator(runType string) Validator {
	return Validator{Type: run.TypeOf(runType), Seats: run.Seats{{Name: "a", Role: run.Executor}}, Controls: &Controls{}}
}

func TestARefusalNamesItsCause(t *testing.T) {
	long := strings.Repeat("x", run.MaxSignalText+1)
	for want, c := range map[string]struct {
		runType string
		payload Payload
	}{
		"the answer is longer than 64 KB":  {run.TypeReview, AnswerQuestion{Question: "q1", Text: long}},
		"the note is longer than 64 KB":    {run.TypeReview, Reverify{Note: long}},
		"is longer than 1024 bytes":        {run.TypeShip, Approve{Option: long}},
		"larger than 512 KB":               {run.TypeSupervise, Amend{Checks: strings.Split(strings.Repeat(long+" ", 9), " ")}},
		"must be above zero, and at most":  {run.TypeShip, Resume{BudgetUSD: math.NaN()}},
		`no seat "b"`:                      {run.TypeShip, Resume{Without: []string{"b"}}},
		`no stage "s"`:                     {run.TypeShip, Pause{Stage: "s"}},
		"only a supervised run has turns":  {run.TypeShip, Resume{MaxTurns: 3}},
		"only an analysis has rounds":      {run.TypeShip, Reverify{}},
		"an analysis has no criteria":      {run.TypeReview, Waive{Waiver: run.Waiver{ID: "c1", Reason: "r"}}},
		"only a supervised run has a cont": {run.TypeShip, Amend{Objective: "o"}},
	} {
		require.ErrorContains(t, newValidator(c.runType).Check(c.payload), want)
	}
}

func TestAShortAnswerIsTakenAfterTheRoomIsUsedUp(t *testing.T) {
	r := newValidator(run.TypeReview)
	answer := func(number, size int) error {
		r.Post(Change{Asks: []run.Question{{Text: fmt.Sprint(number)}}})
		given := AnswerQuestion{Question: fmt.Sprint("q", number), Text: strings.Repeat("x", size)}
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
