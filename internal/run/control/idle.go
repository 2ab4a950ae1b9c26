package control

import "slices"

// Idle says that a child workflow, with all its own children, has nothing to do until one of these waits ends.
// So the root knows that the child works again as soon as it ends such a wait, and need not hear from it first.
type Idle struct {
	Part  string `json:"part"`
	Waits []Wait `json:"waits,omitempty"`
}

// IdleOn lists the waits that keep a child workflow idle. One that works has none.
func (c *Controls) IdleOn(part string) []Wait {
	for _, idle := range c.Idle {
		if idle.Part == part && !c.lapsed(idle) {
			return idle.Waits
		}
	}
	return nil
}

func (c *Controls) lapsed(idle Idle) bool {
	ended := func(wait Wait) bool { return !c.IsOpen(wait) }
	return len(idle.Waits) == 0 || slices.ContainsFunc(idle.Waits, ended)
}

// noteIdle replaces a child's last report. It drops reports whose waits have ended, since those may open again.
func (c *Controls) noteIdle(idle *Idle) {
	if idle != nil {
		c.Idle = slices.DeleteFunc(c.Idle, func(old Idle) bool { return old.Part == idle.Part })
		c.Idle = append(c.Idle, *idle)
	}
	c.Idle = slices.DeleteFunc(c.Idle, c.lapsed)
}
