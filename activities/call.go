package activities

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/synod/synod/internal/answer"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/provider"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

const (
	// lingerLimit is how long an agent may stay alive and silent after its closing event.
	lingerLimit = 5 * time.Second
	stderrTail  = 1000
	maxProblem  = 2000
)

// call is one paid call, as its four activities see it.
type call struct {
	run.Call
	folder  store.Folder
	spec    *run.Spec
	seat    run.Seat
	adapter provider.Adapter
	job     proc.Folder
}

// withCall holds the call's lock, since after a sleep a retry can meet the attempt that it replaces.
func withCall[T any](ctx context.Context, a *Activities, in run.Call, do func(*call) (T, error)) (result T, err error) {
	folder := a.Home.Run(in.Run)
	c := &call{Call: in, folder: folder, job: proc.Folder(folder.Call(in.Key))}
	if c.spec, err = folder.Spec(); err != nil {
		return result, err
	}
	if c.Commit == "" {
		c.Commit, c.Base = c.spec.Snapshot.Commit, c.spec.Base()
	}
	c.seat, _ = c.spec.Seats.Named(in.Key.Worker)
	if c.adapter, err = provider.Of(c.spec, in.Key.Worker); err != nil {
		return result, err
	}
	unlock, err := store.Lock(ctx, c.file("call.lock"))
	if err != nil {
		return result, err
	}
	defer unlock()
	return do(c)
}

func (c *call) file(name string) string { return c.folder.Call(c.Key, name) }

func (c *call) scratch() string { return c.folder.Scratch(c.Key.Place()) }

// before is the path of a file of the attempt that this call follows.
func (c *call) before(name string) string {
	key := c.Key
	key.Attempt--
	return c.folder.Call(key, name)
}

// predecessor is the transcript of the attempt whose conversation this call may continue.
func (c *call) predecessor() (provider.Transcript, error) {
	if c.Sequel == "" {
		return provider.Transcript{}, nil
	}
	return store.ReadOptional[provider.Transcript](c.before(store.ResultFile))
}

func (c *call) checkout() (workspace.Checkout, error) {
	dir, err := os.ReadFile(c.file(store.LeaseFile))
	return workspace.Open(c.spec.Repository).Checkout(string(dir)), err
}

// Dispatch starts the agent in a clean checkout, unless it was started before, and reports whether it came up.
func (a *Activities) Dispatch(ctx context.Context, in run.Call) (bool, error) {
	return withCall(ctx, a, in, func(c *call) (bool, error) {
		if !c.job.Defined() {
			if err := a.define(ctx, c); err != nil {
				return false, err
			}
		}
		err := c.job.Launch(ctx, a.Executable)
		return c.job.Launched(), err
	})
}

func (a *Activities) define(ctx context.Context, c *call) error {
	checkout, err := a.seatCheckout(ctx, c)
	if err != nil {
		return fmt.Errorf("prepare a checkout: %w", err)
	}
	before, err := c.predecessor()
	if err != nil {
		return err
	}
	form, scratch := answer.For(c.spec, c.Key.Kind), c.scratch()
	input, err := c.brief(ctx, form, before.Session != "")
	if err != nil {
		return err
	}
	vendor := c.spec.Providers[c.seat.Provider]
	invocation, err := c.adapter.Invoke(provider.Request{
		Run: c.Run, Key: c.Key, Seat: c.seat, Provider: vendor, Session: before.Session,
		Schema: form.Schema(), StrictSchema: form.StrictSchema(), Input: input,
		Folder: string(c.job), Checkout: checkout.Work(), Scratch: scratch,
	})
	if err := errors.Join(err, os.MkdirAll(scratch, store.DirMode), store.Write(c.file(store.LeaseFile), []byte(checkout.Dir()))); err != nil {
		return err
	}
	job := proc.Job{
		Argv: invocation.Argv, Dir: checkout.Work(), Stdin: c.file(store.PromptFile),
		EnvFile: c.folder.Path(store.EnvFile), Unset: vendor.Unset, Set: append(invocation.Env, "SYNOD_SCRATCH="+scratch),
		Limits: c.spec.Limits[c.Key.Kind.Role()], StopFile: c.folder.Path(store.StopFile),
	}
	if !invocation.Sandboxed {
		if job, err = a.confine(ctx, c.spec, job, checkout, scratch, string(c.job), invocation.State); err != nil {
			return err
		}
	}
	return c.job.Define(job)
}

// seatCheckout leaves a workshop as it is: Setup has made it ready, and an interrupted call's work is in it.
func (a *Activities) seatCheckout(ctx context.Context, c *call) (workspace.Checkout, error) {
	source, holder := workspace.Open(c.spec.Repository), workspace.Holder{Run: c.Run, Seat: c.seat.Name, Stage: c.Key.Stage}
	if c.Key.Kind.Access() == run.AccessWrite || c.Furnished {
		workshop, err := source.LeaseWorkshop(ctx, a.Home, holder)
		return workshop.Checkout, err
	}
	checkout, err := source.Lease(ctx, a.Home, holder)
	if err != nil {
		return checkout, err
	}
	return checkout, checkout.Prepare(ctx, c.Commit, c.Base)
}

// Await waits for the agent to end. How it ended is a value; only synod's own trouble is an error.
func (a *Activities) Await(ctx context.Context, in run.Call) (run.Outcome, error) {
	return withCall(ctx, a, in, func(c *call) (run.Outcome, error) {
		exit, err := c.job.Wait(ctx, a.Executable, c.stopIfLingering())
		if err != nil {
			return run.Outcome{}, err
		}
		transcript, errRead := provider.Read(c.adapter, c.job, exit)
		before, errBefore := c.predecessor()
		if err := errors.Join(errRead, errBefore); err != nil {
			return run.Outcome{}, err
		}
		if before.Session != "" {
			transcript = transcript.Continuing(before)
		}
		transcript = provider.Conclude(transcript, exit, proc.Tail(c.job.Stderr(), stderrTail))
		return run.Outcome{Code: transcript.Code, RetryAt: transcript.RetryAt, Usage: transcript.Usage},
			errors.Join(store.WriteJSON(c.file(store.ResultFile), transcript), c.explain(transcript.Message))
	})
}

// stopIfLingering returns a poll that ends an agent which has said its last word and stays.
func (c *call) stopIfLingering() func() {
	printed, since, looked := int64(0), time.Now(), true
	return func() {
		if now := c.job.Printed(); now != printed {
			printed, since, looked = now, time.Now(), false
		}
		if looked || time.Since(since) < lingerLimit {
			return
		}
		looked = true
		if transcript, err := provider.Read(c.adapter, c.job, proc.Exit{}); err == nil && transcript.Final {
			_ = c.job.Stop() // failing that, the stall limit ends it
		}
	}
}

// explain keeps the reason why the call gave no usable answer.
func (c *call) explain(problem string) error {
	if problem == "" {
		return nil
	}
	return store.Write(c.file(store.ProblemFile), []byte(text.Clip(strings.ToValidUTF8(problem, "\ufffd"), maxProblem)))
}
