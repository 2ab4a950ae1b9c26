package workflows

import (
	"slices"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
)

// postOffice keeps every child's copy of the desk in step with the root's.
// Signals between workflows can overtake each other, so each side has one on its way at a time.
type postOffice struct {
	// The root counts the changes of its desk, and knows its correspondents.
	edition        int
	correspondents []*correspondent
	// sending is the size of the bulletins that are on their way.
	sending int
	// A child knows the last of its notices that the root has dealt with.
	confirmed int
	posting   bool
}

type correspondent struct {
	id     string
	number int
	left   bool
	// desk and confirmed are what it was last sent. desk is nil if it needs a whole one.
	desk      *run.Desk
	confirmed int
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
			c.Update(bulletin)
			c.confirmed = bulletin.Number
		}
	})
	if !c.isRoot() {
		c.post(ctx, run.Notice{Joins: true}) // to be known, and to learn how the desk stands
		workflow.Go(ctx, c.reportIdleness)
	}
}

// post changes the desk, and returns once this workflow's view of it shows the change.
func (c *conductor) post(ctx workflow.Context, notice run.Notice) {
	if c.isRoot() {
		notice.Asks = c.admitQuestions(ctx, notice.Asks)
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
	if !strings.HasPrefix(notice.From, c.in.Run+"-") && keepsLimits(ctx) {
		c.post(ctx, refused(ctx, run.SignalNotice, "only the run's own workflows send it"))
		return
	}
	i := slices.IndexFunc(c.correspondents, func(k *correspondent) bool { return k.id == notice.From })
	if i < 0 {
		i, c.correspondents = len(c.correspondents), append(c.correspondents, &correspondent{id: notice.From})
		child := c.correspondents[i]
		workflow.Go(ctx, func(ctx workflow.Context) { c.keepInformed(ctx, child) })
	}
	c.correspondents[i].number, c.correspondents[i].left = notice.Number, notice.Leaves
	if notice.Joins {
		c.correspondents[i].desk = nil
	}
	c.post(ctx, notice)
}

func (c *conductor) keepInformed(ctx workflow.Context, child *correspondent) {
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
func (c *conductor) inform(ctx workflow.Context, child *correspondent) error {
	desk := c.ForChild()
	same := child.desk != nil && child.confirmed == child.number && desk.Equal(*child.desk)
	if same && skipsRepeats(ctx) {
		return nil
	}
	bulletin := run.NewBulletin(desk, child.desk, child.number)
	child.desk, child.confirmed = &desk, child.number

	// All that one workflow task sends must fit in one request to the server.
	size := run.Size(bulletin)
	hasRoom := func() bool { return c.sending == 0 || c.sending+size <= run.MaxPayload }
	if !hasRoom() && keepsLimits(ctx) {
		await(ctx, hasRoom)
	}
	c.sending += size
	defer func() { c.sending -= size }()
	return workflow.SignalExternalWorkflow(ctx, child.id, "", run.SignalBulletin, bulletin).Get(ctx, nil)
}

// skipsRepeats is false in the replay of a run whose release sent every child a bulletin for each notice of any.
func skipsRepeats(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "skip-repeated-bulletins", workflow.DefaultVersion, 1) == 1
}
