package memory

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
)

func dismissal(id, file, title, reason string) analysis.Dismissal {
	d := analysis.Dismissal{ID: id, Title: title, Reason: reason, Severity: run.Medium}
	if file != "" {
		d.Evidence = []run.Anchor{{Citation: run.Citation{Path: file, Line: 1, Quote: "code of " + id}}}
	}
	return d
}

func past(id, file string, severity run.Severity) analysis.PastFinding {
	quote := run.Citation{Path: file, Line: 1, Quote: "code of " + id}
	return analysis.PastFinding{Finding: run.Item{ID: id, Severity: severity, Evidence: []run.Citation{quote}}}
}

// inA is a run about a.go, where every quote stands on line 7 unless it says "gone".
var inA = Subject{
	AtHand: func(path string) bool { return path == "a.go" },
	Locate: func(quote run.Citation) run.Evidence {
		if strings.Contains(quote.Quote, "gone") {
			return run.Evidence{Citation: quote}
		}
		quote.Line = 7
		return run.Evidence{Citation: quote, Checked: true, Source: run.InSnapshot}
	},
}

func TestTheMostRelevantComeFirstAndTheRestIsCounted(t *testing.T) {
	subject := inA
	subject.Open = []analysis.Earlier{{Statement: run.Statement{ID: "open"}}}
	m := Choose(Known{
		Dismissals: []analysis.Dismissal{
			dismissal("old", "a.go", "", ""), dismissal("bare", "", "", ""), dismissal("far", "b.go", "", ""),
			dismissal("gone", "a.go", "", ""),
		},
		OtherDismissals: []analysis.BranchDismissal{
			{Dismissal: dismissal("theirs", "a.go", "", "")}, {Dismissal: dismissal("far2", "b.go", "", "")},
		},
		PastFindings: []analysis.PastFinding{
			past("gone2", "a.go", run.Critical), past("low", "a.go", run.Low), past("later", "a.go", run.High),
			past("earlier", "a.go", run.High), past("far3", "b.go", run.High), past("open", "a.go", run.High),
			past("old", "a.go", run.High), past("theirs", "a.go", run.High),
		},
	}, subject)
	require.Equal(t, []string{
		"For these paths, the agents are given 3 dismissals (bare, old, gone), 1 dismissal from other branches (theirs) " +
			"and 4 findings that earlier reviews confirmed (later, earlier, low, gone2).",
		"The agents are not given 1 dismissal about other paths.",
	}, Notes(m))
	require.Equal(t, 7, m.PastFindings[0].Finding.Evidence[0].Line)
	require.False(t, m.PastFindings[0].Finding.Outdated)
	require.True(t, m.PastFindings[3].Finding.Outdated)
}

func TestTheMemoryIsBounded(t *testing.T) {
	var known Known
	long := strings.Repeat("word ", 5000)
	for i := range 3000 {
		known.Dismissals = append(known.Dismissals, dismissal(fmt.Sprint("d", i), "a.go", long[:500], long))
		finding := past(fmt.Sprint("p", i), "a.go", run.High)
		finding.Finding.Detail = long
		known.PastFindings = append(known.PastFindings, finding)
	}
	m := Choose(known, inA)
	encoded, err := json.Marshal(m)
	require.NoError(t, err)
	require.Less(t, len(encoded), maxDismissalBytes+maxFindingBytes)
	require.Equal(t, "d2999", m.Dismissals[0].ID)
	require.Equal(t, "p0", m.PastFindings[0].Finding.ID)
	require.Equal(t, analysis.LeftOut{Dismissals: 3000 - len(m.Dismissals), PastFindings: 3000 - len(m.PastFindings)}, m.LeftOut)
	require.Contains(t, Notes(m)[1], fmt.Sprint(m.LeftOut.PastFindings, " confirmed findings beyond the size limit"))
	require.Equal(t, 1, known.Dismissals[2999].Evidence[0].Line, "the run's own dismissals stay as they are")
}

func TestASecretIsMaskedWhereAnEntryIsClipped(t *testing.T) {
	const token = "tok3n-of-great-value"
	subject := inA
	subject.Secrets = secret.Mask{{Name: "TOKEN", Value: token}}
	reason := strings.Repeat("x", maxReason-12) + " " + token
	m := Choose(Known{Dismissals: []analysis.Dismissal{dismissal("d", "a.go", "", reason)}}, subject)
	require.True(t, strings.HasSuffix(m.Dismissals[0].Reason, "x **********…"))
}

func TestAVoterIsNotToldOfWhatMayBeItsClaim(t *testing.T) {
	at := func(path string, line int, quote string) []run.Citation {
		return []run.Citation{{Path: path, Line: line, Quote: quote}}
	}
	known := []analysis.PastFinding{{Finding: run.Item{
		ID: "p", Title: "Mean divides by zero", Detail: "An empty list makes it panic.",
		Evidence: at("calc.go", 14, "Sum(values) / len(values)"),
	}}}
	for name, test := range map[string]struct {
		claim run.Item
		told  bool
	}{
		"its id":            {run.Item{ID: "p", Title: "Other"}, false},
		"its code, moved":   {run.Item{Title: "Other", Evidence: at("stats.go", 90, "/ len( values)")}, false},
		"the line before":   {run.Item{Title: "Other", Evidence: at("calc.go", 13, "func Mean(")}, false},
		"reworded":          {run.Item{Title: "No check for an empty slice or list", Evidence: at("calc.go", 80, "x")}, false},
		"from its caller":   {run.Item{Title: "Report can make Mean divide by zero", Evidence: at("report.go", 3, "y()")}, false},
		"an unrelated one":  {run.Item{Title: "Sum skips the first value", Evidence: at("calc.go", 6, "i := 1")}, true},
		"one with no quote": {run.Item{Title: "There are no tests"}, true},
	} {
		claims := []run.Item{{ID: "x", Title: "Typo"}, test.claim}
		require.Equal(t, test.told, len(ForVoter(known, claims)) == 1, name)
	}
}
