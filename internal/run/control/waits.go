package control

import (
	"cmp"
	"slices"
	"time"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// Wait is one thing that a seat or a stage is waiting for.
type Wait struct {
	For      run.WaitReason `json:"for"`
	Worker   string         `json:"worker"`
	Stage    string         `json:"stage,omitempty"`
	Question string         `json:"question,omitempty"`
	Until    time.Time      `json:"until,omitzero"`
	// Cause is set if a wait for a limit is only for congestion.
	Cause run.Congestion `json:"cause,omitempty"`
	Obstacle
}

// Same reports whether two waits are one.
func (w Wait) Same(other Wait) bool {
	return w.For == other.For && w.Worker == other.Worker && w.Stage == other.Stage && w.Question == other.Question
}

// Obstacle is something that only the user can take out of the way.
type Obstacle struct {
	Detail string `json:"detail,omitempty"`
	// Log is a file in the run's folder with a command's output, and Dir the checkout that is concerned.
	Log string `json:"log,omitempty"`
	Dir string `json:"dir,omitempty"`
	// Transient means that it may also pass by itself, so the step is worth trying again.
	Transient bool `json:"transient,omitempty"`
}

func (c *Controls) release(over func(Wait) bool) {
	c.Waits = slices.DeleteFunc(c.Waits, over)
	c.Revision++
}

// IsOpen reports whether the wait has not ended.
func (c *Controls) IsOpen(wait Wait) bool { return slices.ContainsFunc(c.Waits, wait.Same) }

// WaitsFor reports whether a wait with that reason is open.
func (c *Controls) WaitsFor(reason run.WaitReason) bool {
	return slices.ContainsFunc(c.Waits, func(w Wait) bool { return w.For == reason })
}

// Pause holds new work back: the whole run's, or one stage's, whose checkout then goes to the user.
func (c *Controls) Pause(p Pause) {
	switch {
	case p.Checkout:
		c.holdTurns()
	case p.Stage == "" && !c.Paused:
		c.Paused = true
		c.Revision++
	case p.Stage != "" && !slices.Contains(c.Held, p.Stage):
		c.Held = append(c.Held, p.Stage)
		c.release(func(w Wait) bool { return w.Stage == p.Stage && (w.For == run.ForSetup || w.For == run.ForRetry) })
	}
}

// holdTurns holds a supervised run, whose work has no stage. A pause would keep its current step from ending.
func (c *Controls) holdTurns() {
	c.Held = []string{""}
	c.Paused = false
	c.release(func(w Wait) bool {
		return w.Worker == "" && (w.For == run.ForSetup || w.For == run.ForRetry) || c.awaitsVerdict(w)
	})
}

// Resume lifts every pause, and ends each wait for something that the user could have fixed, so that it is tried
// again. A wait for an answer or an approval stays, unless its seat is now excluded.
func (c *Controls) Resume(r Resume) {
	c.Post(Change{Excludes: r.Without})
	c.LeftOut = text.Union(c.LeftOut, r.Without)
	c.Budget = c.Budget.Raised(r)
	c.MaxTurns = cmp.Or(r.MaxTurns, c.MaxTurns)
	if r.Message != "" {
		c.Tell(Message{Text: r.Message})
	}
	over := func(w Wait) bool {
		return w.For != run.ForAnswer && w.For != run.ForApproval || slices.Contains(r.Without, w.Worker)
	}
	if c.Paused || len(c.Held) > 0 || slices.ContainsFunc(c.Waits, over) {
		c.Paused = false
		c.Held = nil
		c.release(over)
	}
}
