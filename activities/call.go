package activities

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/workspace"
)

// call is one paid call, as its four activities see it.
type call struct {
	agent.Call
	folder  store.Folder
	spec    *frozen.Spec
	source  workspace.Source
	seat    run.Seat
	adapter provider.Adapter
	job     proc.Folder
	host    string
}

// withCall holds the call's lock, since after a sleep a retry can meet the attempt that it replaces.
func withCall[T any](ctx context.Context, a *Activities, in agent.Call, do func(*call) (T, error)) (result T, err error) {
	folder := a.Home.Run(in.Run)
	c := &call{Call: in, folder: folder, job: proc.Folder(folder.Call(in.Key)), host: a.hostID()}
	if c.spec, err = folder.Spec(); err != nil {
		return result, err
	}
	c.source = workspace.OpenFor(folder, c.spec.Repository)
	if c.Commit == "" {
		c.Commit, c.Base = c.spec.Snapshot.Commit, c.spec.Base()
	}
	if c.seat, _ = c.spec.Seats.Named(in.Key.Worker); in.Substitute != nil {
		c.seat = *in.Substitute
	}
	if c.adapter, err = provider.Of(c.spec, c.seat); err != nil {
		return result, err
	}
	unlock, err := store.Lock(ctx, c.file("call.lock"))
	if err != nil {
		return result, err
	}
	defer unlock()
	return withObjects(ctx, folder, c.spec, func() (T, error) { return do(c) })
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
	if c.Reason == "" || proc.Folder(c.before("")).Foreign(c.host) { // a conversation stays on its machine
		return provider.Transcript{}, nil
	}
	before, err := store.ReadOptional[provider.Transcript](c.before(store.ResultFile))
	if before.Provider != "" && before.Provider != c.seat.Provider {
		return provider.Transcript{}, err
	}
	return before, err
}

// adopted is the user's conversation that this call's is a fork of, if any.
func (c *call) adopted() *supervise.Adoption {
	if own, _ := c.spec.Seats.Named(c.seat.Name); c.Key.Kind != run.KindExecute || own.Provider != c.seat.Provider {
		return nil
	}
	return c.spec.Build.Adopted
}

func (c *call) checkout() (workspace.Checkout, error) {
	if c.job.Foreign(c.host) {
		return workspace.Checkout{}, fmt.Errorf("the checkout was %w with its host", errLost)
	}
	dir, err := os.ReadFile(c.file(store.LeaseFile))
	return c.source.Checkout(string(dir)), err
}

// Dispatch starts the agent in a clean checkout, unless it was started before, and reports whether it came up.
func (a *Activities) Dispatch(ctx context.Context, in agent.Call) (bool, error) {
	return withCall(ctx, a, in, func(c *call) (bool, error) {
		if c.job.Foreign(c.host) {
			return c.job.Launched(), nil
		}
		if !c.job.Defined() {
			if err := a.define(ctx, c); err != nil {
				return false, err
			}
		}
		if refusal := config.Consent(c.spec.UserConfig, config.Project{Root: c.spec.Repository.Root}, c.seat.Provider); refusal != nil {
			if err := c.job.Refuse(refusal.Error()); err != nil {
				return false, err
			}
		}
		if c.native() {
			return true, nil
		}
		err := a.launch(ctx, c)
		return c.job.Launched(), err
	})
}

// shell is the environment of the call's CLI.
func (c *call) shell() (proc.Environment, error) {
	shell, errShell := store.ReadJSON[proc.Environment](c.folder.Env())
	more, errMore := store.ReadOptional[proc.Environment](c.folder.ProviderEnv(c.seat.Provider))
	return shell.With(more...), cmp.Or(errShell, errMore)
}

func (c *call) native() bool { return c.seat.Runner == run.RunnerNative }

// seatCheckout leaves a workshop as it is: Setup has made it ready, and an interrupted call's work is in it.
func (a *Activities) seatCheckout(ctx context.Context, c *call) (workspace.Checkout, error) {
	source, holder := c.source, workspace.Holder{Run: c.Run, Seat: c.seat.Name, Stage: c.Key.Stage}
	if c.Key.Kind.Access() == run.AccessWrite || c.SetUp {
		buildCheckout, err := source.LeaseBuildCheckout(ctx, a.Home, holder)
		if err == nil && a.Pool != nil && !buildCheckout.Holds(c.Commit) {
			return buildCheckout.Checkout, fmt.Errorf("its set-up was %w with its host", errLost)
		}
		if err == nil && !buildCheckout.Holds(c.Commit) { // it has been lost since
			_, err = buildCheckout.Restore(ctx, workspace.Contents{Commit: c.Commit, Base: c.Base})
		}
		return buildCheckout.Checkout, err
	}
	checkout, err := source.Lease(ctx, a.Home, holder)
	if err != nil {
		return checkout, err
	}
	return checkout, checkout.PrepareFor(ctx, c.Run, c.Commit, c.Base)
}
