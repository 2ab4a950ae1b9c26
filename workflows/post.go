package workflows

import (
	"slices"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// controlSync keeps every child's copy of the desk in step with the root's.
// Signals between workflows can overtake each other, so each side has one on its way at a time.
type controlSync struct {
	// The root counts the changes of its desk, and knows its correspondents.
	edition int
	links   []*childLink
	// sending is the size of the bulletins that are on their way.
	sending int
	// A child knows the last of its notices that the root has dealt with.
	confirmed int
	posting   bool
}

type childLink struct {
	id     string
	number int
	left   bool
	// controls and confirmed are what it was last sent. desk is nil if it needs a whole one.
	controls  *control.Controls
	confirmed int
}

func (c *runner) controlsChanged() {
	c.edition++
	c.changed()
}

func (c *runner) openPost(ctx workflow.Context) {
	name := run.SignalControlSnapshot
	if c.isRoot() {
		name = run.SignalControlChange
	}
	mail := workflow.GetSignalChannelWithOptions(ctx, name, workflow.SignalChannelOptions{Description: "Between the run's own workflows"})
	c.signals = append(c.signals, mail)
	workflow.Go(ctx, func(ctx workflow.Context) {
		for c.isRoot() {
			var notice control.Change
			mail.Receive(ctx, &notice)
			c.receive(ctx, notice)
		}
		for {
			var snapshot control.Snapshot
			mail.Receive(ctx, &snapshot)
			c.Update(snapshot)
			c.confirmed = snapshot.Number
		}
	})
	if !c.isRoot() {
		c.post(ctx, control.Change{Joins: true}) // to be known, and to learn how the desk stands
		workflow.Go(ctx, c.reportIdleness)
	}
}

// post changes the desk, and returns once this workflow's view of it shows the change.
func (c *runner) post(ctx workflow.Context, notice control.Change) {
	if c.isRoot() {
		notice.Asks = c.admitQuestions(ctx, notice.Asks)
		c.Post(notice)
		c.controlsChanged()
		return
	}
	c.flush(ctx) // whoever sees the change must see what led to it
	await(ctx, func() bool { return !c.posting })
	c.posting = true
	defer func() { c.posting = false }()
	c.Notices++
	notice.From, notice.Number = workflow.GetInfo(ctx).WorkflowExecution.ID, c.Notices
	if err := workflow.SignalExternalWorkflow(ctx, c.in.Run, "", run.SignalControlChange, notice).Get(ctx, nil); err != nil {
		c.halt(ctx, run.Failed, "the run's root workflow is gone")
		return
	}
	await(ctx, func() bool { return notice.Leaves || c.confirmed >= notice.Number })
}

func (c *runner) receive(ctx workflow.Context, notice control.Change) {
	if !strings.HasPrefix(notice.From, c.in.Run+"-") && keepsLimits(ctx) {
		c.post(ctx, refused(ctx, run.SignalControlChange, "only the run's own workflows send it"))
		return
	}
	i := slices.IndexFunc(c.links, func(k *childLink) bool { return k.id == notice.From })
	if i < 0 {
		i, c.links = len(c.links), append(c.links, &childLink{id: notice.From})
		child := c.links[i]
		workflow.Go(ctx, func(ctx workflow.Context) { c.keepInformed(ctx, child) })
	}
	c.links[i].number, c.links[i].left = notice.Number, notice.Leaves
	if notice.Joins {
		c.links[i].controls = nil
	}
	c.post(ctx, notice)
}

func (c *runner) keepInformed(ctx workflow.Context, child *childLink) {
	for sent := -1; ; {
		await(ctx, func() bool { return sent < c.edition })
		if sent = c.edition; child.left {
			return
		}
		if err := c.inform(ctx, child); err != nil {
			return // it has ended
		}
	}
}

// inform sends a child what has changed since its last bulletin.
func (c *runner) inform(ctx workflow.Context, child *childLink) error {
	controls := c.ForChild()
	same := child.controls != nil && child.confirmed == child.number && controls.Equal(*child.controls)
	if same && skipsRepeats(ctx) {
		return nil
	}
	snapshot := control.NewSnapshot(controls, child.controls, child.number)
	child.controls, child.confirmed = &controls, child.number

	// All that one workflow task sends must fit in one request to the server.
	size := run.Size(snapshot)
	hasRoom := func() bool { return c.sending == 0 || c.sending+size <= run.MaxPayload }
	if !hasRoom() && keepsLimits(ctx) {
		await(ctx, hasRoom)
	}
	c.sending += size
	defer func() { c.sending -= size }()
	return workflow.SignalExternalWorkflow(ctx, child.id, "", run.SignalControlSnapshot, snapshot).Get(ctx, nil)
}

// skipsRepeats is false in the replay of a run whose release sent every child a bulletin for each notice of any.
func skipsRepeats(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "skip-repeated-bulletins", workflow.DefaultVersion, 1) == 1
}
