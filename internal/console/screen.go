package console

import (
	"cmp"
	"os"
	"strings"
	"syscall"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/synod/synod/internal/text"
)

// screen is the view's model.
type screen struct {
	frame
	asking        *question
	input         textinput.Model
	width, height int
	closed        bool
}

func (*screen) Init() tea.Cmd { return nil }

func (s *screen) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	switch msg := msg.(type) {
	case frame:
		s.frame = msg
	case tea.WindowSizeMsg:
		s.width = cmp.Or(msg.Width, s.width)
		s.height = cmp.Or(msg.Height, s.height)
	case question:
		s.asking = &msg
		s.input = textinput.New()
		s.input.SetWidth(s.width - len(s.input.Prompt) - 1)
		cmd = s.input.Focus()
	case withdrawn:
		s.asking = nil
	case closing:
		s.closed = true
		cmd = tea.Quit
	case tea.KeyPressMsg:
		cmd = s.press(msg)
	default:
		s.input, cmd = s.input.Update(msg)
	}
	return s, cmd
}

// press ignores what is typed before a question is shown, so that nothing is approved unseen.
func (s *screen) press(key tea.KeyPressMsg) (cmd tea.Cmd) {
	name := key.String()
	switch {
	case name == "ctrl+c": // the terminal is raw, and would not make a signal of it
		_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
	case s.asking == nil:
	case name == "enter", name == "ctrl+j":
		s.asking.reply <- s.input.Value()
		s.asking = nil
	case name == "ctrl+d" && s.input.Value() == "":
		close(s.asking.reply)
		s.asking = nil
	default:
		s.input, cmd = s.input.Update(key)
	}
	return cmd
}

var (
	bold   = lipgloss.NewStyle().Bold(true)
	faint  = lipgloss.NewStyle().Faint(true)
	accent = lipgloss.NewStyle().Foreground(lipgloss.Cyan)
)

func (s *screen) View() tea.View {
	if s.closed || s.title == "" {
		return tea.NewView("")
	}
	const paneHeight, margin = 3, 8
	lines := []string{s.spread(bold.Render(text.Line(s.title)), s.status)}
	roomy := s.asking == nil && len(s.panes)*paneHeight+margin <= s.height
	for _, p := range s.panes[:min(len(s.panes), max(s.height-margin, 1))] {
		lines = append(lines, s.pane(p, roomy)...)
	}
	if s.asking != nil {
		lines = append(lines, lipgloss.Wrap(s.asking.prompt, s.width, ""), s.input.View())
	}
	return tea.NewView(strings.Join(lines, "\n"))
}

func (s *screen) pane(p pane, roomy bool) []string {
	edge := faint
	if p.working {
		edge = accent
	}
	if !roomy {
		doing := cmp.Or(p.doing.Tool, p.doing.Text)
		return []string{s.spread(edge.Render("│ ")+bold.Render(p.seat)+"  "+p.status+"  "+doing, p.cost)}
	}
	return []string{
		s.spread(edge.Render("┌ ")+bold.Render(p.seat)+"  "+p.status, p.cost),
		s.spread(edge.Render("│ "+p.doing.Tool), ""),
		s.spread(edge.Render("└ ")+p.doing.Text, ""),
	}
}

// spread fills one row, with right at its end.
func (s *screen) spread(left, right string) string {
	room := s.width - 1 - ansi.StringWidth(right)
	left = ansi.Truncate(left, max(room-1, 1), "…")
	return left + strings.Repeat(" ", max(room-ansi.StringWidth(left), 0)) + faint.Render(right)
}
