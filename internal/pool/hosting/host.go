// Package hosting is one machine's part in a pool of workers: it claims runs, gives them its own
// code, providers and environment, and releases them again.
package hosting

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/store"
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
func (h *Host) Claim(ctx context.Context, request pool.ClaimRequest) (pool.Placement, error) {
	folder := h.Home.Run(request.Run)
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
	if err != nil || back || before.Queue != "" && (request.Lost == nil || !request.Lost.Same(before)) {
		return before, err
	}
	placement := pool.Placement{Host: h.Name, Queue: h.Queue, Sandbox: before.Sandbox}
	if before.Queue != "" {
		placement.Before = slices.Concat(before.Before, []string{before.Host})
	}
	switch {
	case h.draining.Load():
		return placement, Declined{fmt.Errorf("%s is draining", h.Name)}
	case request.Closing:
	case h.load() >= h.Capacity:
		return placement, Declined{fmt.Errorf("%s is full", h.Name)}
	default:
		hostSpec, err := h.Machine.PrepareHost(ctx, spec)
		if err != nil {
			return placement, Declined{fmt.Errorf("%s cannot take it: %w", h.Name, err)}
		}
		placement.Sandbox = hostSpec.Sandbox.Mechanism
	}
	slog.Info("claimed", "run", request.Run, "from", before.Host)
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
