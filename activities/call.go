package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/synod/synod/internal/answer"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/provider"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// call is one paid call, as its four activities see it.
type call struct {
	run.Call
	folder  store.Folder
	spec    *run.Spec
	seat    run.Seat
	adapter provider.Adapter
	job     proc.Folder
	host    string
}

// withCall holds the call's lock, since after a sleep a retry can meet the attempt that it replaces.
func withCall[T any](ctx context.Context, a *Activities, in run.Call, do func(*call) (T, error)) (result T, err error) {
	folder := a.Home.Run(in.Run)
	c := &call{Call: in, folder: folder, job: proc.Folder(folder.Call(in.Key)), host: a.hostID()}
	if c.spec, err = folder.Spec(); err != nil {
		return result, err
	}
	if c.Commit == "" {
		c.Commit, c.Base = c.spec.Snapshot.Commit, c.spec.Base()
	}
	if c.seat, _ = c.spec.Seats.Named(in.Key.Worker); in.StandIn != nil {
		c.seat = *in.StandIn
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
	if c.Sequel == "" || proc.Folder(c.before("")).Foreign(c.host) { // a conversation stays on its machine
		return provider.Transcript{}, nil
	}
	before, err := store.ReadOptional[provider.Transcript](c.before(store.ResultFile))
	if before.Provider != "" && before.Provider != c.seat.Provider {
		return provider.Transcript{}, err
	}
	return before, err
}

// adopted is the user's conversation that this call's is a fork of, if any.
func (c *call) adopted() *run.Adoption {
	if own, _ := c.spec.Seats.Named(c.seat.Name); c.Key.Kind != run.KindExecute || own.Provider != c.seat.Provider {
		return nil
	}
	return c.spec.Works.Adopted
}

func (c *call) checkout() (workspace.Checkout, error) {
	if c.job.Foreign(c.host) {
		return workspace.Checkout{}, fmt.Errorf("the checkout was %w with its host", errLost)
	}
	dir, err := os.ReadFile(c.file(store.LeaseFile))
	return workspace.Open(c.spec.Repository).Checkout(string(dir)), err
}

// Dispatch starts the agent in a clean checkout, unless it was started before, and reports whether it came up.
func (a *Activities) Dispatch(ctx context.Context, in run.Call) (bool, error) {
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
		err := c.job.Launch(ctx, a.Executable)
		return c.job.Launched(), err
	})
}

func (a *Activities) define(ctx context.Context, c *call) error {
	if c.Key.Kind.Access() != run.AccessWrite && !c.Furnished { // the others are admitted with their set-up
		if err := a.admit(ctx, c.folder); err != nil {
			return err
		}
	}
	checkout, err := a.seatCheckout(ctx, c)
	if err != nil {
		return fmt.Errorf("prepare a checkout: %w", err)
	}
	request, err := c.request(ctx, checkout.Work())
	if err != nil {
		return err
	}
	if err := c.noteCommands(request); err != nil {
		return err
	}
	invocation, err := c.adapter.Invoke(request)
	if c.StandIn != nil {
		err = cmp.Or(err, store.WriteJSON(c.file(store.SeatFile), c.seat))
	}
	if err := errors.Join(err, os.MkdirAll(request.Scratch, store.DirMode), store.Write(c.file(store.LeaseFile), []byte(checkout.Dir()))); err != nil {
		return err
	}
	job := proc.Job{
		Argv: invocation.Argv, Dir: cmp.Or(invocation.Dir, checkout.Work()), Stdin: c.file(store.PromptFile), Manual: c.native(), Host: c.host,
		EnvFile: c.folder.Env(), MoreEnvFile: c.folder.ProviderEnv(c.seat.Provider), Unset: request.Provider.Unset, Set: append(invocation.Env, "SYNOD_SCRATCH="+request.Scratch),
		Limits: c.spec.LimitsOf(c.Key.Kind), StopFile: c.folder.Path(store.StopFile),
	}
	if c.Time > 0 {
		job.Limits.Timeout = min(job.Limits.Timeout, c.Time)
	}
	for _, gate := range []proc.Gate{{Dir: a.Home.Path("gates", "of-"+c.seat.Provider), Width: request.Provider.MaxCalls}, {Dir: a.Home.Path("gates", "all"), Width: c.spec.MaxCalls}} {
		if gate.Width > 0 && !job.Manual {
			job.Gates = append(job.Gates, gate)
		}
	}
	if invocation.Prompt != "" {
		job.Stdin = c.file(store.StdinFile)
		err = errors.Join(os.MkdirAll(job.Dir, store.DirMode), store.Write(job.Stdin, []byte(invocation.Prompt)))
	}
	if err == nil && !job.Manual && !c.adapter.Capabilities().Sandboxed {
		job.Fence, err = a.fence(ctx, c.spec, checkout, request.Scratch, c.job)
	}
	if err != nil {
		return err
	}
	if job.Fence != nil {
		job.Fence.Shared, job.Fence.Guarded = append(job.Fence.Shared, invocation.State...), invocation.Guarded
		job.Fence.Lent = append(job.Fence.Lent, job.Argv[0], invocation.Dir)
	}
	return c.job.Define(job)
}

// request writes the call's prompt, and says all that its adapter needs to know.
func (c *call) request(ctx context.Context, checkout string) (request provider.Request, err error) {
	before, errBefore := c.predecessor()
	shell, errShell := c.shell()
	form := answer.For(c.spec, c.Key.Kind)
	input, errBrief := c.brief(ctx, form, checkout, before.Session != "")
	if err := cmp.Or(errBefore, errShell, errBrief, c.repeatUnheard(before)); err != nil {
		return request, err
	}
	prompt, err := os.ReadFile(c.file(store.PromptFile))
	request = provider.Request{
		Run: c.Run, Key: c.Key, Seat: c.seat, Provider: c.spec.Providers[c.seat.Provider], Session: before.Session, Grant: run.GrantFull,
		Schema: form.Schema(), StrictSchema: form.StrictSchema(), Input: input, Prompt: string(prompt),
		Folder: string(c.job), Checkout: checkout, Scratch: c.scratch(), Elsewhere: c.scratch() + ".start", Shell: shell,
	}
	if c.Key.Kind == run.KindExecute && c.spec.Works.Adopted != nil {
		request.Grant = c.spec.Works.Adopted.Grant
	}
	if adopted := c.adopted(); adopted != nil && before.Session == "" {
		request.Session, request.Fork = adopted.ID, true
	}
	return request, err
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
	source, holder := workspace.Open(c.spec.Repository), workspace.Holder{Run: c.Run, Seat: c.seat.Name, Stage: c.Key.Stage}
	if c.Key.Kind.Access() == run.AccessWrite || c.Furnished {
		workshop, err := source.LeaseWorkshop(ctx, a.Home, holder)
		if err == nil && a.Pool != nil && !workshop.Holds(c.Commit) {
			return workshop.Checkout, fmt.Errorf("its set-up was %w with its host", errLost)
		}
		if err == nil && !workshop.Holds(c.Commit) { // it has been lost since
			_, err = workshop.Restore(ctx, workspace.Blueprint{Commit: c.Commit, Base: c.Base})
		}
		return workshop.Checkout, err
	}
	checkout, err := source.Lease(ctx, a.Home, holder)
	if err != nil {
		return checkout, err
	}
	return checkout, checkout.PrepareFor(ctx, c.Run, c.Commit, c.Base)
}

// repeatUnheard puts the last attempt's prompt in place of this one's, if that never reached the conversation.
func (c *call) repeatUnheard(before provider.Transcript) error {
	if !before.Unheard || before.Session == "" || c.Sequel != run.AfterInterruption {
		return nil
	}
	unheard, err := os.ReadFile(c.before(store.PromptFile))
	if err != nil {
		return err
	}
	return store.Write(c.file(store.PromptFile), unheard)
}
