package control

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestPassingQuestionsLeaveRoomForBlockingOnes(t *testing.T) {
	var controls Controls
	ask := func(blocking bool, size int) (admitted int) {
		for i := range 2 * run.MaxRunQuestions {
			text := fmt.Sprint(blocking, i, strings.Repeat("q", size))
			questions := controls.AdmitQuestions([]run.Question{{Text: text, Blocking: blocking}})
			controls.Post(Change{Asks: questions})
			admitted += len(questions)
		}
		return admitted
	}
	require.Equal(t, run.MaxRunQuestions/2, ask(false, 1))
	require.Equal(t, run.MaxRunQuestions/2, ask(true, 1))
	require.Len(t, controls.AdmitQuestions([]run.Question{controls.Questions[0], {Text: "synod's own", Criteria: []string{"c1"}}}), 2)

	controls = Controls{}
	require.Equal(t, 32, ask(true, 8000))
}
