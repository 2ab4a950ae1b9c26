// Package hosting is one machine's part in a pool of workers: it claims runs, equips them with its own
// code, providers and environment, and gives them up again.
package hosting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// ErrMoved means that the run is for another host to carry on.
var ErrMoved = errors.New("the run has left this host")

// Declined is the reason why a host does not take a run now. Another may.
type Declined struct{ error }

// Host is a worker of a pool.
type Host struct {
	Home    store.Home
	Machine intake.Machine
	// Name is for people. Queue is where its runs' activities come.
	Name, Queue string
	// Capacity bounds its runs that are working; those that wait for a person do not count.
	Capacity int

	claiming       sync.Mutex
	arrived        sync.Map // of a run's id to the number of hosts that it had before
	draining, left atomic.Bool
}

// Claim returns the run's placement, which is on this host if it has none that works.
func (h *Host) Claim(ctx context.Context, order pool.ClaimRequest) (pool.Placement, error) {
	folder := h.Home.Run(order.Run)
	spec, err := folder.Spec()
	if err != nil { // the storage may be missing on this machine alone
		return pool.Placement{}, Declined{err}
	}
	h.claiming.Lock()
	defer h.claiming.Unlock()
	unlock, err := store.Lock(ctx, folder.Path("claim.lock"))
	if err != nil {
		return pool.Placement{}, Declined{err}
	}
	defer unlock()
	before, err := folder.Placement()
	// A host that can answer this was only slow, and keeps its run.
	back := before.Queue == h.Queue && !h.draining.Load()
	if err != nil || back || before.Queue != "" && (order.Lost == nil || !order.Lost.Same(before)) {
		return before, err
	}
	placement := pool.Placement{Host: h.Name, Queue: h.Queue, Sandbox: before.Sandbox}
	if before.Queue != "" {
		placement.Before = slices.Concat(before.Before, []string{before.Host})
	}
	switch {
	case h.draining.Load():
		return placement, Declined{fmt.Errorf("%s is draining", h.Name)}
	case order.Closing:
	case h.load() >= h.Capacity:
		return placement, Declined{fmt.Errorf("%s is full", h.Name)}
	default:
		hosting, err := h.Machine.PrepareHost(ctx, spec)
		if err != nil {
			return placement, Declined{fmt.Errorf("%s cannot take it: %w", h.Name, err)}
		}
		placement.Sandbox = hosting.Sandbox.Mechanism
	}
	slog.Info("claimed", "run", order.Run, "from", before.Host)
	return placement, store.WriteJSON(folder.Path(store.PlacementFile), placement)
}

func (h *Host) load() (working int) {
	open, _ := h.Home.OpenShared() // storage that cannot be read fails the claim anyway
	for _, folder := range open {
		if placement, _ := folder.Placement(); placement.Queue == h.Queue {
			if record, err := folder.Recent(); err != nil || !record.NeedsPerson() {
				working++
			}
		}
	}
	return working
}

// Enter makes a run that is placed here ready to work on.
func (h *Host) Enter(ctx context.Context, id string) error {
	placement, err := h.Home.Run(id).Placement()
	if err == nil && placement.Queue != h.Queue {
		return ErrMoved
	}
	return cmp.Or(err, h.UseMirror(ctx, id))
}

// UseMirror brings this machine's copy of a run's code up to date. If the run is placed here, it also gets this worker's providers and environment.
func (h *Host) UseMirror(ctx context.Context, id string) error {
	folder := h.Home.Run(id)
	unlock, err := store.Lock(ctx, folder.Local("visit.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	spec, errSpec := folder.Spec()
	placement, errPlacement := folder.Placement()
	if err := cmp.Or(errSpec, errPlacement); err != nil {
		return err
	}
	stay := len(placement.Before)
	if known, _ := h.arrived.Load(id); known == stay && store.Exists(folder.Env()) {
		return nil
	}
	mirror, err := workspace.Mirror(ctx, h.Home, folder, spec.Pool.CodeBundle)
	if err != nil {
		return err
	}
	hosting := pool.HostSpec{Providers: spec.Providers}
	if placement.Queue == h.Queue {
		if hosting, err = h.Machine.PrepareHost(ctx, spec); err != nil {
			return fmt.Errorf("%s cannot carry the run on: %w", h.Name, err)
		}
		err = intake.HandOver(folder, spec, h.Machine.Shell, h.Machine.Config.Providers)
	}
	hosting.Repository = mirror.Repository
	if err = cmp.Or(err, store.WriteJSON(folder.Local(store.HostingFile), hosting)); err == nil && placement.Queue == h.Queue {
		h.arrived.Store(id, stay)
	}
	return err
}

// Forget removes what this machine keeps of the runs that have closed: above all their copy of its environment.
func (h *Host) Forget() (err error) {
	if err := h.Home.CheckShared(); err != nil { // or every run would look closed
		return err
	}
	guests, err := h.Home.Guests()
	for _, folder := range guests {
		if !store.Exists(h.Home.OpenMarker(folder.ID)) {
			h.arrived.Delete(folder.ID)
			err = errors.Join(err, store.RemoveAll(folder.Local()))
		}
	}
	return err
}

// Drain makes the host claim no more, and start nothing new.
func (h *Host) Drain() { h.draining.Store(true) }

// Leave sends what is held back to the other hosts.
func (h *Host) Leave() { h.left.Store(true) }

// Draining reports whether Drain has been called.
func (h *Host) Draining() bool { return h.draining.Load() }

// Hold keeps new work of a run back until the drain is over, since a run that moved now would lose its calls under way.
func (h *Host) Hold(ctx context.Context, folder store.Folder) error {
	const lookEvery = 50 * time.Millisecond
	for ; ctx.Err() == nil; time.Sleep(lookEvery) {
		if h.left.Load() {
			return ErrMoved
		}
		if store.Exists(folder.Path(store.StopFile)) {
			return nil
		}
	}
	return ctx.Err()
}
