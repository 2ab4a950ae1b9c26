package report

import (
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/styled"
)

var (
	plainTerminal  = styled.Terminal{Width: 80}
	colourTerminal = styled.Terminal{Width: 80, Mode: styled.Coloured, Host: "box"}
)

func statementAt(id string, severity run.Severity, path, title string) run.Statement {
	quote := run.Evidence{
		Citation: run.Citation{Path: path, Line: 7, Quote: "return n"}, Checked: true, Source: run.InSnapshot, EndLine: 7,
		Excerpt: &run.Excerpt{FirstLine: 6, Lines: []string{"func f() int {", "\treturn n", "}"}},
	}
	return run.Statement{ID: id, Title: title, Severity: severity, Evidence: []run.Evidence{quote}, Detail: "About **" + id + "**."}
}

// mixedReview has a failed gate, and findings of each kind.
func mixedReview() *record.Record {
	return &record.Record{
		SchemaVersion: run.Format, ID: "r2", Type: run.TypeReview, Title: "review", State: run.Done, Gate: run.GateFailed,
		Repository: run.Repository{Root: "/my repo"}, PreviousRun: "r1", Seats: run.Seats{{Name: "a"}},
		Obligations: []run.Obligation{
			{ID: run.ChangeSeen, Status: run.GateUndecided, Reasons: []string{"No seat has seen big.go."}},
			{ID: run.NoneConfirmed, Status: run.GateFailed, Reasons: []string{"The seats confirmed finding bbbbbbbb."}},
		},
		Findings: []analysis.Finding{
			{Statement: statementAt("aaaaaaaa", run.Low, "a.go", "A *p is `nil`"), Status: run.Confirmed},
			{Statement: statementAt("bbbbbbbb", run.High, "internal/deep/down/b.go", strings.Repeat("Long title ", 9)), Status: run.Confirmed},
			{Statement: statementAt("cccccccc", run.Critical, "c.go", "Old"), Status: run.Contested, Aside: run.AsidePreExisting},
			{Statement: statementAt("dddddddd", run.High, "d.go", "Wrong"), Status: run.Refuted},
		},
		Earlier: []analysis.Earlier{
			{Statement: statementAt("eeeeeeee", run.Medium, "e.go", "Left"), Status: run.Confirmed, Trend: analysis.TrendOpen, Since: "r2"},
			{Statement: statementAt("ffffffff", run.High, "f.go", "Gone"), Status: run.Confirmed, Trend: analysis.TrendFixed, Since: "r2"},
		},
	}
}

func TestAResultEndsWithTheGateTheFindingsAndTheNextCommands(t *testing.T) {
	shown := Screen(mixedReview(), Filter{}, plainTerminal)
	_, ending, _ := strings.Cut(shown, "Other findings\n")
	require.Equal(t, `dddddddd  high  refuted  d.go:7  Wrong
ffffffff  high  fixed    f.go:7  Gone

Done · 2 confirmed, 1 refuted, 1 true but pre-existing · gate failed · 1 still
open from before
✗ The seats confirmed finding bbbbbbbb.
? No seat has seen big.go.

bbbbbbbb  high      confirmed     …/down/b.go:7  Long title Long title Long tit…
eeeeeeee  medium    still open    e.go:7         Left
aaaaaaaa  low       confirmed     a.go:7         A *p is nil
cccccccc  critical  pre-existing  c.go:7         Old

Next: synod show bbbbbbbb                   read one in full
      synod ask bbbbbbbb 'why?'             ask an agent about it
      synod fix r2                          have the confirmed ones fixed
      synod dismiss bbbbbbbb --reason TEXT  accept it as it is
`, ending)
	require.Contains(t, shown, "● Left eeeeeeee\n  About eeeeeeee.\n  e.go:7\n  7 ┃ return n\n")
}

func TestALongListDoesNotPushTheGateOutOfView(t *testing.T) {
	r := mixedReview()
	r.Findings = slices.Repeat(r.Findings, 10)
	lines := strings.Split(Screen(r, Filter{}, plainTerminal), "\n")
	require.Contains(t, strings.Join(lines[len(lines)-12:], "\n"), "gate failed")
}

func TestOnlyAFileOfTheWorkingTreeIsLinked(t *testing.T) {
	r := mixedReview()
	r.Findings[0].Evidence[0].Path = "../outside.go"
	r.Findings[2].Evidence[0].Source = run.InBase
	shown := Screen(r, Filter{}, colourTerminal)
	require.Contains(t, shown, ansi.SetHyperlink("file://box/my%20repo/internal/deep/down/b.go#7"))
	require.NotRegexp(t, `file://\S*/(outside|c)\.go`, shown)
}

func TestAResultFitsANarrowTerminal(t *testing.T) {
	for _, width := range []int{44, 60, 80, 200} {
		for line := range strings.Lines(Screen(mixedReview(), Filter{}, styled.Terminal{Width: width})) {
			require.LessOrEqual(t, ansi.StringWidth(line), width, line)
		}
	}
}

func TestABuildListsItsVerifiersFindingsAndNotThoseOfItsPlanning(t *testing.T) {
	r := mixedReview()
	r.Type, r.Commit, r.Earlier = run.TypeShip, "c0ffee", nil
	r.Verification = &build.Verification{Findings: []run.Member{{Statement: statementAt("99999999", run.High, "v.go", "Leak"), Worker: "a"}}}
	shown := Screen(r, Filter{}, plainTerminal)
	require.Contains(t, shown, "big.go.\n\n99999999  high  open  v.go:7  Leak\n\nNext:")
	require.Contains(t, shown, "synod waive r2 99999999 --reason TEXT")
}

func TestTheApprovalViewEndsOnThePlan(t *testing.T) {
	r, err := store.ReadJSON[*record.Record]("testdata/released-ship-waiting.run.json")
	require.NoError(t, err)
	r.Findings, r.Notes = mixedReview().Findings, []string{"A note."}
	before, plan, _ := strings.Cut(Screen(r, Filter{}, plainTerminal), "\nPlan\n")
	require.Regexp(t, `(?s)A note\..*Waiting for approval.*bbbbbbbb`, before)
	require.Regexp(t, `(?s)Stage .*Go on with synod approve.*first\.\n$`, plan)
}

// ownSequence is all that a result may send besides text: a style, or a link to a file.
var ownSequence = regexp.MustCompile(`\x1b\[(?:(?:[123]|3[1-6]);?)*m|\x1b]8;;(?:file://box/[!-~]*)?\a`)

func TestForeignTextInAnyFieldCannotSteerTheTerminal(t *testing.T) {
	if testing.Short() {
		t.Skip("renders many reports")
	}
	sequences := []string{"\x1b[2J", "\x1b[8m", "\x1b]8;;https://a.invalid\a", "\u009b2J", "&#27;[2J", "\\\x1b", "\r", "\b", "\u202e"}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		pieces := slices.Concat(sequences, sequences, []string{"`", "`", "**", "\n", "\n```go\n", "\n- ", "|", " "})
		random.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
		foreign := strings.Join(pieces, "") + ".go"
		var r record.Record
		fill(reflect.ValueOf(&r).Elem(), foreign, random)
		r.Type = []string{run.TypeReview, run.TypeShip, run.TypePlanning}[random.IntN(3)]
		shown := Screen(&r, Filter{}, colourTerminal) + Single{Record: &r, Finding: r.Findings[0]}.Screen(colourTerminal)
		require.NotRegexp(t, `[\x00-\x09\x0b-\x1f\x7f-\x9f\x{202e}]`, ownSequence.ReplaceAllString(shown, ""))
	}
}

func TestARecordOfAnyShapeHasAPage(t *testing.T) {
	for seed := range uint64(20) {
		var r record.Record
		fill(reflect.ValueOf(&r).Elem(), "words", rand.New(rand.NewPCG(seed, 0)))
		_, err := Render(&r, HTML)
		require.NoError(t, err)
	}
}

func TestTheDemoAdvisesNothingThatIsPaidFor(t *testing.T) {
	r := provenRecord()
	r.Repository.Root = "/the sample"
	_, next, _ := strings.Cut(DemoScreen(r, plainTerminal), "Next:")
	require.Contains(t, next, "cd '/the sample'\n      synod apply ")
	require.NotRegexp(t, "synod (ask|fix|reverify)", next)
}

func TestASingleFindingLeavesNothingOut(t *testing.T) {
	r := provenRecord()
	f := r.Findings[0]
	f.Statement = statementAt("f1", run.High, "calc.go", "Mean divides by zero")
	f.Detail = strings.Repeat("A line.\n", 10) + "The last line."
	f.Votes = []analysis.Vote{{Worker: "b", Round: 1, Verdict: run.Confirm, Counted: true, Reason: "No guard."}}
	f.Members = []run.Member{{}, {Statement: run.Statement{Title: "Empty input", Detail: "It panics."}, Worker: "c"}}
	single := Single{Record: r, Run: r.ID, Finding: f, Later: &Later{Run: "r9", Trend: analysis.TrendOpen}}
	for _, page := range []string{single.Markdown(), single.Screen(plainTerminal)} {
		for _, part := range []string{
			"The last line.", "calc.go:7", "return n", "func TestEmpty", "some logging", "max(len(values), 1)", "ok calc",
			"b, round 1", "No guard.", "Empty input", "It panics.", "Review r9 lists it as still open.",
		} {
			require.Contains(t, page, part)
		}
	}
}

func TestAnAnswerOnATerminalIsRenderedAndMarksAnInventedQuote(t *testing.T) {
	r := mixedReview()
	invented := run.Evidence{Citation: run.Citation{Path: "b.go", Line: 2, Quote: "made up"}}
	asked := analysis.Asked{Answer: "It is **never** `nil`.", Evidence: append(r.Findings[0].Evidence, invented)}
	require.Regexp(t, `(?s)^It is never nil\.\n\na.go:7\n7 ┃ return n\n\nb.go \(not found\)\n│ made up`, ReplyScreen(r, asked, plainTerminal))
}
