package report

import (
	"math/rand/v2"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	nethtml "golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/text"
)

var hostilePieces = []string{
	"<img src=x>", "<b>", "</b>", "<", ">", "<!--", "-->", "<?", "<details", "<1@b.c>", "&lt;", "&#64;bob", "&num;1", "&",
	"![a](//b)", "[a]", "[", "]", "(b)", "(", ")", "[a]: b", "[^1]", "[^1]: x", "[ ] ", "[!NOTE]", "!",
	"`", "`", "``", "```", "`x`", "~", "~~", "~~~", "*", "**", "****", "_", "__", "$", "$x$", ":tada:", ":",
	"http://a.bc", "https://", "ftp://a.bc", "www.a.bc", "www", "a@b.cd", "mailto:", "@bob", "@", "@o/team", "#12", "#", "GH-3", "o/r#4",
	"\n", "\n", "\n\n", "\r", "\t", "    ", " ", " ", "\u00a0", "\u200b", "\x1b[0m", "\x00", "\xff",
	"# ", "===", "---", "-", "|", "|", "\n-|-\n", "\n:-\n", `\`, `\`, "> ", "- ", "+ ", "1. ", "1", ".", `"`, "word", "é",
}

var hostile = rapid.Custom(func(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(hostilePieces), 1, 12).Draw(t, "pieces"), "")
}).Filter(func(s string) bool {
	firstLine, _, _ := strings.Cut(s, "\n")
	return text.Line(firstLine) != ""
})

// linkedLater is what GitHub makes a mention, a reference, an emoji or a formula of, outside code, once cmark-gfm is done.
var linkedLater = regexp.MustCompile(`@\w|#\d|(?i:\bgh-\d)|:tada:|\$[^\s$]([^$\n]*[^\s$])?\$\B`)

// rendering is a page as GitHub shows it.
type rendering struct {
	// markup counts the elements that foreign text must neither add nor take away.
	markup map[string]int
	// text is all of the page's text, and prose each stretch of it that is not code.
	text  string
	prose []string
}

// gitHub returns a function that renders Markdown with GitHub's own parser, passing all HTML through.
func gitHub(t *testing.T) func(t require.TestingT, page string) rendering {
	program, ctx := testkit.Program(t, "cmark-gfm"), t.Context()
	flags := strings.Fields("--unsafe -e table -e autolink -e strikethrough -e tasklist -e footnotes")
	return func(t require.TestingT, page string) rendering {
		cmd := exec.CommandContext(ctx, program, flags...)
		cmd.Stdin = strings.NewReader(page)
		out, err := cmd.Output()
		require.NoError(t, err)
		shown := readHTML(string(out))
		for _, stretch := range shown.prose {
			require.NotRegexp(t, linkedLater, stretch, page)
		}
		return shown
	}
}

func readHTML(page string) rendering {
	shown := rendering{markup: map[string]int{}}
	var all strings.Builder
	inCode := false
	tokens := nethtml.NewTokenizer(strings.NewReader(page))
	for tokens.Next() != nethtml.ErrorToken {
		token := tokens.Token()
		switch {
		case token.Type == nethtml.TextToken:
			all.WriteString(token.Data)
			if !inCode {
				shown.prose = append(shown.prose, token.Data)
			}
		case token.Data == "code":
			inCode = token.Type == nethtml.StartTagToken
		case !slices.Contains([]string{"p", "pre", "ul", "ol", "li"}, token.Data):
			shown.markup[token.Type.String()+" "+token.Data]++
		}
	}
	shown.text = all.String()
	return shown
}

// ownWords are the values that steer what a report holds. Any other named string is one of synod's own words too.
var ownWords = map[reflect.Type][]string{
	reflect.TypeFor[run.FindingStatus]():    text.Strings(run.FindingStatuses),
	reflect.TypeFor[run.State]():            text.Strings([]run.State{run.Done, run.Incomplete, run.Waiting}),
	reflect.TypeFor[run.Gate]():             text.Strings([]run.Gate{run.GateFailed, run.GateUndecided}),
	reflect.TypeFor[analysis.Trend]():       text.Strings([]analysis.Trend{analysis.TrendOpen, analysis.TrendFixed}),
	reflect.TypeFor[run.Source]():           text.Strings([]run.Source{run.InSnapshot, run.InBase}),
	reflect.TypeFor[analysis.ProofStatus](): text.Strings(analysis.ProofStatuses),
	reflect.TypeFor[run.TestOutcome]():      text.Strings(run.TestOutcomes),
	reflect.TypeFor[run.WaitReason]():       {"", string(run.ForApproval)},
}

// fill puts foreign text into the strings of a value, so that a field that is added later is tested as well.
func fill(v reflect.Value, foreign string, random *rand.Rand) {
	switch v.Kind() {
	case reflect.String:
		choices, steers := ownWords[v.Type()]
		if v.Type() == reflect.TypeFor[string]() {
			choices = []string{foreign, foreign, foreign, ""}
		} else if !steers {
			choices = []string{"own"}
		}
		v.SetString(choices[random.IntN(len(choices))])
	case reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case reflect.Int:
		v.SetInt(int64(random.IntN(2)))
	case reflect.Pointer:
		if random.IntN(4) > 0 {
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem(), foreign, random)
		}
	case reflect.Slice:
		length := 1 + random.IntN(2)
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		for i := range length {
			fill(v.Index(i), foreign, random)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field, foreign, random)
			}
		}
	default:
	}
}

// pagesSaying is all that synod writes for GitHub about a run whose shape the seed decides.
func pagesSaying(foreign string, seed uint64) []string {
	var r record.Record
	random := rand.New(rand.NewPCG(seed, 0))
	fill(reflect.ValueOf(&r).Elem(), foreign, random)
	r.Type = []string{run.TypeReview, run.TypeShip, run.TypePlanning}[random.IntN(3)]
	review := PullReview(&r, run.Low, PullCode{})
	pages := []string{selectAll(&r).markdown(), review.Body}
	for _, comment := range review.Comments {
		pages = append(pages, comment.Body)
	}
	if r.Plan != nil && r.Handoff != nil {
		r.Brief, r.Stages[0].Title, r.Handoff.Stages[0] = "title", "title "+foreign, r.Stages[0].ID
		r.Issue = 0 // the user's own, which is meant to be linked
		_, body, _ := strings.Cut(Proposal(&r, ""), "\n")
		pages = append(pages, body)
	}
	return pages
}

func TestForeignTextInAnyFieldAddsNoMarkupOnGitHub(t *testing.T) {
	if testing.Short() {
		t.Skip("renders hundreds of reports")
	}
	render := gitHub(t)
	// Nothing that a page leaves open may take in the mark that the forge puts after it.
	const mark = "\n\n<!-- mark -->\n\n"
	rapid.Check(t, func(t *rapid.T) {
		foreign, seed := hostile.Draw(t, "foreign"), rapid.Uint64().Draw(t, "seed")
		if address := plainURL.FindString(foreign); address != "" {
			foreign = "at " + address // as the pull request's own address it would be a link
		}
		want := render(t, strings.Join(pagesSaying("plain", seed), mark)+mark)
		got := render(t, strings.Join(pagesSaying(foreign, seed), mark)+mark)
		require.Equal(t, want.markup, got.markup)
	})
}

func TestForeignTextShowsOnGitHubAsItWasWritten(t *testing.T) {
	render := gitHub(t)
	// Only the backticks of the text's own code spans go.
	withoutBackticks := func(s string) string { return text.Line(strings.ReplaceAll(s, "`", "")) }
	page := func(s string) string {
		row := table([]string{"h"}, []string{s}, func(s string) []string { return []string{s} })
		return strings.Join([]string{inline(s), "# " + inline(s), "- " + inline(s), "**" + inline(s) + "**", code(s), row}, "\n\n")
	}
	want := render(t, page("plain"))
	rapid.Check(t, func(t *rapid.T) {
		foreign := hostile.Draw(t, "foreign")
		got := render(t, page(foreign))
		require.Equal(t, want.markup, got.markup, page(foreign))
		wantText := strings.ReplaceAll(want.text, "plain", text.Line(foreign))
		require.Equal(t, withoutBackticks(wantText), withoutBackticks(got.text), page(foreign))
		onScreen := Unescaped(inline(foreign)) // it keeps the padding of a code span
		require.Equal(t, text.Squeeze(withoutBackticks(text.Line(foreign))), text.Squeeze(withoutBackticks(onScreen)))
	})
}

func TestWhatOnceGotThroughStaysText(t *testing.T) {
	render := gitHub(t)
	for _, foreign := range []string{
		"http://a.bc` <img src=x> `", "a `x | <img src=x>`\n-|-", `"@bob" and *@carol*`, "Fixes #12", "[x]\n\n[x]: //a.bc",
	} {
		require.Empty(t, render(t, prose(foreign)).markup, foreign)
	}
}

func TestAClippedPageIsWhole(t *testing.T) {
	render := gitHub(t)
	rapid.Check(t, func(t *rapid.T) {
		foreign := hostile.Draw(t, "foreign")
		page := strings.Repeat(prose(foreign)+"\n\n"+codeBlock(foreign)+"\n\n"+fenced("diff", "+a\n+b\n")+"\n\n", 8)
		limit := len(cutNotice) + rapid.IntRange(0, 200).Draw(t, "room")
		clipped := clip(page, limit)
		require.LessOrEqual(t, utf8.RuneCountInString(clipped), limit)
		require.Equal(t, map[string]int{"Comment mark": 1}, render(t, clipped+"\n\n<!--mark-->").markup, clipped)
	})
}

func TestALongReviewIsClippedToWhatTheForgeTakes(t *testing.T) {
	if testing.Short() {
		t.Skip("renders a very long review")
	}
	review := PullReview(recordSaying(strings.Repeat("@bob ", forge.MaxBody)), "", PullCode{})
	for _, body := range []string{review.Body, review.Comments[0].Body} {
		require.LessOrEqual(t, utf8.RuneCountInString(body), forge.MaxBody)
		require.True(t, strings.HasSuffix(body, cutNotice))
	}
}

func TestOrdinaryTextNeedsNoEscapes(t *testing.T) {
	for _, ordinary := range []string{
		"test 1 < 2 && echo a > b | wc", "a <= b * c", "snake_case in ~/src or C:\\src [calc.go:3]", "$HOME costs $0.01", "use `<b>`",
	} {
		require.Equal(t, ordinary, inline(ordinary))
	}
	require.Equal(t, "ask (`@bob`) about `#12`, `Vec<T>` and `https://a.bc/x_y`.",
		inline("ask (@bob) about #12, Vec<T> and https://a.bc/x_y."))
	require.Equal(t, "- one\n  1. two\n```\n  x<y\n```", prose("- one\n  1. two\n```go\n  x<y\n```"))
}
