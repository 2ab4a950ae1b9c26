package intake

import (
	"os"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/store"
)

// FoundNothing reports whether Prepare has refused a change because it holds nothing that is to be reviewed.
// A change that no agent could read is not such a one.
func FoundNothing(err error) bool {
	if !fault.IsUsage(err) {
		return false
	}
	why, isEmpty := strings.CutPrefix(err.Error(), "nothing to review: ")
	return isEmpty && !strings.HasPrefix(why, "no agent could read")
}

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
