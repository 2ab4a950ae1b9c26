package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// commandTimeout bounds a set-up, and a check that has no limit of its own.
const commandTimeout = 30 * time.Minute

// Site is one step in a workshop.
type Site struct {
	Run string `json:"run"`
	// Step names the step's own folder, by which a retry finds what was done.
	Step string `json:"step"`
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

// site is a Site with what its activity needs.
type site struct {
	Site
	host       *Activities
	folder     store.Folder
	spec       *run.Spec
	source     workspace.Source
	workshop   workspace.Workshop
	furnishing run.Furnishing
	job        proc.Folder
}

// withSite does a step once: its result is stored, and a retry gets that.
func withSite[T any](ctx context.Context, a *Activities, in Site, do func(*site) (T, error)) (result T, err error) {
	s := &site{Site: in, host: a, folder: a.Home.Run(in.Run)}
	s.job = proc.Folder(s.folder.Path(store.JobsDir, in.Step))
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
	if s.furnishing, err = store.ReadOptional[run.Furnishing](s.folder.Path(store.FurnishingFile)); err != nil {
		return result, err
	}
	if s.Commit == "" {
		s.Commit, s.Base = s.spec.Snapshot.Commit, s.spec.Base()
	}
	s.source = workspace.OpenFor(s.folder, s.spec.Repository)
	if s.workshop, err = s.source.LeaseWorkshop(ctx, a.Home, workspace.Holder{Run: in.Run, Seat: in.Seat, Stage: in.Stage}); err != nil {
		return result, err
	}
	if result, err = withObjects(ctx, s.folder, s.spec, func() (T, error) { return do(s) }); err != nil {
		return result, err
	}
	return result, store.WriteJSON(stored, result)
}

// file is the run-relative path of one of the step's files.
func (s *site) file(name string) string { return filepath.Join(store.JobsDir, s.Step, name) }

// shell runs a command in the workshop, with both its streams on stdout, or attaches to it.
func (s *site) shell(ctx context.Context, check run.Check, setup bool) (proc.Exit, error) {
	if !s.job.Defined() {
		scratch := s.folder.Scratch(s.Step)
		job := proc.Job{
			Argv: []string{"/bin/sh", "-c", "exec 2>&1\n" + check.Run}, Dir: s.workshop.Work(),
			EnvFile: s.folder.Env(), Set: []string{"SYNOD_SCRATCH=" + scratch}, StopFile: s.folder.Path(store.StopFile),
			Limits: run.Limits{Timeout: cmp.Or(check.Timeout, commandTimeout)}, Slots: s.host.Home.Path("slots"), Host: s.host.hostID(),
		}
		if err := s.allowSecrets(&job); err != nil {
			return proc.Exit{}, err
		}
		if !check.Parallel {
			job.Turn = s.host.Home.Repository(s.spec.Repository, "checks.lock")
		}
		shell, err := store.ReadJSON[proc.Environment](s.folder.Env())
		if err != nil {
			return proc.Exit{}, err
		}
		job.Set = append(job.Set, shell.UncachedTests()...)
		if job.Fence, err = s.host.fence(ctx, s.spec, s.workshop.Checkout, scratch, s.job); job.Fence != nil {
			job.Fence.Offline = s.spec.Confinement.Offline && !setup
		}
		if err := cmp.Or(err, os.MkdirAll(scratch, store.DirMode)); err != nil {
			return proc.Exit{}, err
		}
		if err := s.job.Define(job); err != nil {
			return proc.Exit{}, err
		}
	}
	exit, err := s.host.wait(ctx, s.job, func() {})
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
func (a *Activities) Setup(ctx context.Context, in Site) (run.Obstacle, error) {
	return withSite(ctx, a, in, func(s *site) (run.Obstacle, error) {
		place, blueprint := run.Obstacle{Dir: s.workshop.Work()}, workspace.Blueprint{Commit: s.Commit, Base: s.Base, Furnishing: s.furnishing}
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
			if ready, err := s.restore(ctx, blueprint); ready || err != nil {
				return place, err
			}
		}
		if blueprint.Setup != "" {
			exit, err := s.shell(ctx, run.Check{Run: blueprint.Setup, Parallel: true}, true)
			if err != nil {
				return place, err
			}
			if exit.Ending != proc.Exited || exit.Code != 0 {
				place.Detail = fmt.Sprintf("the set-up failed on %.10s (%s)", s.Commit, cmp.Or(exit.Detail, fmt.Sprint("exit code ", exit.Code)))
				place.Log, _ = filepath.Rel(s.folder.Dir, s.job.Stdout())
				return place, nil
			}
		}
		return place, s.workshop.Seal(ctx, blueprint)
	})
}

func (s *site) restore(ctx context.Context, blueprint workspace.Blueprint) (ready bool, err error) {
	if s.Keep && s.workshop.Holds(s.Commit) {
		return true, nil
	}
	if s.Fresh {
		if err := s.workshop.Discard(); err != nil {
			return false, err
		}
	}
	return s.workshop.Restore(ctx, blueprint)
}
