package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

const (
	defaultTimeout = 5 * time.Minute // a first build has nothing cached
	runnerFile     = "runner.json"
	// busyFile exists from the start of a command until the checkout has been reverted.
	busyFile = "busy"
	lockFile = "lock"
)

// Runner runs the commands of one call, one at a time. Each is a job in a numbered folder, which keeps its output.
type Runner struct {
	Dir string `json:"dir"`
	// Executable is synod itself.
	Executable string `json:"executable"`
	// Job is what all the commands have in common. Each gets its own text and time limit.
	Job        proc.Job       `json:"job"`
	Repository run.Repository `json:"repository"`
	Checkout   string         `json:"checkout"`
	Base       string         `json:"base,omitempty"`
	// KeepsChanges is for an agent that is meant to change its checkout, so nothing is undone after a command.
	KeepsChanges bool `json:"keepsChanges,omitempty"`
}

// Load reads the runner that Offer has stored in dir.
func Load(dir string) (Runner, error) { return store.ReadJSON[Runner](filepath.Join(dir, runnerFile)) }

// Offer stores the runner, and returns the service through which the agent's job reaches it.
func (r Runner) Offer(socket string) (*proc.Service, error) {
	service := &proc.Service{Socket: socket, Argv: []string{r.Executable, ServeCommand, r.Dir}, Busy: r.path(busyFile)}
	return service, store.WriteJSON(r.path(runnerFile), r)
}

// Settle reverts the checkout if the agent has ended during a command, so that the write check does not blame it.
func Settle(ctx context.Context, dir string) error {
	if !store.Exists(filepath.Join(dir, busyFile)) {
		return nil
	}
	runner, err := Load(dir)
	if err != nil {
		return err
	}
	_, err = runner.revert(ctx)
	return err
}

func (r Runner) path(name string) string { return filepath.Join(r.Dir, name) }

// Run returns an error only if the command did not get to run. A cancelled context stops the command.
func (r Runner) Run(ctx context.Context, command string, timeout time.Duration) (Result, error) {
	if strings.TrimSpace(command) == "" {
		return Result{}, errors.New("it is empty")
	}
	unlock, err := store.Lock(ctx, r.path(lockFile))
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	if err := r.refuseOwnChanges(ctx); err != nil {
		return Result{}, err
	}
	folder, err := r.define(command, timeout)
	if err != nil {
		return Result{}, err
	}
	if err := os.WriteFile(r.path(busyFile), nil, store.FileMode); err != nil {
		return Result{}, err
	}
	defer context.AfterFunc(ctx, func() { _ = folder.Stop() })() // failing that, its time limit ends it
	ctx = context.WithoutCancel(ctx)
	exit, errWait := folder.Wait(ctx, r.Executable, func() {})
	reverted, errRevert := r.revert(ctx)
	if err := errors.Join(errWait, errRevert, sandboxFailure(folder, exit)); err != nil {
		return Result{}, err
	}
	output, err := excerpt(folder.Stdout())
	return Result{Output: output, Exit: exit, Reverted: reverted}, err
}

// refuseOwnChanges keeps a command from running on code that the agent itself has changed, and from undoing
// that before the write check.
func (r Runner) refuseOwnChanges(ctx context.Context) error {
	if err := Settle(ctx, r.Dir); err != nil || r.KeepsChanges {
		return err
	}
	writes, err := r.checkout().CheckWrites(ctx)
	if err != nil || len(writes.Violations) == 0 {
		return err
	}
	return fmt.Errorf("you have changed %s without this tool, which a reader may not do",
		text.Capped(writes.Violations, maxReverted))
}

func (r Runner) checkout() workspace.Checkout {
	return workspace.Open(r.Repository).Checkout(r.Checkout)
}

// Commands lists the commands that the runner in dir has started.
func Commands(dir string) []string {
	runner, err := Load(dir)
	if err != nil {
		return nil
	}
	prelude := runner.Job.Argv[len(runner.Job.Argv)-1]
	var commands []string
	for {
		job, err := proc.Folder(runner.path(strconv.Itoa(len(commands) + 1))).Job()
		if err != nil {
			return commands
		}
		commands = append(commands, strings.TrimPrefix(job.Argv[len(job.Argv)-1], prelude))
	}
}

func (r Runner) define(command string, timeout time.Duration) (proc.Folder, error) {
	number := 1
	for store.Exists(r.path(strconv.Itoa(number))) {
		number++
	}
	folder := proc.Folder(r.path(strconv.Itoa(number)))
	job := r.Job.Running(command)
	job.Limits.Timeout = timeout
	return folder, folder.Define(job)
}

func (r Runner) revert(ctx context.Context) ([]string, error) {
	if r.KeepsChanges {
		return nil, store.Remove(r.path(busyFile))
	}
	reverted, err := r.checkout().Revert(ctx, r.Base)
	if err != nil {
		return nil, fmt.Errorf("undo its changes: %w", err)
	}
	return reverted, store.Remove(r.path(busyFile))
}

// sandboxFailure tells a command that failed from one that never ran. A command joins its streams,
// so whatever is on stderr comes from the sandbox.
func sandboxFailure(folder proc.Folder, exit proc.Exit) error {
	const limit = 1000
	if exit.Ending == proc.NotStarted || exit.Ending == proc.Lost {
		return errors.New(exit.Detail)
	}
	complaint := proc.Tail(folder.Stderr(), limit)
	if complaint != "" && exit.Code != 0 {
		return errors.New(text.Line(complaint))
	}
	return nil
}
