package activities

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// commandTimeout bounds a set-up, and a check that has no limit of its own.
const commandTimeout = 30 * time.Minute

// Step is one step in a build checkout.
type Step struct {
	Run string `json:"run"`
	// Name names the step's own folder, by which a retry finds what was done.
	Name string `json:"step"`
	// Seat and Stage say whose build checkout it is; that of the checks has no Seat.
	Seat   string `json:"seat,omitempty"`
	Stage  string `json:"stage,omitempty"`
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Fresh asks for a build checkout that has kept nothing.
	Fresh bool `json:"fresh,omitempty"`
	// Keep leaves a build checkout as it is if that has the commit, with whatever an interrupted call has done.
	Keep bool `json:"keep,omitempty"`
	// Bare leaves out the set-up, which has failed in a run that can go on without it.
	Bare bool `json:"bare,omitempty"`
}

// step is a Step with what its activity needs.
type step struct {
	Step
	activities *Activities
	folder     store.Folder
	spec       *frozen.Spec
	source     workspace.Source
	checkout   workspace.BuildCheckout
	setup      run.SetupConfig
	job        proc.Folder
}

// withStep does a step once: its result is stored, and a retry gets that.
func withStep[T any](ctx context.Context, a *Activities, in Step, do func(*step) (T, error)) (result T, err error) {
	s := &step{Step: in, activities: a, folder: a.Home.Run(in.Run)}
	s.job = proc.Folder(s.folder.Path(store.JobsDir, in.Name))
	unlock, err := store.Lock(ctx, s.folder.Path(s.file("call.lock")))
	if err != nil {
		return result, err
	}
	defer unlock()
	stored := s.folder.Path(s.file(store.ResultFile))
	if result, err := store.ReadJSON[T](stored); err == nil {
		return result, nil
	}
	if s.spec, err = s.folder.Spec(); err != nil {
		return result, err
	}
	if s.setup, err = store.ReadOptional[run.SetupConfig](s.folder.Path(store.SetupFile)); err != nil {
		return result, err
	}
	if s.Bare {
		s.setup = run.SetupConfig{}
	}
	if s.Commit == "" {
		s.Commit, s.Base = s.spec.Snapshot.Commit, s.spec.Base()
	}
	s.source = workspace.OpenFor(s.folder, s.spec.Repository)
	holder := workspace.Holder{Run: in.Run, Seat: in.Seat, Stage: in.Stage}
	if s.checkout, err = s.source.LeaseBuildCheckout(ctx, a.Home, holder); err != nil {
		return result, err
	}
	result, err = retryIfObjectsLost(ctx, s.folder, s.spec, func() (T, error) { return do(s) })
	if err != nil {
		return result, err
	}
	return result, store.WriteJSON(stored, result)
}

// file is the run-relative path of one of the step's files.
func (s *step) file(name string) string { return filepath.Join(store.JobsDir, s.Name, name) }

// requireCheckout fails if the checkout has been lost since Setup. A command that was started before needs none.
func (s *step) requireCheckout() error {
	if s.job.Defined() || s.checkout.Holds(s.Commit) {
		return nil
	}
	return fmt.Errorf("the checkout was %w", errLost)
}

// runCommand runs a command in the build checkout, or attaches to it if it was started before.
func (s *step) runCommand(ctx context.Context, check build.Check, isSetup bool) (proc.Exit, error) {
	if !s.job.Defined() {
		if err := s.defineCommand(check, isSetup); err != nil {
			return proc.Exit{}, err
		}
	}
	command := record.ActiveCommand{Kind: record.CheckCommand, Name: check.Name, Stage: s.Stage, Command: check.Run}
	if isSetup {
		command.Kind = record.SetupCommand
	}
	done := recorder.AnnounceCommand(s.folder, s.job, command)
	defer done()
	exit, err := s.activities.wait(ctx, s.job, func() {})
	if err != nil {
		return exit, err
	}
	switch exit.Ending {
	case proc.Lost:
		detail := cmp.Or(exit.Detail, "its process is gone, as after a reboot")
		return exit, fmt.Errorf("the command was %w: %s", errLost, detail)
	case proc.Stopped, proc.NotStarted:
		return exit, fmt.Errorf("the command was not run to its end: %s %s", exit.Ending, exit.Detail)
	default:
		return exit, nil
	}
}

// defineCommand stores the job of a command, with both its streams on stdout. A set-up always has the network.
func (s *step) defineCommand(check build.Check, isSetup bool) error {
	a := s.activities
	scratch := s.folder.Scratch(s.Name)
	job := proc.Job{
		Argv: []string{"/bin/sh", "-c", "exec 2>&1\n" + check.Run}, Dir: s.checkout.Work(),
		EnvFile: s.folder.Env(), Set: []string{scratchVariable + "=" + scratch}, StopFile: s.folder.Path(store.StopFile),
		Limits: run.Limits{Timeout: cmp.Or(check.Timeout, commandTimeout)}, Slots: a.Home.Path("slots"), Host: a.hostID(),
	}
	if check.SARIF {
		job.Argv = []string{"/bin/sh", "-c", check.Run}
	}
	if err := s.allowSecrets(&job); err != nil {
		return err
	}
	if !check.Parallel {
		job.Turn = a.Home.Repository(s.spec.Repository, "checks.lock")
	}
	shell, err := store.ReadJSON[proc.Environment](s.folder.Env())
	if err != nil {
		return err
	}
	job.Set = append(job.Set, shell.UncachedTests()...)
	job.Set = append(job.Set, shell.OwnLinterCache(s.checkout.Work())...)
	if check.Verbose || check.RunsAcceptanceTests() { // or Go's skipped tests would look like passed ones
		job.Set = append(job.Set, shell.VerboseTests())
	}
	job.Sandbox, err = a.looseSandbox(s.spec, shell, s.checkout.Checkout, scratch, s.job)
	if err != nil {
		return err
	}
	if job.Sandbox != nil {
		job.Sandbox.Offline = s.spec.Sandbox.Offline && !isSetup
	}
	if err := os.MkdirAll(scratch, store.DirMode); err != nil {
		return err
	}
	return s.job.Define(job)
}
