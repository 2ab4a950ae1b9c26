package evidence

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/text"
)

// The lines are chosen to look like markers and numbers themselves.
const trickyHunk = `@@ -7,9 +7,9 @@ func total() int {
 sum := first(a)
 	+ second(b)
-	+ third(c)
+	- fourth(d)
 - list item
 
-404: not found
--- sql comment
+500: server error
+++counter and more
 12 monkeys here
 done(sum, 8-9)
`

func TestAnyPieceOfANumberedDiffChecksOut(t *testing.T) {
	before := strings.Repeat("\n", 6)
	after := before
	_, body, _ := strings.Cut(trickyHunk, "\n")
	for line := range strings.Lines(body) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	spec := &frozen.Spec{Snapshot: run.Snapshot{Commit: "new"}, Change: &run.Change{Base: "old"}}
	library := New(commits{"old:a": before, "new:a": after}, spec)
	check := func(quote string) run.Evidence { return library.Check(run.Citation{Path: "a", Quote: quote}) }

	lines := strings.Split(strings.TrimSuffix(text.NumberDiff(trickyHunk), "\n"), "\n")
	for from := range lines {
		for to := from + 1; to <= len(lines); to++ {
			quote := strings.Join(lines[from:to], "\n")
			if quote != lines[0] && quote != "11  " { // a header or an empty line quotes nothing
				require.True(t, check(quote).Checked, "%s", quote)
			}
		}
	}

	deleted := check("12 -404: not found")
	require.Equal(t, run.InBase, deleted.Source)
	require.Equal(t, run.Citation{Path: "a", Line: 12, Quote: "404: not found"}, deleted.Citation)
	require.False(t, check("12 +503: made up").Checked)
	require.False(t, check("12 -403: made up\n12 +500: server error").Checked)
}

func TestTheAuthorsWordsCanBeQuotedButNotAsCode(t *testing.T) {
	library := New(commits{"new:a.go": "package a\n"}, &frozen.Spec{
		Snapshot: run.Snapshot{Commit: "new"}, Intent: "Branch: retry\n\nCommit 1a2b:\nRetry three times",
	})
	found := library.Check(run.Citation{Path: "intent", Quote: "Retry three times"})
	require.Equal(t, run.InInput, found.Source)
	require.Equal(t, 4, found.Line)
	require.False(t, library.Check(run.Citation{Path: "a.go", Quote: "Retry three times"}).Checked)
}
