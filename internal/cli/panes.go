package cli

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

const panesHelp = "open each seat's live log in tmux"

func (a *app) tmux() (string, error) {
	program, installed := a.Shell.LookPath("tmux")
	if !installed {
		return "", fault.Usage("--panes needs tmux, which is not on the PATH").Next("install it, or leave out --panes")
	}
	return program, nil
}

// paneVariables are passed on, since a pane gets the environment of tmux's server, which may not know this home.
var paneVariables = []string{
	store.HomeVariable, store.SharedVariable, "XDG_STATE_HOME", "XDG_CONFIG_HOME",
	"TEMPORAL_ADDRESS", "TEMPORAL_NAMESPACE",
}

// openPanes splits the current tmux window or, outside tmux, makes a session for the run.
func (a *app) openPanes(ctx context.Context, r *client.Run) error {
	tmux, err := a.tmux()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	target := a.Shell.Get("TMUX_PANE")
	inside := a.Shell.Get("TMUX") != ""
	if !inside {
		target = "synod-" + r.ID
		// An earlier watch may have left a session of that name.
		_ = exec.CommandContext(ctx, tmux, "kill-session", "-t", "="+target).Run()
	}
	env := slices.Concat([]string{"env"}, a.Shell.Only(paneVariables...))
	tile := []string{"select-layout", "-t", target, "tiled", ";"}
	var script []string
	for i, seat := range text.Union(nil, r.Spec.Seats.Names()) {
		open := []string{"split-window", "-d", "-t", target}
		if !inside && i == 0 {
			open = []string{"new-session", "-d", "-s", target}
		}
		logs := []string{self, "logs", r.ID, "--follow", "--seat", seat, ";"}
		script = slices.Concat(script, open, env, logs, tile)
		if !inside && i == 0 {
			script = append(script, "set-option", "-t", target, "remain-on-exit", "on", ";")
		}
	}
	if out, err := exec.CommandContext(ctx, tmux, script...).CombinedOutput(); err != nil {
		return fault.New("tmux opened no panes: %s (%w)", strings.TrimSpace(string(out)), err).
			Next("`synod logs %s --follow` shows the same", r.ID)
	}
	if !inside {
		a.Say("The seats' logs: tmux attach -t %s", target)
	}
	return nil
}
