package forge

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
)

const atHead = `*pulls/7) echo '{"head":{"sha":"c1"}}';;
*" user") echo '{"login":"me"}';;
`

// refusing has gh fail with that status for whatever holds a suggestion.
func refusing(status int) string {
	return fmt.Sprintf(`*POST*) IFS= read -r body
case $body in *suggested*) echo 'gh: No (HTTP %d)' >&2; exit 1;; esac
printf '%%s\n' "$5 $8 $body" >> "$LOG"; echo '{}';;`, status)
}

// reviewSuggesting replaces the lines from first to 6.
func reviewSuggesting(first int) Review {
	suggestion := &Suggestion{Body: "suggested", Path: "a.go", First: first, Last: 6}
	return Review{Commit: "c1", Comments: []Comment{
		{Finding: "placed", Body: "diff", Path: "a.go", Line: 3, Suggestion: suggestion},
		{Finding: "unplaced", Body: "diff", Suggestion: suggestion},
	}}
}

func ownEarlierReview() string {
	body := strings.TrimSpace(remember(analysis.Previous{}))
	return fmt.Sprintf(`*reviews?per_page*) echo '{"id":2,"body":%q,"user":{"login":"me"}}';;`+"\n", body)
}

func TestASuggestionIsPostedOnItsOwnLines(t *testing.T) {
	for want, review := range map[string]Review{
		`"line":6,"side":"RIGHT","start_line":5,"start_side":"RIGHT"}`: reviewSuggesting(5),
		`"line":6,"side":"RIGHT"}`:                                     reviewSuggesting(6),
	} {
		g, sent := fakeGH(t, atHead)
		_, err := g.Publish(t.Context(), 7, review)
		require.NoError(t, err)
		require.Equal(t, 2, strings.Count(sent(), want), sent())
		require.NotContains(t, sent(), "diff")
	}
}

func TestWithoutItsSuggestionsAReviewIsStillPosted(t *testing.T) {
	for name, branches := range map[string]string{
		"refused":              atHead + refusing(422),
		"refused in an update": atHead + ownEarlierReview() + refusing(422),
		"the head has moved":   `*pulls/7) echo '{"head":{"sha":"c2"}}';;`,
		"the head is unknown":  `*pulls/7) exit 1;;`,
	} {
		g, sent := fakeGH(t, branches)
		_, err := g.Publish(t.Context(), 7, reviewSuggesting(5))
		require.NoError(t, err, name)
		require.Regexp(t, `"body":"diff[^"]*finding placed[^"]*","path":"a.go","line":3,"side":"RIGHT"`, sent(), name)
		require.NotRegexp(t, "suggested|unplaced|start_line", sent(), name)
	}
}

func TestAReviewThatMayHaveArrivedIsNotSentAgain(t *testing.T) {
	g, sent := fakeGH(t, atHead+refusing(502))
	_, err := g.Publish(t.Context(), 7, reviewSuggesting(5))
	require.ErrorContains(t, err, "502")
	require.Empty(t, sent())
}

func TestAnEarlierCommentGetsASuggestionOnlyOnTheSameLines(t *testing.T) {
	for lines, want := range map[string]string{
		`"start_line":5,"line":6`: "suggested", `"start_line":null,"line":6`: "diff", `"start_line":null,"line":null`: "diff",
	} {
		earlier := `{"id":9,"body":"old\n\n<!-- synod:finding placed -->","user":{"login":"me"},"path":"a.go",` + lines + "}"
		g, sent := fakeGH(t, atHead+ownEarlierReview()+`*comments?per_page*) printf %s '`+earlier+`';;`)
		_, err := g.Publish(t.Context(), 7, reviewSuggesting(5))
		require.NoError(t, err)
		require.Contains(t, sent(), `PATCH repos/o/n/pulls/comments/9 {"body":"`+want, lines)
	}
}
