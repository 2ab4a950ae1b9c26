package workflows

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func TestAnAnswerThatWasCutLeavesTheGateUndecided(t *testing.T) {
	b := newBench()
	b.reply = func(agent.Call) agent.Reply { return agent.Reply{Cut: agent.Cut{Findings: 3}} }
	b.ExecuteWorkflow(Deliberate, input(run.Policy{FailOn: run.High}))
	var status Status
	require.NoError(t, b.GetWorkflowResult(&status))
	require.Equal(t, run.Incomplete, status.State)
	require.Equal(t, run.GateUndecided, status.Gate)
	require.Contains(t, b.final.Remarks[0], "Nobody checked 3 findings")
}

func TestEndlessQuestionsEndTheRun(t *testing.T) {
	b := newBench()
	b.reply = func(call agent.Call) agent.Reply {
		if call.Key.Worker != "a" {
			return agent.Reply{}
		}
		text := fmt.Sprint(call.Key.Attempt, strings.Repeat("q", run.MaxQuestionSize-100))
		return agent.Reply{Questions: []run.Question{{Text: text, Blocking: true}}}
	}
	for n := 1; n <= run.MaxRunQuestions; n++ {
		answer := control.AnswerQuestion{Question: fmt.Sprint("q", n), Text: "yes"}
		b.signalAfter(time.Duration(n)*time.Hour, run.SignalAnswer, answer)
	}
	b.ExecuteWorkflow(Deliberate, input(run.Policy{}))
	require.NoError(t, b.GetWorkflowError())
	require.Equal(t, run.Incomplete, b.final.Outcome)
	require.Len(t, b.final.Questions, 32)
	require.Contains(t, b.final.Remarks[0], "You were not asked 1 question of a")
}
