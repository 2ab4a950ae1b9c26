// Package notify tells the user that a run needs them, or has ended.
package notify

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// Desktop is the setting for the system's own notifications. Any other is a shell command.
const Desktop = "desktop"

const timeout = 30 * time.Second

// Notifier is a run's way of reaching its user.
type Notifier struct {
	folder  store.Folder
	how     string
	shell   proc.Environment
	secrets secret.Mask
}

// For reads what it needs now, since a run forgets its environment as it ends.
func For(folder store.Folder) Notifier {
	n := Notifier{folder: folder}
	if spec, err := folder.Spec(); err == nil && spec.Notify != config.Off {
		n.secrets = folder.Secrets()
		n.how, _ = n.secrets.Reveal(spec.Notify) // without a value the command fails, which is logged
		n.shell, _ = store.ReadOptional[proc.Environment](folder.Env())
	}
	return n
}

// Send notifies once of each thing that the run waits for, and of its end.
// It does not wait for the command, and a failure is only logged.
func (n Notifier) Send(ctx context.Context, r *record.Record) {
	n.send(ctx, r, fmt.Sprint(r.Revision, ".", r.State, ".", r.WaitingFor), report.Headline(r))
}

// SendAlerts notifies once of what a run that follows a pull request has lately left to the user.
func (n Notifier) SendAlerts(ctx context.Context, r *record.Record) {
	for _, event := range slices.Backward(r.Following.Events) {
		if event.ForUser {
			n.send(ctx, r, fmt.Sprint("alert.", r.Following.Alerts), event.Text)
			return
		}
	}
}

func (n Notifier) send(ctx context.Context, r *record.Record, occasion, message string) {
	if n.how == "" || n.shell == nil || !n.first(occasion) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", script(n.how, runtime.GOOS))
	cmd.Dir = n.folder.Dir
	cmd.WaitDelay = time.Second
	cmd.Env = n.shell.With(variables(r, report.LabelOf(n.folder, r))...).With("SYNOD_MESSAGE=" + text.Line(message))
	go func() {
		defer cancel()
		if out, err := cmd.CombinedOutput(); err != nil {
			said := text.Clip(n.secrets.Text(string(out)), 500)
			slog.Warn("cannot notify", "run", r.ID, "error", err, "output", said)
		}
	}()
}

// script is the shell command for a setting. The texts reach it as variables, so nothing in them is run.
func script(how, system string) string {
	switch {
	case how != Desktop:
		return how
	case system == "darwin":
		return `osascript -e 'display notification (system attribute "SYNOD_MESSAGE") ` +
			`with title (system attribute "SYNOD_TITLE")'`
	default:
		return `notify-send --app-name=synod -- "$SYNOD_TITLE" "$SYNOD_MESSAGE"`
	}
}

func variables(r *record.Record, label report.Label) []string {
	heading := "synod: " + r.Title + " " + r.ID
	if label.Title != "" {
		heading += ": " + label.Title
	}
	return []string{
		"SYNOD_RUN=" + r.ID,
		"SYNOD_STATE=" + string(r.State),
		"SYNOD_WAITING_FOR=" + string(r.WaitingFor),
		"SYNOD_GATE=" + string(r.Gate),
		"SYNOD_TITLE=" + heading,
		"SYNOD_RUN_TITLE=" + label.Title,
		"SYNOD_BRANCH=" + label.Branch,
		"SYNOD_MESSAGE=" + text.Line(report.Headline(r)),
		"SYNOD_NEXT=" + r.Next(),
	}
}

// first reports whether this is the first call for an occasion. A file remembers that across restarts.
func (n Notifier) first(occasion string) bool {
	_ = os.Mkdir(n.folder.Path("notified"), store.DirMode)
	file, err := os.OpenFile(n.folder.Path("notified", occasion), os.O_CREATE|os.O_EXCL, store.FileMode)
	return err == nil && file.Close() == nil
}
