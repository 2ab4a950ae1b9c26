package recorder

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// activeCommandsDir has a file for each of synod's own commands that is under way, named as its job's folder is.
// The workflow's state does not say which that is, since an activity chooses it.
const activeCommandsDir = "running"

func announcement(folder store.Folder, job proc.Folder) string {
	return folder.Path(activeCommandsDir, filepath.Base(string(job)))
}

// AnnounceCommand tells those who follow the run what a job does. The caller calls done when it stops waiting.
// A failure here costs only a line of the live view, so it is not passed on.
func AnnounceCommand(folder store.Folder, job proc.Folder, command record.ActiveCommand) (done func()) {
	path := announcement(folder, job)
	if !store.Exists(path) {
		command.Command = folder.Secrets().Text(command.Command)
		command.StartedAt = time.Now().UTC()
		_ = store.WriteJSON(path, command)
	}
	return func() {
		if job.Ended() { // otherwise it outlives this daemon
			_ = store.Remove(path)
		}
	}
}

// ActiveCommands lists the set-ups, checks and reproductions that are under way, the oldest first.
func ActiveCommands(folder store.Folder) []record.ActiveCommand {
	entries, _ := os.ReadDir(folder.Path(activeCommandsDir)) // a run that ran no command has none
	var commands []record.ActiveCommand
	for _, entry := range entries {
		job := proc.Folder(folder.Path(store.JobsDir, entry.Name()))
		command, err := store.ReadJSON[record.ActiveCommand](announcement(folder, job))
		if err != nil || !job.Defined() || job.Ended() {
			continue
		}
		command.Queued = !job.Launched()
		commands = append(commands, command)
	}
	slices.SortStableFunc(commands, func(a, b record.ActiveCommand) int { return a.StartedAt.Compare(b.StartedAt) })
	return commands
}
