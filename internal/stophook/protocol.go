package stophook

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/fault"
)

// Command is the hidden command that an agent's CLI runs, with the CLI's name as its argument.
const Command = "stop-hook"

// maxInput leaves room for a long prompt or answer, which the CLIs pass whole.
const maxInput = 64 << 20

// Events are a CLI's names for the two moments at which it runs the hook.
type Events struct {
	// Prompt is when the user has sent a prompt, and Stop when the agent wants to end its turn.
	Prompt, Stop string
}

// EventsOf returns the names that a CLI uses. In all else the CLIs share one protocol.
func EventsOf(cli string) Events {
	if cli == provider.Gemini {
		return Events{Prompt: "BeforeAgent", Stop: "AfterAgent"}
	}
	return Events{Prompt: "UserPromptSubmit", Stop: "Stop"}
}

// input is what a CLI writes to the hook's stdin.
type input struct {
	Event   string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Dir     string `json:"cwd"`
	Prompt  string `json:"prompt"`
	// Continued means that some hook has sent the agent back. gemini forgets it as soon as the agent uses a tool.
	Continued bool `json:"stop_hook_active"`
}

func readInput(cli string, stdin io.Reader) (input, error) {
	var in input
	events := EventsOf(cli)
	err := json.NewDecoder(io.LimitReader(stdin, maxInput)).Decode(&in)
	switch {
	case err != nil:
	case in.Event != events.Prompt && in.Event != events.Stop:
		err = fmt.Errorf("it is for the event %.40q", in.Event)
	case in.Session == "" || !filepath.IsAbs(in.Dir):
		err = fmt.Errorf("the event %s lacks its session or its folder", in.Event)
	default:
		return in, nil
	}
	return in, fault.New("the hook's input cannot be used: %w", err).Next("run `synod install %s --hooks` again", cli)
}

// Decision is what a Reply makes the CLI do. Without one, the agent may stop.
type Decision string

// Block sends the agent back to work.
const Block Decision = "block"

// Reply is what the hook prints. It always exits with 0, since the CLIs take other codes for Block.
type Reply struct {
	Decision Decision `json:"decision,omitempty"`
	// ForAgent goes to the model, and ForUser only to the screen.
	ForAgent string `json:"reason,omitempty"`
	ForUser  string `json:"systemMessage,omitempty"`
}

// telling is the reply that lets the agent go, with those sentences that are not empty.
func telling(sentences ...string) Reply {
	said := strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
	if said == "" {
		return Reply{}
	}
	return Reply{ForUser: "synod: " + said}
}
