package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/synod/synod/internal/store"
)

const (
	leaseFile = "lease.json"
	// reservedFile marks a checkout in which a person may still have been working when its run ended.
	reservedFile = "reserved"
	reservedFor  = 7 * 24 * time.Hour
)

// Holder is a seat, or a stage's checks, in a run. It keeps its checkout while the run is open, or until Return.
type Holder struct {
	Run   string `json:"run"`
	Seat  string `json:"seat"`
	Stage string `json:"stage,omitempty"`
}

// Readers have checkouts of their own, since a build checkout holds what set-up and `include` put there.
const (
	readerCheckoutsDir = "checkouts"
	buildCheckoutsDir  = "workshops"
)

// CheckoutDirs names the folders in which a repository's checkouts are kept.
var CheckoutDirs = []string{readerCheckoutsDir, buildCheckoutsDir}

// Reserve keeps the checkout that has this working tree from being reused or deleted for a week.
func Reserve(work string) error {
	return os.WriteFile(filepath.Join(filepath.Dir(work), reservedFile), nil, store.FileMode)
}

func isReserved(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, reservedFile))
	return err == nil && time.Since(info.ModTime()) < reservedFor
}

// IfIdle acts on a checkout if no open run holds it and it is not reserved, and lets none take it meanwhile.
func IfIdle(ctx context.Context, home store.Home, dir string, act func() error) error {
	unlock, err := store.Lock(ctx, filepath.Dir(dir)+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if holder, err := store.ReadJSON[Holder](filepath.Join(dir, leaseFile)); err == nil && home.Open(holder.Run) {
		return nil
	}
	if isReserved(dir) {
		return nil
	}
	return act()
}

// Lease returns the holder's checkout of the repository, taking a free one the first time.
func (s Source) Lease(ctx context.Context, home store.Home, holder Holder) (Checkout, error) {
	return s.lease(ctx, home, readerCheckoutsDir, holder)
}

// LeaseBuildCheckout is Lease for building and checking.
func (s Source) LeaseBuildCheckout(ctx context.Context, home store.Home, holder Holder) (BuildCheckout, error) {
	checkout, err := s.lease(ctx, home, buildCheckoutsDir, holder)
	return BuildCheckout{checkout}, err
}

// Return frees the checkouts of a stage that has ended.
func (s Source) Return(home store.Home, runID, stage string) (err error) {
	for _, name := range CheckoutDirs {
		parent := home.Repository(s.Repository, name)
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			lease := filepath.Join(parent, entry.Name(), leaseFile)
			if holder, _ := store.ReadJSON[Holder](lease); holder.Run == runID && holder.Stage == stage {
				err = errors.Join(err, store.Remove(lease))
			}
		}
	}
	return err
}

func (s Source) lease(ctx context.Context, home store.Home, name string, holder Holder) (Checkout, error) {
	parent := home.Repository(s.Repository, name)
	unlock, err := store.Lock(ctx, parent+".lock")
	if err != nil {
		return Checkout{}, err
	}
	defer unlock()
	entries, _ := os.ReadDir(parent) // before the first lease it is not there
	free := ""
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		current, err := store.ReadJSON[Holder](filepath.Join(dir, leaseFile))
		switch {
		case current == holder:
			return s.Checkout(dir), nil
		case free == "" && entry.IsDir() && (err != nil || !home.Open(current.Run)) && !isReserved(dir):
			free = dir
		}
	}
	for n := 1; free == ""; n++ {
		if dir := filepath.Join(parent, strconv.Itoa(n)); !store.Exists(dir) {
			free = dir
		}
	}
	return s.Checkout(free), store.WriteJSON(filepath.Join(free, leaseFile), holder)
}
