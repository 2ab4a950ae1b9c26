package evidence

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/secret"
)

func TestALongFileGivesTheSameEvidenceAsItsWholeText(t *testing.T) {
	const lineSize = 64
	border := sectionSize / lineSize
	lines := make([]string, 2*border+100)
	for i := range lines {
		lines[i] = fmt.Sprintf("request %d took long", i+1)
	}
	lines[border+50] = "the token is hunter2-hunter2 today"
	for _, i := range []int{10, border - 1, border + 9, 2*border + 7, 2*border + 90} {
		lines[i] = "retrying the upload"
	}
	var log strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&log, "%-*s\n", lineSize-1, line)
	}
	whole, paged := New(commits{}, &frozen.Spec{}), New(commits{}, &frozen.Spec{})
	whole.Secrets = secret.Mask{{Name: "TOKEN", Value: "hunter2-hunter2"}}
	paged.Secrets = whole.Secrets
	whole.Add(run.InInput, "a.log", log.String())
	paged.AddFile(run.InInput, "a.log", "1.txt", strings.NewReader(log.String()))

	for _, test := range []struct {
		quote      string
		line, want int
	}{
		{"request 1 took", 0, 1},
		{lines[len(lines)-1], 1, len(lines)},
		{lines[border], 1, border + 1},
		{strings.Join(lines[border-2:border+2], "\n"), 0, border - 1},
		{lines[border-5] + " ... " + lines[border+100], 0, border - 4},
		{"the token is ******************* today", 0, border + 51},
		{"retrying the upload", border + 2, border},
		{"retrying the upload", 2*border + 5, 2*border + 8},
		{"retrying the upload", 500, 0},
		{"request 0 took long", 1, 0},
	} {
		cited := run.Citation{Path: "a.log", Line: test.line, Quote: test.quote}
		found := paged.Check(cited)
		require.Equal(t, whole.Check(cited), found, test.quote)
		require.Equal(t, test.want > 0, found.Checked, test.quote)
		require.True(t, !found.Checked || found.Line == test.want, "%s is on line %d", test.quote, found.Line)
	}
	require.NoError(t, paged.Err())
}

type brokenFile struct{}

func (brokenFile) ReadAt([]byte, int64) (int, error) { return 0, errors.New("bad block") }

func TestAFileThatCannotBeReadIsAnErrorAndNoMissingQuote(t *testing.T) {
	library := New(commits{}, &frozen.Spec{})
	library.AddFile(run.InInput, "a.log", "1.txt", brokenFile{})
	require.False(t, library.Check(run.Citation{Path: "a.log", Quote: "two words"}).Checked)
	require.ErrorContains(t, library.Err(), "bad block")
}

func TestAnInputMayBeQuotedByThePathOfItsCopy(t *testing.T) {
	library := New(commits{}, &frozen.Spec{})
	library.AddFile(run.InInput, "a.log", "1.txt", strings.NewReader("the pool is empty\n"))
	found := library.Check(run.Citation{Path: "/state/scratch/3191b6d9/1.txt", Quote: "the pool is empty"})
	require.True(t, found.Checked)
	require.Equal(t, "a.log", found.Path)
	require.False(t, library.Check(run.Citation{Path: "docs/1.txt", Quote: "the pool is empty"}).Checked)
}
