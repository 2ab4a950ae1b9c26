package report

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/workspace"
)

// The pull request changes f, so GitHub shows the lines from c to i.
const (
	letters      = "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\n"
	lettersPatch = "@@ -1,11 +1,11 @@\n a\n b\n c\n d\n e\n-old\n+f\n g\n h\n i\n j\n k\n"
)

func addsAll(content string) string {
	return "@@ -0,0 +1,9 @@\n+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+") + "\n"
}

func TestWhichFixesFitASuggestion(t *testing.T) {
	for name, test := range map[string]struct {
		old, fixed string
		want       *replacement
	}{
		"one line":               {"f\n", "F\n", &replacement{6, 6, []string{"F\n"}}},
		"all that is shown":      {"c\nd\ne\nf\ng\nh\ni\n", "x\n", &replacement{3, 9, []string{"x\n"}}},
		"a deletion":             {"f\ng\n", "", &replacement{6, 7, []string{}}},
		"an insertion":           {"f\n", "x\nf\n", &replacement{6, 6, []string{"x\n", "f\n"}}},
		"an insertion at an end": {"i\n", "i\nx\n", &replacement{9, 9, []string{"i\n", "x\n"}}},
		"above the diff":         {"b\nc\n", "x\n", nil},
		"below the diff":         {"j\n", "x\n", nil},
		"a blank line":           {"f\n", "\n", nil},
		"a CR":                   {"f\n", "F\r\n", nil},
		"a hidden character":     {"f\n", "f\u202e\n", nil},
		"no UTF-8":               {"f\n", "\xe9\n", nil},
		"too many lines":         {"f\n", strings.Repeat("x\n", maxSuggestedLines+1), nil},
	} {
		edit := workspace.Edit{Before: letters, After: strings.Replace(letters, test.old, test.fixed, 1)}
		got, fits := suggest(edit, lettersPatch)
		require.Equal(t, test.want != nil, fits, name)
		if fits {
			require.Equal(t, *test.want, got, name)
		}
	}
	for _, edit := range []workspace.Edit{
		{Before: "a\r\nb\r\n", After: "a\r\n"}, {Before: "a\nb", After: "a\nc"}, {Before: "a\nb", After: "a\nb\n"}, {After: "a\n"},
	} {
		_, fits := suggest(edit, addsAll(edit.Before))
		require.False(t, fits, edit)
	}
}

func TestGitHubShowsThreeLinesAroundADeletion(t *testing.T) {
	shown := commentable("@@ -1,11 +1,10 @@\n a\n b\n c\n d\n e\n-f\n g\n h\n i\n j\n k\n")
	require.Equal(t, map[int]bool{3: true, 4: true, 5: true, 6: true, 7: true, 8: true}, shown)
}

func TestASuggestionGivesExactlyTheProvenFile(t *testing.T) {
	render := gitHub(t)
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "a\n", "\n", "\tb \n", "```\n", "````go\n", "~~~\n", "<!--\n"}), 1, 5)
	rapid.Check(t, func(t *rapid.T) {
		before := lines.Draw(t, "before")
		edit := workspace.Edit{Before: strings.Join(before, ""), After: strings.Join(lines.Draw(t, "after"), "")}
		fix, fits := suggest(edit, addsAll(edit.Before))
		if !fits {
			t.Skip()
		}
		_, block, _ := strings.Cut(fix.block(), "\n\n")
		suggested := strings.TrimSuffix(render(t, block).text, "\n")
		require.Equal(t, edit.After, strings.Join(slices.Replace(before, fix.First-1, fix.Last, suggested), ""))
	})
}

func TestAPostedFindingHasItsFixInBothForms(t *testing.T) {
	r := provenRecord()
	code := PullCode{
		Patches: map[string]string{"a": lettersPatch},
		Fixes:   map[string]workspace.Edit{"f1": {Path: "a", Before: letters, After: strings.Replace(letters, "e\nf", "x", 1)}},
	}
	comment := PullReview(r, "", code).Comments[0]
	require.Contains(t, comment.Body, "max(len(values), 1)")
	require.NotContains(t, comment.Body, "```suggestion")
	require.NotContains(t, comment.Suggestion.Body, "max(len(values), 1)")

	r.Findings[0].Detail = "```suggestion\n" + strings.Repeat("long\n", forge.MaxBody)
	suggestion := *PullReview(r, "", code).Comments[0].Suggestion
	require.LessOrEqual(t, utf8.RuneCountInString(suggestion.Body), forge.MaxBody)
	require.Equal(t, 1, strings.Count(suggestion.Body, "```suggestion"), "an agent's text cannot suggest")
	require.True(t, strings.HasSuffix(suggestion.Body, "\n\n```suggestion\nx\n```"), "only the text before it is cut")
	suggestion.Body = ""
	require.Equal(t, forge.Suggestion{Path: "a", First: 5, Last: 6}, suggestion)
}
