// Package reproduce runs the user's failing command: in their working tree, or on a commit in a private checkout.
package reproduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// Dir is in the home, and has a folder for each runner that is open.
const Dir = "debug"

const (
	lockFile = "lock"
	// timeout bounds one run of the command or of the set-up.
	timeout = 30 * time.Minute
)

// Runner runs one command as often as it is asked to, each time under a supervisor that leaves no process behind.
type Runner struct {
	Command Command
	// Stdin is what the command reads. It may be nil.
	Stdin io.Reader
	// Executable is the synod binary.
	Executable string

	Home    store.Home
	Source  workspace.Source
	Shell   proc.Environment
	Secrets secret.Mask
	Setup   run.SetupConfig
	// Sandbox confines the set-up. It confines the command too if Confined is set.
	Sandbox  run.SandboxConfig
	Confined bool

	dir    string
	unlock func()
	jobs   int
}

// Open gives the runner a folder of that name. The caller closes the runner.
func (r *Runner) Open(ctx context.Context, name string) (err error) {
	r.dir = r.Home.Path(Dir, name)
	r.unlock, err = store.Lock(ctx, filepath.Join(r.dir, lockFile))
	return err
}

// Close removes the folder with the checkout.
func (r *Runner) Close() {
	_ = store.RemoveAll(r.dir) // gc takes what stays
	r.unlock()
}

// Abandoned reports whether a runner's folder has outlived its process.
func Abandoned(dir string) bool { return !store.Held(filepath.Join(dir, lockFile)) }

// Path names a place in the runner's folder.
func (r *Runner) Path(name string) string { return filepath.Join(r.dir, name) }

// InWorkingTree runs the command where the user is, with their whole environment.
func (r *Runner) InWorkingTree(ctx context.Context) (Outcome, error) {
	stdin, err := r.stdin()
	if err != nil {
		return Outcome{}, err
	}
	return r.run(ctx, r.Command.script(r.Shell), r.Shell, proc.Job{Dir: r.Command.Dir, Stdin: stdin})
}

// On runs the command on a commit, in a private checkout with the project's set-up.
func (r *Runner) On(ctx context.Context, commit string) (Outcome, error) {
	checkout := r.Source.BuildCheckout(r.Path("checkout"))
	env := proc.ForAgents(r.Shell, r.Source.Root).With("SYNOD_SCRATCH=" + r.Path("scratch"))
	env = env.With(env.UncachedTests()...)
	prepared, err := r.prepare(ctx, checkout, commit, env)
	if err != nil || prepared.Obstacle != "" {
		return prepared, err
	}
	command := r.Command.movedTo(r.Source.Root, checkout.Work())
	if info, _ := os.Stat(command.Dir); info == nil || !info.IsDir() {
		return Outcome{Obstacle: "it lacks the folder in which the command is run"}, nil
	}
	job := proc.Job{Dir: command.Dir, Slots: r.Home.Path("slots")}
	job.Stdin, err = r.stdin()
	if err != nil {
		return Outcome{}, err
	}
	if r.Confined {
		job.Sandbox = r.sandbox(checkout, env, r.Sandbox.Offline)
	}
	return r.run(ctx, command.script(env), env, job)
}

// prepare leaves the commit in the checkout, set up. An outcome with an obstacle says why it could not.
func (r *Runner) prepare(
	ctx context.Context, checkout workspace.BuildCheckout, commit string, env proc.Environment,
) (Outcome, error) {
	if err := os.MkdirAll(r.Path("scratch"), store.DirMode); err != nil {
		return Outcome{}, err
	}
	if _, err := r.Source.SnapshotAt(ctx, commit); err != nil { // it fetches what a partial clone lacks
		return Outcome{}, err
	}
	contents := workspace.Contents{Commit: commit, SetupConfig: r.Setup}
	ready, err := checkout.Restore(ctx, contents)
	switch {
	case ctx.Err() != nil, store.Full(err):
		return Outcome{}, cmp.Or(ctx.Err(), err)
	case err != nil:
		return Outcome{Obstacle: r.Secrets.Text(fmt.Sprint("it cannot be checked out: ", err))}, nil
	case ready:
		return Outcome{}, nil
	}
	if r.Setup.Setup != "" {
		job := proc.Job{Dir: checkout.Work(), Slots: r.Home.Path("slots"), Sandbox: r.sandbox(checkout, env, false)}
		outcome, err := r.run(ctx, r.Setup.Setup, env, job)
		if err != nil || !outcome.Passed() {
			return Outcome{Output: outcome.Output, Obstacle: "the set-up failed, as " + outcome.Ending()}, err
		}
	}
	return Outcome{}, checkout.Seal(ctx, contents)
}

// sandbox is the one that checks get. It is nil on a machine that has none.
func (r *Runner) sandbox(checkout workspace.BuildCheckout, env proc.Environment, offline bool) *proc.Sandbox {
	if cmp.Or(r.Sandbox.Mechanism, run.Unconfined) == run.Unconfined {
		return nil
	}
	box := proc.Loose(r.Sandbox, env, checkout.Work())
	box.Own = append(checkout.Writable(), r.Path("scratch"))
	box.Hidden = []string{r.Home.Dir}
	if r.Home.Shared != "" {
		box.Hidden = append(box.Hidden, r.Home.Shared)
	}
	box.Lent = []string{r.Source.ObjectsDir()}
	box.Offline = offline
	return box
}

// run completes the job and runs it. If ctx ends first, it returns once the job's processes are gone.
func (r *Runner) run(ctx context.Context, script string, env proc.Environment, job proc.Job) (Outcome, error) {
	r.jobs++
	folder := proc.Folder(r.Path("job-" + strconv.Itoa(r.jobs)))
	defer func() { _ = store.RemoveAll(string(folder)) }() // Close tries again
	job.Argv = []string{plainShell, "-c", "exec 2>&1; " + script}
	job.Limits.Timeout = timeout
	job.EnvFile = filepath.Join(string(folder), store.EnvFile)
	job.Ephemeral = []string{job.EnvFile}
	if job.Sandbox != nil {
		job.Sandbox.Lent = append(job.Sandbox.Lent, string(folder))
	}
	if err := store.WriteJSON(job.EnvFile, env); err != nil {
		return Outcome{}, err
	}
	if err := folder.Define(job); err != nil {
		return Outcome{}, err
	}
	detach := context.AfterFunc(ctx, func() { _ = folder.Stop() }) // its time limit still holds
	defer detach()
	exit, err := folder.Wait(context.WithoutCancel(ctx), r.Executable, func() {})
	switch {
	case ctx.Err() != nil, err != nil:
		return Outcome{}, cmp.Or(ctx.Err(), err)
	case exit.Ending != proc.Exited && exit.Ending != proc.TimedOut && exit.Ending != proc.Overflowed:
		return Outcome{}, fmt.Errorf("the command was not run to its end: %s", cmp.Or(exit.Detail, string(exit.Ending)))
	}
	// The shell reports a syntax error before it has joined the streams.
	complaint, errComplaint := os.ReadFile(folder.Stderr())
	output, errOutput := os.ReadFile(folder.Stdout())
	return Outcome{Exit: exit, Output: r.readable(append(output, complaint...))}, errors.Join(errComplaint, errOutput)
}

// readable masks before and after it changes anything, since a change may break a secret up, or join one.
func (r *Runner) readable(output []byte) string {
	masked := strings.ToValidUTF8(string(r.Secrets.Hide(output)), "\uFFFD")
	plain := strings.NewReplacer("\x00", "", "\r\n", "\n").Replace(masked)
	return r.Secrets.Text(text.Uncoloured(plain))
}
