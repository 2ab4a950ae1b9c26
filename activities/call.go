package activities

import (
	"context"
	"fmt"
	"os"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/workspace"
)

// call is one agent call, as Dispatch, Await, CheckWrites and Collect see it.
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
func withCall[T any](ctx context.Context, a *Activities, in agent.Call, do func(*call) (T, error)) (T, error) {
	var none T
	folder := a.Home.Run(in.Run)
	spec, err := folder.Spec()
	if err != nil {
		return none, err
	}
	c := &call{Call: in, folder: folder, spec: spec, job: proc.Folder(folder.Call(in.Key)), host: a.hostID()}
	c.source = workspace.OpenFor(folder, c.spec.Repository)
	if c.Commit == "" {
		c.Commit, c.Base = c.spec.Snapshot.Commit, c.spec.Base()
	}
	c.seat, _ = c.spec.Seats.Named(in.Key.Worker)
	if in.Substitute != nil {
		c.seat = *in.Substitute
	}
	if c.adapter, err = provider.Of(c.spec, c.seat); err != nil {
		return none, err
	}
	unlock, err := store.Lock(ctx, c.file("call.lock"))
	if err != nil {
		return none, err
	}
	defer unlock()
	return retryIfObjectsLost(ctx, folder, c.spec, func() (T, error) { return do(c) })
}

func (c *call) file(name string) string { return c.folder.Call(c.Key, name) }

func (c *call) scratch() string { return c.folder.Scratch(c.apart(c.Key.Place())) }

// apart gives a concurrent call another name for a place than the seat's other call has.
func (c *call) apart(name string) string {
	if c.Concurrent {
		return name + "/" + string(c.Key.Kind)
	}
	return name
}

// before is the path of a file of the call that this one follows, which as a rule is its own last attempt.
func (c *call) before(name string) string {
	if c.Follows != nil {
		return c.folder.Call(*c.Follows, name)
	}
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

// shell is the environment of the call's CLI.
func (c *call) shell() (proc.Environment, error) {
	shell, err := store.ReadJSON[proc.Environment](c.folder.Env())
	if err != nil {
		return nil, err
	}
	more, err := store.ReadOptional[proc.Environment](c.folder.ProviderEnv(c.seat.Provider))
	return shell.With(more...), err
}

// aboutWork reports whether the call judges built work, or answers a question about a finding in that.
func (c *call) aboutWork() bool {
	askedOfWork := c.Key.Kind == run.KindAsk && c.Commit != c.spec.Snapshot.Commit && c.Base != ""
	return askedOfWork || c.Key.Kind == run.KindVerify
}

func (c *call) native() bool { return c.seat.Runner == run.RunnerNative }
