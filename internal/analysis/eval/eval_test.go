package eval

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func TestParseNamesCasesAndFindsTheirRepositories(t *testing.T) {
	cases, err := Parse("/sets/all.jsonl", `{"id": "one", "repo": "/abs", "base": "b", "head": "h", "issues": []}

{"repo": "rel", "base": "b", "head": "h", "issues": [{"text": "t"}]}
`)
	require.NoError(t, err)
	require.Equal(t, []Case{
		{ID: "one", Repo: "/abs", Base: "b", Head: "h", Issues: []Issue{}},
		{ID: "line 3", Repo: "/sets/rel", Base: "b", Head: "h", Issues: []Issue{{Text: "t"}}},
	}, cases)
}

func TestParseSaysWhatIsWrongAndWhere(t *testing.T) {
	const start = `{"repo": "r", "base": "b", "head": "h"`
	for content, want := range map[string]string{
		"\n":                                   "set holds no case",
		start + "}":                            "set:1: a case needs repo, base, head and issues",
		start + `, "issues": [{"path": "p"}]}`: "set:1: an issue needs a path and a line, or a text",
		"\n" + `{"rep": "r"}`:                  `set:2: json: unknown field "rep"`,
	} {
		_, err := Parse("set", content)
		require.ErrorContains(t, err, want)
	}
}

func at(lines ...int) run.Statement {
	var s run.Statement
	for _, line := range lines {
		s.Evidence = append(s.Evidence, run.Evidence{Citation: run.Citation{Path: "p", Line: line}, EndLine: line, Checked: true})
	}
	return s
}

func TestEachIssueAndFindingIsMatchedOnce(t *testing.T) {
	issues := []Issue{{Path: "p", Line: 10}, {Path: "p", Line: 20, EndLine: 25}}
	for name, test := range map[string]struct {
		findings []run.Statement
		want     int
	}{
		"just beside":             {[]run.Statement{at(8), at(27)}, 2},
		"too far":                 {[]run.Statement{at(7), at(28)}, 0},
		"two on one issue":        {[]run.Statement{at(10), at(10)}, 1},
		"one on two issues":       {[]run.Statement{at(10, 20)}, 1},
		"the first has to change": {[]run.Statement{at(10, 20), at(10)}, 2},
	} {
		require.Equal(t, test.want, matched(issues, test.findings), name)
	}
}

func TestAWorkerIsScoredOnItsOwnAnalysis(t *testing.T) {
	var tally Tally
	tally.Add(Case{Issues: []Issue{{Path: "p", Line: 10}}}, &record.Record{
		Seats: run.Seats{{Name: "a", Role: run.Worker}, {Name: "b", Role: run.Worker}},
		Findings: []analysis.Finding{
			{Statement: at(10), Status: run.Unverified, RaisedBy: []string{"a"}},
			{Statement: at(50), Status: run.Refuted, RaisedBy: []string{"a"}},
		},
		Dispatches: []record.Dispatch{
			{CallKey: run.CallKey{Worker: "a", Kind: run.KindInitial}}, {CallKey: run.CallKey{Worker: "a", Kind: run.KindReverify}},
		},
	})
	var got []string
	for _, s := range tally.Scores {
		got = append(got, fmt.Sprintf("%s %d/%d, %d calls", s.Name, s.Right, s.Findings, s.Calls))
	}
	require.Equal(t, []string{
		"a 1/2, 1 calls", "b 0/0, 0 calls", "council: confirmed 0/0, 2 calls", "council: not refuted 1/1, 2 calls",
	}, got)
	require.Equal(t, new(0.5), tally.Scores[0].Precision)
	require.Nil(t, tally.Scores[1].Precision)
}
