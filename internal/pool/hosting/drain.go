package hosting

import (
	"context"
	"time"

	"github.com/synod/synod/internal/store"
)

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
