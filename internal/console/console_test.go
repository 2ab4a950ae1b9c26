package console

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

func newConsole(in io.Reader) (c *Console, out, errs *strings.Builder) {
	out, errs = new(strings.Builder), new(strings.Builder)
	return &Console{In: in, Out: out, Err: errs}, out, errs
}

func newRun(t *testing.T) store.Folder {
	t.Helper()
	folder, err := store.At(t.TempDir()).NewRun(false)
	require.NoError(t, err)
	return folder
}

func TestResultsAndProgressGoToTheirStreamsWithoutEscapes(t *testing.T) {
	c, out, errs := newConsole(nil)
	c.Print("result %s", "\x1b[2J")
	c.Say("progress %s", "\x1b[2J")
	require.Regexp(t, "^result [^\x1b]*\n$", out.String())
	require.Regexp(t, "^progress [^\x1b]*\n$", errs.String())
	require.False(t, c.Interactive())
}

func TestAskReadsALineAtATimeUntilTheInputEnds(t *testing.T) {
	c, _, errs := newConsole(strings.NewReader(" yes \nno"))
	for _, want := range []string{"yes", "no", ""} {
		line, given := c.Ask(t.Context(), "Go? ")
		require.Equal(t, want, line)
		require.Equal(t, want != "", given)
	}
	require.Equal(t, "Go? Go? Go? \n", errs.String())
}

func TestAskEndsWithItsContext(t *testing.T) {
	in, keyboard := io.Pipe()
	defer func() { require.NoError(t, keyboard.Close()) }()
	c, _, _ := newConsole(in)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, given := c.Ask(ctx, "Go? ")
	require.False(t, given)
}

func TestTheIntroductionNamesEachSeatOnce(t *testing.T) {
	spec := &frozen.Spec{ID: "abc", Task: "t", Type: run.TaskType{Name: run.TypeShip, Title: "ship"}, Seats: run.Seats{
		{Name: "alpha", Role: run.Worker, Provider: "alpha"},
		{Name: "claude", Role: run.Critic, Provider: "claude", Model: "opus", Billing: "your plan"},
		{Name: "alpha", Role: run.Executor, Provider: "alpha"},
	}}
	c, _, errs := newConsole(nil)
	c.Introduce(spec)
	require.Equal(t, `Run abc: ship, task t
  alpha is a worker
  claude is the critic, running claude:opus, paid by your plan
  alpha is the executor, and does not verify
`, errs.String())

	errs.Reset()
	spec.Type.Name = run.TypeSupervise
	c.Introduce(spec)
	require.NotContains(t, errs.String(), "does not verify")
}

func TestEachEventIsLoggedOnce(t *testing.T) {
	c, _, errs := newConsole(nil)
	progress := c.Progress(newRun(t), &frozen.Spec{Seats: run.Seats{{Name: "a"}, {Name: "longer"}}})
	defer progress.Close()
	began := time.Unix(0, 0)
	r := record.Record{
		ID: "abc",
		Dispatches: run.List[record.Dispatch]{{
			CallKey: run.CallKey{Worker: "a", Kind: run.KindInitial}, StartedAt: began, EndedAt: began.Add(time.Second),
		}, {
			CallKey: run.CallKey{Worker: "a", Kind: run.KindReport}, StartedAt: began, EndedAt: began.Add(time.Minute),
			Error: &record.DispatchError{Code: run.CodeTimeout, Message: "too\nslow"},
		}},
		Receipts: run.List[run.Receipt]{{Check: "test", Command: "go test", Commit: "0123456789abc", ExitCode: 2}},
		Stages: run.List[build.StageRecord]{
			{Node: build.Node{ID: "own", Run: "abc", State: build.StageVerified}},
			{Node: build.Node{ID: "other", Run: "xyz", State: build.StageVerified}},
		},
		Waits:  run.List[control.Wait]{{For: run.ForAnswer, Worker: "a", Question: "q1"}},
		Active: run.List[record.ActiveCall]{{CallKey: run.CallKey{Worker: "longer", Kind: run.KindInitial}}},
	}
	again := r
	progress.Observe(&r)
	progress.Observe(&again)
	require.Equal(t, `a       analysis done in 1.0s
a       summary ended after 1m0s with timeout: too slow
synod   0123456789 failed with exit code 2: go test
synod   stage own is verified
a       waits for your answer to q1
longer  analysis started
`, errs.String())
}

func TestAStreamHoldsBackAnUnfinishedLineUntilTheCallEnds(t *testing.T) {
	folder, key := newRun(t), run.CallKey{Worker: "a", Kind: run.KindInitial}
	require.NoError(t, store.WriteJSON(folder.Env(), []string{"MY_API_KEY=made-up-secret-value"}))
	stream := OpenStream(folder, &frozen.Spec{}, key, true)
	read := func(ended bool) (lines []string) {
		stream.Read(ended, func(doing provider.Doing) { lines = append(lines, doing.Text) })
		return lines
	}
	require.Empty(t, read(false))
	require.NoError(t, store.Write(proc.Folder(folder.Call(key)).Stdout(), []byte("one\n\nkey made-up-secret-value")))
	require.Equal(t, []string{"one"}, read(false))
	require.Empty(t, read(false))
	last := read(true)
	require.Len(t, last, 1)
	require.Regexp(t, `^key \*+$`, last[0])
}

func TestKeysPressedBeforeAQuestionDoNotAnswerIt(t *testing.T) {
	s := &screen{width: 80, height: 24}
	enter := tea.KeyPressMsg{Code: tea.KeyEnter}
	s.Update(tea.KeyPressMsg{Code: 'y', Text: "y"})
	s.Update(enter)
	q := question{"Approve?", make(chan string, 1)}
	s.Update(q)
	require.Empty(t, q.reply)
	s.Update(tea.KeyPressMsg{Code: 'n', Text: "n"})
	s.Update(enter)
	require.Len(t, q.reply, 1)
	require.Equal(t, "n", <-q.reply)
}

func TestPanesShrinkToOneRowOnAShortScreen(t *testing.T) {
	doing := provider.Doing{Tool: "read a very long file name", Text: "hm"}
	f := frame{title: "review", status: "1s", panes: []pane{{seat: "a", status: "busy", cost: "$1", doing: doing}}}
	rows := func(height int) []string {
		s := &screen{frame: f, width: 21, height: height}
		return strings.Split(ansi.Strip(s.View().Content), "\n")
	}
	require.Equal(t, []string{
		"review            1s",
		"┌ a  busy         $1",
		"│ read a very long… ",
		"└ hm                ",
	}, rows(24))
	require.Equal(t, []string{
		"review            1s",
		"│ a  busy  read … $1",
	}, rows(10))
}
