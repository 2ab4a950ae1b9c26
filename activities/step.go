package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// commandTimeout bounds a set-up, and a check that has no limit of its own.
const commandTimeout = 30 * time.Minute

// Step is one step in a workshop.
type Step struct {
	Run string `json:"run"`
	// Name names the step's own folder, by which a retry finds what was done.
	Name string `json:"step"`
	// Seat and Stage say whose workshop it is; that of the checks has no Seat.
	Seat   string `json:"seat,omitempty"`
	Stage  string `json:"stage,omitempty"`
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Fresh asks for a workshop that has kept nothing.
	Fresh bool `json:"fresh,omitempty"`
	// Keep leaves a workshop as it is if that has the commit, with whatever an interrupted call has done.
	Keep bool `json:"keep,omitempty"`
}

// step is a Site with what its activity needs.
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
	if s.Commit == "" {
		s.Commit, s.Base = s.spec.Snapshot.Commit, s.spec.Base()
	}
	s.source = workspace.OpenFor(s.folder, s.spec.Repository)
	if s.checkout, err = s.source.LeaseBuildCheckout(ctx, a.Home, workspace.Holder{Run: in.Run, Seat: in.Seat, Stage: in.Stage}); err != nil {
		return result, err
	}
	if result, err = withObjects(ctx, s.folder, s.spec, func() (T, error) { return do(s) }); err != nil {
		return result, err
	}
	return result, store.WriteJSON(stored, result)
}

// file is the run-relative path of one of the step's files.
func (s *step) file(name string) string { return filepath.Join(store.JobsDir, s.Name, name) }

// shell runs a command in the workshop, with both its streams on stdout, or attaches to it.
func (s *step) shell(ctx context.Context, check build.Check, setup bool) (proc.Exit, error) {
	if !s.job.Defined() {
		scratch := s.folder.Scratch(s.Name)
		job := proc.Job{
			Argv: []string{"/bin/sh", "-c", "exec 2>&1\n" + check.Run}, Dir: s.checkout.Work(),
			EnvFile: s.folder.Env(), Set: []string{"SYNOD_SCRATCH=" + scratch}, StopFile: s.folder.Path(store.StopFile),
			Limits: run.Limits{Timeout: cmp.Or(check.Timeout, commandTimeout)}, Slots: s.activities.Home.Path("slots"), Host: s.activities.hostID(),
		}
		if err := s.allowSecrets(&job); err != nil {
			return proc.Exit{}, err
		}
		if !check.Parallel {
			job.Turn = s.activities.Home.Repository(s.spec.Repository, "checks.lock")
		}
		shell, err := store.ReadJSON[proc.Environment](s.folder.Env())
		if err != nil {
			return proc.Exit{}, err
		}
		job.Set = append(job.Set, shell.UncachedTests()...)
		if job.Sandbox, err = s.activities.looseSandbox(ctx, s.spec, s.checkout.Checkout, scratch, s.job); job.Sandbox != nil {
			job.Sandbox.Offline = s.spec.Sandbox.Offline && !setup
		}
		if err := cmp.Or(err, os.MkdirAll(scratch, store.DirMode)); err != nil {
			return proc.Exit{}, err
		}
		if err := s.job.Define(job); err != nil {
			return proc.Exit{}, err
		}
	}
	exit, err := s.activities.wait(ctx, s.job, func() {})
	if err == nil && exit.Ending == proc.Lost {
		err = fmt.Errorf("the command was %w: %s", errLost, cmp.Or(exit.Detail, "its process is gone, as after a reboot"))
	}
	if err == nil && (exit.Ending == proc.Stopped || exit.Ending == proc.NotStarted) {
		err = fmt.Errorf("the command was not run to its end: %s %s", exit.Ending, exit.Detail)
	}
	return exit, err
}

// Setup leaves exactly the commit in the workshop, and runs the set-up if what is there of it no longer holds.
// The Obstacle always names the workshop, and has a Detail if the set-up failed.
func (a *Activities) Setup(ctx context.Context, in Step) (control.Obstacle, error) {
	return withStep(ctx, a, in, func(s *step) (control.Obstacle, error) {
		place, contents := control.Obstacle{Dir: s.checkout.Work()}, workspace.Contents{Commit: s.Commit, Base: s.Base, SetupConfig: s.setup}
		if s.job.Foreign(a.hostID()) {
			return place, errors.Join(fmt.Errorf("the set-up was %w with its host", errLost), s.job.Stop())
		}
		if !s.job.Defined() {
			if err := a.admit(ctx, s.folder); err != nil {
				return place, err
			}
			if err := s.learnIncluded(ctx); err != nil {
				return place, err
			}
			if ready, err := s.restore(ctx, contents); ready || err != nil {
				return place, err
			}
		}
		if contents.Setup != "" {
			exit, err := s.shell(ctx, build.Check{Run: contents.Setup, Parallel: true}, true)
			if err != nil {
				return place, err
			}
			if exit.Ending != proc.Exited || exit.Code != 0 {
				place.Detail = fmt.Sprintf("the set-up failed on %.10s (%s)", s.Commit, cmp.Or(exit.Detail, fmt.Sprint("exit code ", exit.Code)))
				place.Log, _ = filepath.Rel(s.folder.Dir, s.job.Stdout())
				return place, nil
			}
		}
		return place, s.checkout.Seal(ctx, contents)
	})
}

func (s *step) restore(ctx context.Context, contents workspace.Contents) (ready bool, err error) {
	if s.Keep && s.checkout.Holds(s.Commit) {
		return true, nil
	}
	if s.Fresh {
		if err := s.checkout.Discard(); err != nil {
			return false, err
		}
	}
	return s.checkout.Restore(ctx, contents)
}
