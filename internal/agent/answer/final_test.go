package answer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

const (
	example = `I will answer in the form {"summary": "...", "findings": []}.` + "\n"
	finding = `{"title": "t", "severity": "high", "evidence": [{"path": "a", "line": 3, "quote": "q"}]}`
	whole   = `{"summary": "s", "findings": [` + finding + `]}`
)

var review = For(&frozen.Spec{}, run.KindInitial)

func TestNoPartOfAnAnswerReadsAsAWholeOne(t *testing.T) {
	long := strings.Replace(whole, `"t"`, `"`+strings.Repeat("t", 3000)+`"`, 1)
	nested := `{"findings": [{"title": "t", "context": {"summary": "inner"}}], "summary": "s"}`
	for _, answer := range []string{whole, long, nested} {
		for cut := len(`{"`); cut < len(answer); cut++ {
			_, err := review.AfterRepair().Parse(example + answer[:cut])
			require.ErrorContains(t, err, "cut off", answer[:cut])
		}
	}
}

func TestABrokenAnswerIsToldItsRealCause(t *testing.T) {
	for said, want := range map[string]string{
		`{"summary": "s", "findings": [` + finding + `,]}`:                      `broken after`,
		`{'summary': 's', 'findings': [{'title': 't'}]}`:                        `invalid character '\''`,
		`{summary: "s", findings: [` + finding + `]}`:                           `invalid character 's'`,
		"{ // mine\n\"findings\": [" + finding + `], "summary": "s"}`:           `invalid character '/'`,
		"{\"summary\": \"two\nlines\", \"findings\": [" + finding + "]}":        `"two` + "`",
		`{"summary": "it sends {"summary": "x"} twice", "findings": []}`:        `it sends {"`,
		whole[:len(whole)-2] + "\n```\nThat is all.":                            `broken after`,
		`{"findings": [` + finding + `], "summary": "s", "findings": []}`:       `"findings" twice`,
		`{"summary": "s", "problems": [` + finding + `]}`:                       `under the key "problems"`,
		`{"summary": "s", "findings": [], "result": {"a": [` + finding + `]}}`:  `under the key "result"`,
		`{"summary": "s", "findings": null, "Bugs": ["It divides by zero."]}`:   `under the key "Bugs"`,
		`{"summary": "s", "findings": [], "Findings": [` + finding + `]}`:       `under the key "Findings"`,
		`{"summary": "See <findings>[{\"title\": \"t\"}]</findings>"}`:          "inside the text of `summary`",
		`{"summary": "s\", \"findings\": [{\"title\": \"t\"}]"}`:                "inside the text of `summary`",
		whole + `{"summary": "Done."}`:                                          "an earlier JSON object",
		"[" + finding + "]\n" + `{"summary": "The findings are listed above."}`: "an earlier JSON object",
	} {
		_, err := review.AfterRepair().Parse(example + said)
		require.ErrorContains(t, err, want, said)
	}
}

func TestWhatMayBeMeantIsAskedAboutOnce(t *testing.T) {
	for _, said := range []string{
		whole + "\n" + example,
		`{"summary": "The log has \"severity\": 3.", "findings": []}`,
		`{"summary": "s", "findings": [` + finding + `], "suppressed": [` + finding + `]}`,
	} {
		_, err := review.Parse(said)
		require.ErrorContains(t, err, "put every finding there", said)
		_, err = review.AfterRepair().Parse(said)
		require.NoError(t, err, said)
	}
}

func TestAWholeAnswerIsReadWhateverSurroundsIt(t *testing.T) {
	for _, said := range []string{
		example + whole,
		`The form is {"summary": ..., "findings": [...]}. Here it is: ` + whole,
		whole[:40] + "\nThat broke off. Again:\n```json\n" + whole + "\n```\nIt is about func() { x }.",
		whole + "\nIt takes an interface{}, or a map[string]int{\"a\": one}, and opens with {",
	} {
		parsed, err := review.Parse(said)
		require.NoError(t, err, said)
		require.Len(t, parsed.Findings, 1, said)
	}
	for _, clean := range []string{`{"summary": "s"}`, `{"summary": "<findings>[]</findings>", "issues": [], "usage": {"inputTokens": 1}}`} {
		_, err := review.Parse(clean)
		require.NoError(t, err, clean)
	}
}

func TestSlipsWithOneMeaningAreRead(t *testing.T) {
	want, err := review.Parse(whole)
	require.NoError(t, err)
	for _, slip := range [][2]string{
		{`"high"`, `"High"`}, {`"high"`, `" HIGH "`}, {`3`, `"3"`}, {`3`, `"3-4"`}, {`3`, `"L3–L9"`}, {`3`, `[3, 4]`},
		{`3`, `"line 03"`}, {`"findings"`, `"Findings"`}, {`"path"`, `"file"`}, {`"line"`, `"start_line"`},
		{`[` + finding + `]`, finding}, {`[` + finding + `]`, string(encode("[" + finding + "]"))},
	} {
		got, err := review.Parse(strings.Replace(whole, slip[0], slip[1], 1))
		require.NoError(t, err, slip[1])
		require.Equal(t, want, got, slip[1])
	}

	votes, err := For(&frozen.Spec{}, run.KindReverify).Parse(`{"votes": [{"id": 12345678, "verdict": "Confirmed"}]}`)
	require.NoError(t, err)
	require.Equal(t, []run.Opinion{{ID: "12345678", Verdict: run.Confirm}}, votes.Votes)
	verdict, err := For(&frozen.Spec{}, run.KindVerify).Parse(`{"summary": "", "criteria": [{"id": "a", "status": "Not applicable"}]}`)
	require.NoError(t, err)
	require.Equal(t, run.RuleNotApplicable, verdict.Criteria[0].Status)
}
