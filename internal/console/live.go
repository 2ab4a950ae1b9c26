package console

import (
	"cmp"
	"context"
	"io"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/text"
)

// liveView keeps the panes at the foot of the terminal.
// What is said scrolls by above them, and stays when they are gone.
type liveView struct {
	program *tea.Program
	out     io.Writer
	ended   chan struct{}
}

type frame struct {
	title, status string
	panes         []pane
}

type pane struct {
	seat, status, cost string
	doing              provider.Doing
	working            bool
}

// question takes one line. Its channel is closed if none is given.
type question struct {
	prompt string
	reply  chan string
}

type (
	withdrawn struct{}
	closing   struct{}
)

func startLiveView(in io.Reader, out io.Writer) *liveView {
	const framesPerSecond = 15
	v := &liveView{out: out, ended: make(chan struct{})}
	v.program = tea.NewProgram(&screen{width: 80, height: 24},
		tea.WithInput(in), tea.WithOutput(out), tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond))
	go func() {
		defer close(v.ended)
		_, _ = v.program.Run() // without it, what is said is printed plainly
	}()
	return v
}

func (v *liveView) show(f frame) { v.program.Send(f) }

// say sends each line alone, since the renderer can only scroll by less than a screen at a time.
func (v *liveView) say(lines string) {
	for line := range strings.SplitSeq(lines, "\n") {
		select {
		case <-v.ended:
			_, _ = io.WriteString(v.out, line+"\n")
		default:
			v.program.Send(tea.Println(cmp.Or(line, " "))())
		}
	}
}

func (v *liveView) ask(ctx context.Context, prompt string) (string, bool) {
	q := question{strings.TrimSpace(prompt), make(chan string, 1)}
	v.program.Send(q)
	select {
	case line, given := <-q.reply:
		if given {
			v.say(q.prompt + " " + text.Safe(line))
		}
		return strings.TrimSpace(line), given
	case <-ctx.Done():
		v.program.Send(withdrawn{})
	case <-v.ended:
	}
	return "", false
}

func (v *liveView) close() {
	v.program.Send(closing{})
	<-v.ended
}
