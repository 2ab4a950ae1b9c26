package client

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestParseAnswers(t *testing.T) {
	two := []run.Question{{ID: "q1"}, {ID: "q2"}}
	for _, content := range []string{
		"q1: one\nmore\n\nq2 : two\n", `{"q2": "two", "q1": "one\nmore"}`, `[{"question": "q1", "text": "one\nmore"}, {"question": "q2", "text": "two"}]`,
	} {
		answers, err := ParseAnswers(content, two)
		require.NoError(t, err)
		require.Equal(t, []run.AnswerQuestion{{Question: "q1", Text: "one\nmore"}, {Question: "q2", Text: "two"}}, answers)
	}
	answers, err := ParseAnswers("just this", two[1:])
	require.NoError(t, err)
	require.Equal(t, []run.AnswerQuestion{{Question: "q2", Text: "just this"}}, answers)
	for _, content := range []string{"just this", "a preamble that would be lost\nq1: one", "{}"} {
		_, err := ParseAnswers(content, two)
		require.ErrorContains(t, err, "cannot tell", content)
	}
}
