package control

import (
	"cmp"
	"slices"
	"time"

	"github.com/synod/synod/internal/run"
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
}

func (d *Controls) release(over func(Wait) bool) {
	d.Waits = slices.DeleteFunc(d.Waits, over)
	d.Revision++
}

// IsOpen reports whether the wait has not ended.
func (d *Controls) IsOpen(wait Wait) bool { return slices.ContainsFunc(d.Waits, wait.Same) }

// Pause holds new work back: the whole run's, or one stage's, whose checkout then goes to the user.
func (d *Controls) Pause(p Pause) {
	switch {
	case p.Stage == "" && !d.Paused:
		d.Paused = true
		d.Revision++
	case p.Stage != "" && !slices.Contains(d.Held, p.Stage):
		d.Held = append(d.Held, p.Stage)
		d.release(func(w Wait) bool { return w.Stage == p.Stage && w.For == run.ForSetup })
	}
}

// Resume lifts every pause, and has whatever waits for something that the user could fix try again.
func (d *Controls) Resume(r Resume) {
	d.Post(Change{Excludes: r.Without})
	for _, seat := range r.Without {
		if !slices.Contains(d.LeftOut, seat) {
			d.LeftOut = append(d.LeftOut, seat)
		}
	}
	if d.Budget, d.MaxTurns = d.Budget.Raised(r), cmp.Or(r.MaxTurns, d.MaxTurns); r.Message != "" {
		d.Tell(Message{Text: r.Message})
	}
	over := func(w Wait) bool {
		return w.For != run.ForAnswer && w.For != run.ForApproval || slices.Contains(r.Without, w.Worker)
	}
	if d.Paused || len(d.Held) > 0 || slices.ContainsFunc(d.Waits, over) {
		d.Paused, d.Held = false, nil
		d.release(over)
	}
}
