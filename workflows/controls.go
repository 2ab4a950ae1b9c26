package workflows

import (
	"slices"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// controlSync keeps every child's copy of the controls in step with the root's.
// Signals between workflows can overtake each other, so each side has one on its way at a time.
type controlSync struct {
	// The root counts the changes of its controls, and knows its children.
	changes int
	links   []*childLink
	// sending is the size of the snapshots that are on their way.
	sending int
	// A child knows the last of its changes that the root has dealt with.
	confirmed int
	changing  bool
}

type childLink struct {
	id     string
	number int
	left   bool
	// controls and confirmed are what it was last sent. controls is nil if it needs a whole one.
	controls  *control.Controls
	confirmed int
}

func (r *runner) controlsChanged() {
	r.changes++
	r.changed()
}

func (r *runner) syncControls(ctx workflow.Context) {
	name := run.SignalControlSnapshot
	if r.isRoot() {
		name = run.SignalControlChange
	}
	options := workflow.SignalChannelOptions{Description: "Between the run's own workflows"}
	channel := workflow.GetSignalChannelWithOptions(ctx, name, options)
	r.signals = append(r.signals, channel)
	workflow.Go(ctx, func(ctx workflow.Context) {
		for r.isRoot() {
			var change control.Change
			channel.Receive(ctx, &change)
			r.receiveChange(ctx, change)
		}
		for {
			var snapshot control.Snapshot
			channel.Receive(ctx, &snapshot)
			r.Update(snapshot)
			r.confirmed = snapshot.Number
		}
	})
	if !r.isRoot() {
		r.changeControls(ctx, control.Change{Joins: true}) // to be known, and to learn what the controls are
		workflow.Go(ctx, r.reportIdleness)
	}
}

// changeControls changes the controls, and returns once this workflow's copy of them shows the change.
func (r *runner) changeControls(ctx workflow.Context, change control.Change) {
	if r.isRoot() {
		change.Asks = r.admitQuestions(ctx, change.Asks)
		r.Post(change)
		r.controlsChanged()
		return
	}
	r.flush(ctx) // whoever sees the change must see what led to it
	await(ctx, func() bool { return !r.changing })
	r.changing = true
	defer func() { r.changing = false }()
	r.Notices++
	change.From = workflow.GetInfo(ctx).WorkflowExecution.ID
	change.Number = r.Notices
	sent := workflow.SignalExternalWorkflow(ctx, r.in.Run, "", run.SignalControlChange, change)
	if err := sent.Get(ctx, nil); err != nil {
		r.halt(ctx, run.Failed, "the run's root workflow is gone")
		return
	}
	await(ctx, func() bool { return change.Leaves || r.confirmed >= change.Number })
}

func (r *runner) receiveChange(ctx workflow.Context, change control.Change) {
	if !strings.HasPrefix(change.From, r.in.Run+"-") && keepsLimits(ctx) {
		r.changeControls(ctx, refused(ctx, run.SignalControlChange, "only the run's own workflows send it"))
		return
	}
	i := slices.IndexFunc(r.links, func(k *childLink) bool { return k.id == change.From })
	if i < 0 {
		i = len(r.links)
		r.links = append(r.links, &childLink{id: change.From})
		child := r.links[i]
		workflow.Go(ctx, func(ctx workflow.Context) { r.keepInSync(ctx, child) })
	}
	r.links[i].number = change.Number
	r.links[i].left = change.Leaves
	if change.Joins {
		r.links[i].controls = nil
	}
	r.changeControls(ctx, change)
}

func (r *runner) keepInSync(ctx workflow.Context, child *childLink) {
	for sent := -1; ; {
		await(ctx, func() bool { return sent < r.changes })
		sent = r.changes
		if child.left {
			return
		}
		if err := r.sendSnapshot(ctx, child); err != nil {
			return // it has ended
		}
	}
}

// sendSnapshot sends a child what has changed since its last snapshot.
func (r *runner) sendSnapshot(ctx workflow.Context, child *childLink) error {
	controls := r.ForChild()
	same := child.controls != nil && child.confirmed == child.number && controls.Equal(*child.controls)
	if same && skipsRepeats(ctx) {
		return nil
	}
	snapshot := control.NewSnapshot(controls, child.controls, child.number)
	child.controls = &controls
	child.confirmed = child.number

	// All that one workflow task sends must fit in one request to the server.
	size := run.Size(snapshot)
	hasRoom := func() bool { return r.sending == 0 || r.sending+size <= run.MaxPayload }
	if !hasRoom() && keepsLimits(ctx) {
		await(ctx, hasRoom)
	}
	r.sending += size
	defer func() { r.sending -= size }()
	return workflow.SignalExternalWorkflow(ctx, child.id, "", run.SignalControlSnapshot, snapshot).Get(ctx, nil)
}

// skipsRepeats is false in the replay of a run of the first release, which sent every child a snapshot for each change
// of any.
func skipsRepeats(ctx workflow.Context) bool {
	return hasChange(ctx, "skip-repeated-bulletins")
}
