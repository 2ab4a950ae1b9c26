package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
)

// postOffice keeps every child's copy of the desk in step with the root's.
// Signals between workflows can overtake each other, so each side has one on its way at a time.
type postOffice struct {
	// The root counts the changes of its desk, and knows its correspondents.
	edition        int
	correspondents []*correspondent
	// A child knows the last of its notices that the root has dealt with.
	confirmed int
	posting   bool
}

type correspondent struct {
	id     string
	number int
	left   bool
}

func (c *conductor) deskChanged() {
	c.edition++
	c.changed()
}

func (c *conductor) openPost(ctx workflow.Context) {
	name := run.SignalBulletin
	if c.isRoot() {
		name = run.SignalNotice
	}
	mail := workflow.GetSignalChannelWithOptions(ctx, name, workflow.SignalChannelOptions{Description: "Between the run's own workflows"})
	c.signals = append(c.signals, mail)
	workflow.Go(ctx, func(ctx workflow.Context) {
		for c.isRoot() {
			var notice run.Notice
			mail.Receive(ctx, &notice)
			c.receive(ctx, notice)
		}
		for {
			var bulletin run.Bulletin
			mail.Receive(ctx, &bulletin)
			c.Desk, c.confirmed = bulletin.Desk, bulletin.Number
		}
	})
	if !c.isRoot() {
		c.post(ctx, run.Notice{}) // to be known, and to learn how the desk stands
		workflow.Go(ctx, c.reportIdleness)
	}
}

// post changes the desk, and returns once this workflow's view of it shows the change.
func (c *conductor) post(ctx workflow.Context, notice run.Notice) {
	if c.isRoot() {
		c.Post(notice)
		c.deskChanged()
		return
	}
	c.flush(ctx) // whoever sees the change must see what led to it
	await(ctx, func() bool { return !c.posting })
	c.posting = true
	defer func() { c.posting = false }()
	c.Notices++
	notice.From, notice.Number = workflow.GetInfo(ctx).WorkflowExecution.ID, c.Notices
	if err := workflow.SignalExternalWorkflow(ctx, c.in.Run, "", run.SignalNotice, notice).Get(ctx, nil); err != nil {
		c.halt(ctx, run.Failed, "the run's root workflow is gone")
		return
	}
	await(ctx, func() bool { return notice.Leaves || c.confirmed >= notice.Number })
}

func (c *conductor) receive(ctx workflow.Context, notice run.Notice) {
	i := slices.IndexFunc(c.correspondents, func(k *correspondent) bool { return k.id == notice.From })
	if i < 0 {
		i, c.correspondents = len(c.correspondents), append(c.correspondents, &correspondent{id: notice.From})
		child := c.correspondents[i]
		workflow.Go(ctx, func(ctx workflow.Context) { c.keepInformed(ctx, child) })
	}
	c.correspondents[i].number, c.correspondents[i].left = notice.Number, notice.Leaves
	c.post(ctx, notice)
}

func (c *conductor) keepInformed(ctx workflow.Context, child *correspondent) {
	for sent := -1; ; {
		await(ctx, func() bool { return sent < c.edition })
		if sent = c.edition; child.left {
			return
		}
		bulletin := run.Bulletin{Desk: run.Clone(c.Desk), Number: child.number}
		if workflow.SignalExternalWorkflow(ctx, child.id, "", run.SignalBulletin, bulletin).Get(ctx, nil) != nil {
			return // it has ended
		}
	}
}
