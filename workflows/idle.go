package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// A child workflow counts as working until it has told the root which waits keep it idle.

// tracksChildren is false for a workflow that a release began whose children did not say when they were idle.
func tracksChildren(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "track-children", workflow.DefaultVersion, 1) == 1
}

// trackChild counts a child among this loop's until the function that it returns is called.
func (c *runner) trackChild(ctx workflow.Context, part string) (ended func()) {
	if !tracksChildren(ctx) {
		return func() {}
	}
	c.Children = append(c.Children, part)
	c.changed()
	return func() {
		c.inBackground(ctx, func(ctx workflow.Context) {
			// Its successor starts meanwhile, so that the run does not seem to wait between the two.
			c.changed()
			c.flush(ctx)
			c.Children = slices.DeleteFunc(c.Children, func(other string) bool { return other == part })
			c.changed()
		})
	}
}

// idleOn lists the waits that keep this loop and its children idle. It is empty if any of them has work.
func (c *runner) idleOn() []control.Wait {
	if c.Working > 0 {
		return nil
	}
	var all []control.Wait
	for _, waits := range c.blocked {
		open := slices.DeleteFunc(slices.Clone(*waits), func(wait control.Wait) bool { return !c.IsOpen(wait) })
		if len(open) == 0 {
			return nil
		}
		all = append(all, open...)
	}
	for _, part := range c.Children {
		waits := c.IdleOn(part)
		if len(waits) == 0 {
			return nil
		}
		all = append(all, waits...)
	}
	return all
}

// reportIdleness keeps the root's view of whether this child works up to date.
func (c *runner) reportIdleness(ctx workflow.Context) {
	ending := func() bool { return c.halted != nil || c.Phase == run.PhaseClosed }
	known := func() bool { return slices.EqualFunc(c.idleOn(), c.IdleOn(c.in.Part), control.Wait.Same) }
	for {
		await(ctx, func() bool { return ending() || !known() })
		if ending() || !tracksChildren(ctx) {
			return
		}
		c.background++
		c.post(ctx, control.Change{Idle: &control.Idle{Part: c.in.Part, Waits: c.idleOn()}})
		c.background--
	}
}
