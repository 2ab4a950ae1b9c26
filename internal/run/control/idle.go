package control

import "slices"

// Idle says that a child workflow, with all its own children, has nothing to do until one of these waits ends.
// So the root knows that the child works again as soon as it ends such a wait, and need not hear from it first.
type Idle struct {
	Part  string `json:"part"`
	Waits []Wait `json:"waits,omitempty"`
}

// IdleOn lists the waits that keep a child workflow idle. One that works has none.
func (d *Controls) IdleOn(part string) []Wait {
	for _, idle := range d.Idle {
		if idle.Part == part && !d.lapsed(idle) {
			return idle.Waits
		}
	}
	return nil
}

func (d *Controls) lapsed(idle Idle) bool {
	ended := func(wait Wait) bool { return !d.IsOpen(wait) }
	return len(idle.Waits) == 0 || slices.ContainsFunc(idle.Waits, ended)
}

// noteIdle takes a child's word in place of its last. It drops what has lapsed, since the same wait may open again.
func (d *Controls) noteIdle(idle *Idle) {
	if idle != nil {
		d.Idle = slices.DeleteFunc(d.Idle, func(old Idle) bool { return old.Part == idle.Part })
		d.Idle = append(d.Idle, *idle)
	}
	d.Idle = slices.DeleteFunc(d.Idle, d.lapsed)
}
