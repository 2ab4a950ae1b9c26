package intake

import (
	"os"

	"github.com/synod/synod/internal/store"
)

// becomeLast makes the run the one that `last` means. An automatic review never takes that from a person's own run,
// whose findings they may be about to fix or dismiss.
func (r *Run) becomeLast() error {
	home := r.request.Home
	if !r.request.Automatic {
		return home.SetLast(r.Spec.Repository, r.Spec.ID)
	}
	for _, path := range []string{home.Repository(r.Spec.Repository, store.LastRun), home.Path(store.LastRun)} {
		id, _ := os.ReadFile(path) // there may be no run yet
		spec, err := home.Run(string(id)).Spec()
		if err == nil && !spec.Policy.Automatic {
			continue
		}
		if err := store.Write(path, []byte(r.Spec.ID)); err != nil {
			return err
		}
	}
	return nil
}
