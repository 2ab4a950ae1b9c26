package console

import (
	"fmt"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/text"
)

// Introduce says who will work, who pays, and what they will see.
func (c *Console) Introduce(spec *frozen.Spec) {
	c.Say("Run %s: %s, task %s", spec.ID, spec.Type.Title, spec.Task)
	if spec.Change != nil {
		c.Say("  %s changed since %s", text.Count(len(spec.Change.Files), "file"), spec.Change.BaseName)
		if since := spec.Change.Since; since != nil && !spec.Unchanged() {
			c.Say("  the agents get what is new after run %s, in %s", since.Run, text.Count(len(since.Files), "file"))
		}
	}
	for _, seat := range spec.Seats {
		if first, _ := spec.Seats.Named(seat.Name); first.Role == seat.Role {
			c.Say("  %s", describeSeat(seat))
		}
	}
	if executors := spec.Seats.In(run.Executor); len(executors) > 0 && !spec.RunType().InTurns {
		c.Say("  %s is the executor, and does not verify", executors[0].Name)
	}
	for _, writer := range spec.Seats.In(run.TestWriter) {
		c.Say("  %s writes acceptance tests before the work", writer.Name)
	}
	if untracked := spec.Snapshot.Untracked; len(untracked) > 0 {
		c.Say("  untracked files that the agents can see: %s", text.Line(text.Capped(untracked, 10)))
	}
	if spec.Pool != nil {
		c.Say("  it begins when a worker of the pool %s claims it", spec.Pool.Name)
	}
	for _, note := range spec.Notes {
		c.Say("  %s", note)
	}
}

// describeSeat names the agent only if the seat's name does not say it all.
func describeSeat(seat run.Seat) string {
	article := "the"
	if seat.Role == run.Worker {
		article = "a"
	}
	line := fmt.Sprintf("%s is %s %s", seat.Name, article, seat.Role)
	if seat.Written() != seat.Name {
		line += ", running " + seat.Written()
	}
	if seat.Billing != "" {
		line += ", paid by " + seat.Billing
	}
	return line
}
