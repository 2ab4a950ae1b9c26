package styled

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/text"
)

func TestMain(m *testing.M) { os.Exit(testkit.Seeded(m)) }

func plain(rows []Row) string { return Terminal{}.Render(rows) }

func TestWrappingFitsTheWidthAndLosesNothing(t *testing.T) {
	pieces := []string{"word", "--flag", " ", " ", "\n", "\t", "日本語", "é", "👩‍💻", strings.Repeat("x", 50), "\x1b[31m"}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		width := rapid.IntRange(minWidth+2, 60).Draw(t, "width")
		for _, rows := range [][]Row{Wrap(width, Plain.Of(source)), Code(width, "go", source)} {
			require.LessOrEqual(t, Widest(rows), width)
			shown := strings.NewReplacer("│", "", "↪", "").Replace(plain(rows))
			require.Equal(t, text.Squeeze(text.Safe(source)), text.Squeeze(shown))
		}
	})
}

func TestAWordIsNotBrokenAtAHyphenOrAChangeOfStyle(t *testing.T) {
	require.Equal(t, "use the\n(--fail-on)\n", plain(Wrap(14, Plain.Of("use the ("), Bold.Of("--fail-on"), Plain.Of(")"))))
}

func TestEachModeSendsOnlyWhatItMay(t *testing.T) {
	rows := []Row{{{"a\x1b[2J", Style{Colour: Red, Bold: true, Link: "file:///a\a"}}}}
	for mode, want := range map[Mode]string{
		TextOnly: "a\n",
		NoColour: "\x1b]8;;file:///a\a\x1b[1ma\x1b[m\x1b]8;;\a\n",
		Coloured: "\x1b]8;;file:///a\a\x1b[1;31ma\x1b[m\x1b]8;;\a\n",
	} {
		require.Equal(t, want, Terminal{Mode: mode}.Render(rows))
	}
}

func TestMarkdownLosesItsMarkupAndKeepsItsText(t *testing.T) {
	source := "# Cause\n\nA **Vec<T>** in `a &lt; b`, \\*p and &#27;[2J.\n\n" +
		"- one two three four five six seven\n  1. inner\n\n```go\nreturn a + veryLongName + anotherLongName\n```\n\n" +
		"| a | b |\n|-|-|\n| long cell | c |\n\n| a | b |\n|-|-|\n| a cell that does not fit in the row | c |"
	require.Equal(t, `Cause

A Vec<T> in a &lt; b, *p and
&#27;[2J.

- one two three four five six
  seven
  1. inner

│ return a + veryLongName + an
↪ otherLongName

a          b
long cell  c

- a · b
- a cell that does not fit in
  the row · c
`, plain(Markdown(30, source, nil)))
}

func TestAListingIsNumberedMarkedAndHighlighted(t *testing.T) {
	rows := Listing{Path: "a/b.go", Lines: []string{"\tif ok {", "\t\treturn 1", "\t}"}, First: 9, From: 10, To: 10}.Rows(40)
	require.Equal(t, " 9 │ if ok {\n10 ┃     return 1\n11 │ }\n", plain(rows))
	require.Contains(t, rows[1], Span{"return", Style{Colour: Magenta}})
}
