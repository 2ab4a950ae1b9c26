package eval

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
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
		start + `, "issues": [], "wrong": [{"path": "p", "line": 1}]}`:             "set:1: a wrong claim needs a text",
		start + `, "issues": [{"text": "t", "also": [{"path": "p", "line": 1}]}]}`: "set:1: with `also`, every place needs",
		start + `, "issues": [], "wrong": ["x"]}`:                                  "set:1: `wrong` must be a list of objects, such as",
		start + `, "issues": [{"path": "p", "line": "1"}]}`:                        "set:1: `line` must be a whole number",
		start + `, "issues": [{"path": "p", "line": 5, "endLine": 2}]}`:            "set:1: a label in p has the line 5 and the endLine 2",
		strings.Repeat(start+`, "issues": [], "id": "a"}`+"\n", 2):                 `set:2: an earlier case has the id "a" too`,
		"\n" + `{"rep": "r"}`: `set:2: json: unknown field "rep"`,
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
	issues := []Issue{{Place: Place{Path: "p", Line: 10}}, {Place: Place{Path: "p", Line: 20, EndLine: 25}, Also: []Place{{Path: "p", Line: 40}}}}
	for name, test := range map[string]struct {
		findings []run.Statement
		want     int
	}{
		"just beside":              {[]run.Statement{at(8), at(27)}, 2},
		"too far":                  {[]run.Statement{at(7), at(28)}, 0},
		"at another of its places": {[]run.Statement{at(40)}, 1},
		"at both of its places":    {[]run.Statement{at(20), at(40)}, 1},
		"two on one issue":         {[]run.Statement{at(10), at(10)}, 1},
		"one on two issues":        {[]run.Statement{at(10, 20)}, 1},
		"the first has to change":  {[]run.Statement{at(10, 20), at(10)}, 2},
	} {
		require.Equal(t, test.want, Case{Issues: issues}.judge(test.findings).Right, name)
	}
}

func TestAWorkerIsScoredOnItsOwnAnalysis(t *testing.T) {
	var tally Tally
	tally.Add(Case{Issues: []Issue{{Place: Place{Path: "p", Line: 10}}}}, &record.Record{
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

func TestAURLIsNotTakenForAFolder(t *testing.T) {
	for repo, want := range map[string]string{
		"https://example.com/a.git": "https://example.com/a.git",
		"git@example.com:a/b":       "git@example.com:a/b",
		"file:///srv/a":             "file:///srv/a",
		"notes:2024":                "/sets/notes:2024",
		"ext::sh -c x":              "/sets/ext::sh -c x",
		"--upload-pack=x@y:z":       "/sets/--upload-pack=x@y:z",
	} {
		cases, err := Parse("/sets/all.jsonl", `{"repo": "`+repo+`", "base": "b", "head": "h", "issues": []}`)
		require.NoError(t, err)
		require.Equal(t, want, cases[0].Repo)
	}
}

func TestSelect(t *testing.T) {
	cases := []Case{{ID: "a"}, {ID: "b"}, {ID: "c"}}
	chosen, err := Select(cases, []string{"c", "a"})
	require.NoError(t, err)
	require.Equal(t, []string{"a", "c"}, idsOf(chosen))
	_, err = Select(cases, []string{"a", "d"})
	require.EqualError(t, err, `--case: the set has no case "d"`)
}

func TestEveryStarterCaseIsPinnedAndLocated(t *testing.T) {
	cases, err := Starter()
	require.NoError(t, err)
	require.Len(t, text.Union(nil, idsOf(cases)), 8)
	for _, c := range cases {
		require.True(t, c.byURL(), c.ID)
		for _, commit := range []string{c.Base, c.Head, c.FixedBy} {
			require.Regexp(t, commitID, commit, c.ID)
		}
		require.Empty(t, c.Brief, "a brief could give the bug away")
		require.Len(t, c.Issues, 1, c.ID)
		require.True(t, c.Issues[0].hasLine(), c.ID)
		require.NotEmpty(t, c.Issues[0].Text, c.ID)
	}
}

func saying(title string, lines ...int) run.Statement {
	s := at(lines...)
	s.Title = title
	return s
}

var labelled = Case{
	Issues: []Issue{
		{Place: Place{Path: "p", Line: 10}, Text: "The loop skips the first value"},
		{Place: Place{Path: "p", Line: 30}},
	},
	Wrong: []Issue{
		{Place: Place{Path: "p", Line: 10}, Text: "The loop overflows the total"},
		{Text: "A mutex is missing"},
	},
}

func TestAWrongClaimIsKnownByItsWords(t *testing.T) {
	for name, test := range map[string]struct {
		findings []run.Statement
		want     Count
	}{
		"the right place and the wrong reason": {[]run.Statement{saying("The total overflows in the loop", 10)}, Count{1, 0, 1}},
		"more like the issue":                  {[]run.Statement{saying("The loop skips the first value of the total", 10)}, Count{1, 1, 0}},
		"other words at its place":             {[]run.Statement{saying("Nothing is logged", 10)}, Count{1, 1, 0}},
		"its words at another place":           {[]run.Statement{saying("The total overflows in the loop", 50)}, Count{1, 0, 0}},
		"one that has no place":                {[]run.Statement{saying("The map lacks a mutex, which is missing")}, Count{1, 0, 1}},
		"made twice":                           {[]run.Statement{saying("Missing mutex"), saying("The mutex is missing")}, Count{2, 0, 1}},
	} {
		require.Equal(t, test.want, labelled.judge(test.findings), name)
	}
}

func TestEachSeatIsCreditedWithWhatNoEarlierOneRaised(t *testing.T) {
	call := func(seat string, usd float64) record.Dispatch {
		return record.Dispatch{CallKey: run.CallKey{Worker: seat}, Usage: &run.Usage{InputTokens: 10, CostUSD: &usd}}
	}
	review := &record.Record{
		Seats: run.Seats{
			{Name: "a", Role: run.Worker}, {Name: "b", Role: run.Worker}, {Name: "l", Role: run.Lead}, {Name: "c", Role: run.Critic},
		},
		Findings: []analysis.Finding{
			{Statement: at(10), Status: run.Confirmed, RaisedBy: []string{"b", "a"}},
			{Statement: at(11), Status: run.Confirmed, RaisedBy: []string{"b"}},
			{Statement: saying("A mutex is missing"), Status: run.Contested, RaisedBy: []string{"b"}},
			{Statement: saying("The loop overflows the total", 10), Status: run.Refuted, RaisedBy: []string{"a"}},
			{Statement: at(30), Status: run.Confirmed, RaisedBy: []string{"c"}},
		},
		Dispatches: []record.Dispatch{call("b", 2), call("a", 1), call("l", 0.5), call("c", 4), call("a", 0.25)},
	}
	var tally Tally
	tally.Add(labelled, review)
	tally.Add(labelled, review)

	var got []string
	for _, added := range tally.Added {
		got = append(got, fmt.Sprintf("%s %v, %d calls, %d tokens, $%v", added.Seat, added.Count, added.Calls, added.InputTokens, added.CostUSD))
	}
	require.Equal(t, []string{
		"a {2 2 0}, 4 calls, 40 tokens, $2.5", "b {4 0 2}, 2 calls, 20 tokens, $4",
		"c {2 2 0}, 2 calls, 20 tokens, $8", "l {0 0 0}, 2 calls, 20 tokens, $1",
	}, got)
	standing := tally.score(Standing)
	require.Equal(t, Count{8, 4, 2}, Count{standing.Findings, standing.Right, standing.Wrong})
	require.Zero(t, tally.score(Confirmed).Wrong)
	require.Equal(t, 2, tally.score("a").Wrong, "alone, nobody would have refuted it")
}
