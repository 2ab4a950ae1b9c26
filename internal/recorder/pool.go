package recorder

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// addPlacement says where a run on a pool is, and what confines it there.
func (t *Texts) addPlacement(r *record.Record) {
	placement, err := t.Folder.Placement()
	t.keepError(err)
	r.Pool = t.Spec.Pool.Name
	r.Host = placement.Host
	r.Sandbox = placement.Sandbox
	for i, seat := range r.Seats {
		if seat.Sandbox != run.OwnSandbox {
			r.Seats[i].Sandbox = placement.Sandbox
		}
	}
	switch {
	case len(placement.Before) > 0:
		before := strings.Join(placement.Before, " to ")
		r.Notes = append(r.Notes, fmt.Sprintf("The run moved from %s to %s.", before, placement.Host))
	case placement.Host == "" && !r.State.Closed():
		needs := strings.Join(slices.Sorted(maps.Keys(t.Spec.Providers)), ", ")
		r.Notes = append(r.Notes, fmt.Sprintf("No host has claimed it yet. It needs a `synod worker --pool %s` "+
			"with free capacity, and with %s.", r.Pool, cmp.Or(needs, "git")))
	}
}
