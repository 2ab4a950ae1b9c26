package client

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

var twoQuestions = []run.Question{{ID: "q1"}, {ID: "q2"}}

func TestAnswersAsPeopleTypeThem(t *testing.T) {
	want := []control.AnswerQuestion{{Question: "q1", Text: "one\nmore"}, {Question: "q2", Text: "two"}}
	for _, content := range []string{
		"q1: one\nmore\n\nq2 : two\n",
		"\n  Q1: one\nmore\n\tQ2:two",
		"q1\u00a0:\u00a0one\rmore\n\u00a0q2： two",
		"- q1: one\nmore\n• q2 - two",
		"1. Q1. one\nmore\n2) Q2) two",
		"**q1:** one\nmore\n`q2`: two",
		"## Question 1\none\nmore\n\n**Answer 2**:\ntwo",
		`{"q2": "two", "Q1": "one\nmore"}`,
		`[{"question": "q1", "text": "one\nmore"}, {"question": "Q2", "text": "two"}]`,
	} {
		answers, err := ParseAnswers("f", content, twoQuestions)
		require.NoError(t, err, content)
		require.ElementsMatch(t, want, answers, content)
	}
}

func TestAnAnswerKeepsItsOwnLines(t *testing.T) {
	for _, answer := range []string{
		"do this:\n1. stop\n2. start", "**Yes**, as for q2.", "code:\n    x = 1\n\n    y = 2", "soon\nQ4. is too late",
	} {
		answers, err := ParseAnswers("f", "q1: "+answer, twoQuestions)
		require.NoError(t, err)
		require.Equal(t, []control.AnswerQuestion{{Question: "q1", Text: answer}}, answers)
	}
	answers, err := ParseAnswers("f", `{"q1": 64, "q2": true}`, twoQuestions)
	require.NoError(t, err)
	require.Equal(t, []control.AnswerQuestion{{Question: "q1", Text: "64"}, {Question: "q2", Text: "true"}}, answers)
}

func TestPlainTextAnswersTheOnlyOpenQuestion(t *testing.T) {
	questions := []run.Question{{ID: "q1", Answer: new("yes")}, {ID: "q2"}}
	for _, content := range []string{"just this", "1. this\n2. that", "[1, 2]", "null", `{"port": 80}`} {
		answers, err := ParseAnswers("f", content, questions)
		require.NoError(t, err)
		require.Equal(t, []control.AnswerQuestion{{Question: "q2", Text: content}}, answers)
	}
}

func TestAnswersAreRefusedWithTheLine(t *testing.T) {
	const buried = "cannot tell whether this answers q2 or is part of the answer to q1"
	for content, want := range map[string]string{
		"just this":                           "f:1: cannot tell which question this line answers",
		"\na preamble\nq1: one":               "f:2: cannot tell which question this line answers",
		"1. yes\n2. no":                       "f:1: cannot tell which question this line answers",
		"q1: yes, Q2: no":                     "f:1: " + buried,
		"q1: yes\nq2 no":                      "f:2: " + buried,
		"q1: yes\nA2: no":                     "f:2: " + buried,
		"q1: yes\n2. no":                      "f:2: " + buried,
		"q1: yes\nQ1: no":                     "f:2: q1 is answered twice, first on line 1",
		"q1: yes\nq7: no":                     `f:2: the run has no question "q7"`,
		"q1:\nq2: no":                         "f:1: the answer to q1 has no text",
		"q1: " + strings.Repeat("x", 65<<10):  "f:1: the answer to q1 is longer than 64 KB",
		"\n{\"q1\": \"a\",\n\"q1\": \"b\"}":   "f:3: q1 is answered twice, first on line 2",
		"{\"q1\": \"a\",\n\"q2\": \"b\",\n}":  "f:3: this is not valid JSON",
		"{\"q1\": \"a\",\n\"q2\": [\"b\"]\n}": `f:2: ["b"] is not an answer`,
		"{}":                                  "holds no answer",
		" \n":                                 "holds no answer",
	} {
		_, err := ParseAnswers("f", content, twoQuestions)
		require.ErrorContains(t, err, want)
		require.True(t, fault.IsUsage(err))
	}
}
