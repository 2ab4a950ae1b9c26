package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"github.com/synod/synod/internal/store"
)

const leaseFile = "lease.json"

// Holder is a seat of a run. It keeps its checkout for as long as the run is open.
type Holder struct {
	Run  string `json:"run"`
	Seat string `json:"seat"`
}

// Lease returns the holder's checkout from the repository's pool, taking a free one the first time.
func (s Source) Lease(ctx context.Context, home store.Home, holder Holder) (Checkout, error) {
	pool := home.Repository(s.Repository, "checkouts")
	unlock, err := store.Lock(ctx, pool+".lock")
	if err != nil {
		return Checkout{}, err
	}
	defer unlock()
	entries, _ := os.ReadDir(pool) // a pool that is not there is empty
	free := ""
	for _, entry := range entries {
		dir := filepath.Join(pool, entry.Name())
		current, err := store.ReadJSON[Holder](filepath.Join(dir, leaseFile))
		switch {
		case current == holder:
			return s.Checkout(dir), nil
		case free == "" && entry.IsDir() && (err != nil || !store.Exists(home.OpenMarker(current.Run))):
			free = dir
		}
	}
	for n := 1; free == ""; n++ {
		if dir := filepath.Join(pool, strconv.Itoa(n)); !store.Exists(dir) {
			free = dir
		}
	}
	return s.Checkout(free), store.WriteJSON(filepath.Join(free, leaseFile), holder)
}
