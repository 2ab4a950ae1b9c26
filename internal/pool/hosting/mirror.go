package hosting

import (
	"context"
	"errors"
	"fmt"

	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// Enter makes a run that is placed here ready to work on.
func (h *Host) Enter(ctx context.Context, id string) error {
	placement, err := h.Home.Run(id).Placement()
	if err != nil {
		return err
	}
	if placement.Queue != h.Queue {
		return ErrMoved
	}
	return h.UseMirror(ctx, id)
}

// UseMirror brings this machine's copy of a run's code up to date.
// If the run is placed here, it also gets this host's providers and environment.
func (h *Host) UseMirror(ctx context.Context, id string) error {
	folder := h.Home.Run(id)
	unlock, err := store.Lock(ctx, folder.Local("visit.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	spec, err := folder.Spec()
	if err != nil {
		return err
	}
	placement, err := folder.Placement()
	if err != nil {
		return err
	}
	earlierHosts := len(placement.Before)
	known, _ := h.arrived.Load(id)
	if known == earlierHosts && store.Exists(folder.Env()) {
		return nil
	}
	mirror, err := workspace.Mirror(ctx, h.Home, folder, spec.Pool.CodeBundle)
	if err != nil {
		return err
	}
	placedHere := placement.Queue == h.Queue
	hostSpec := pool.HostSpec{Providers: spec.Providers}
	if placedHere {
		hostSpec, err = h.Machine.PrepareHost(ctx, spec)
		if err != nil {
			return fmt.Errorf("%s cannot carry the run on: %w", h.Name, err)
		}
		if err := intake.HandOver(folder, spec, h.Machine.Shell, h.Machine.Config.Providers); err != nil {
			return err
		}
	}
	hostSpec.Repository = mirror.Repository
	if err := store.WriteJSON(folder.Local(store.HostingFile), hostSpec); err != nil {
		return err
	}
	if placedHere {
		h.arrived.Store(id, earlierHosts)
	}
	return nil
}

// Forget removes what this machine keeps of the runs that have closed: above all their copy of its environment.
func (h *Host) Forget() (err error) {
	if err := h.Home.CheckShared(); err != nil { // or every run would look closed
		return err
	}
	mirrored, err := h.Home.LocalPoolRuns()
	for _, folder := range mirrored {
		if !store.Exists(h.Home.OpenMarker(folder.ID)) {
			h.arrived.Delete(folder.ID)
			err = errors.Join(err, store.RemoveAll(folder.Local()))
		}
	}
	return err
}
