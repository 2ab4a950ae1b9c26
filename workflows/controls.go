package workflows

import (
	"cmp"
	"slices"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

// maxControlsInInput is the size up to which a child gets the controls in its input. One workflow task can start many
// children, and all that it sends must fit in one request to the server.
const maxControlsInInput = 16 << 10

// controlSync keeps every child's copy of the controls in step with the root's. A workflow passes its children's
// changes up to its parent, and the controls down to its children, whenever they have changed. Signals between
// workflows can overtake each other, so each side has one on its way at a time.
type controlSync struct {
	// A parent counts the changes of its controls, and knows its children.
	changes int
	links   []*childLink
	// sending is the size of the snapshots that are on their way.
	sending int
	// A child knows the last of its changes that its parent has dealt with.
	confirmed int
	changing  bool
}

type childLink struct {
	id     string
	number int
	// left means that the child is ending, and detached that it was started in an earlier history.
	left, detached bool
	// controls and confirmed are what it was last sent. controls is nil if it needs a whole one.
	controls  *control.Controls
	confirmed int
	// told is the count of changes that has reached the child. unreachable means that it has ended.
	told        int
	unreachable bool
}

func (r *runner) controlsChanged() {
	r.changes++
	r.changed()
}

// syncControls listens to the workflow's children and to its parent.
func (r *runner) syncControls(ctx workflow.Context) {
	if r.isRoot() || keepsHistoryShort(ctx) {
		receiveEach(ctx, r, run.SignalControlChange, r.receiveChange)
	}
	if r.isRoot() {
		return
	}
	receiveEach(ctx, r, run.SignalControlSnapshot, func(_ workflow.Context, snapshot control.Snapshot) {
		r.Update(snapshot)
		r.confirmed = max(r.confirmed, snapshot.Number)
		r.in.Link.Detached = r.in.Link.Detached || snapshot.Detached
		r.changes++
	})
	if !r.in.Link.Informed {
		r.changeControls(ctx, control.Change{Joins: true}) // to be known, and to learn what the controls are
		r.in.Link.Informed = r.in.Link.Parent != ""
	}
	workflow.Go(ctx, r.reportIdleness)
}

// receiveEach handles the signals of one name in the order in which they came.
func receiveEach[Message any](ctx workflow.Context, r *runner, name string, handle func(workflow.Context, Message)) {
	options := workflow.SignalChannelOptions{Description: "Between the run's own workflows"}
	channel := workflow.GetSignalChannelWithOptions(ctx, name, options)
	r.signals = append(r.signals, channel)
	workflow.Go(ctx, func(ctx workflow.Context) {
		for {
			var message Message
			channel.Receive(ctx, &message)
			r.background++
			handle(ctx, message)
			r.background--
		}
	})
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
	parent := cmp.Or(r.in.Link.Parent, r.in.Run)
	sent := workflow.SignalExternalWorkflow(ctx, parent, "", run.SignalControlChange, change)
	if err := sent.Get(ctx, nil); err != nil {
		r.halt(ctx, run.Failed, "the workflow that started it is gone")
		return
	}
	await(ctx, func() bool { return change.Leaves || r.confirmed >= change.Number })
}

func (r *runner) receiveChange(ctx workflow.Context, change control.Change) {
	if !strings.HasPrefix(change.From, r.in.Run+"-") && keepsLimits(ctx) {
		r.changeControls(ctx, refused(ctx, run.SignalControlChange, "only the run's own workflows send it"))
		return
	}
	child := r.linkTo(ctx, change.From)
	child.left = change.Leaves
	if change.Joins {
		child.controls = nil
	}
	if r.isRoot() || !change.Joins && !change.Leaves {
		r.changeControls(ctx, change)
	}
	child.number = change.Number
	r.changes++
}

// linkTo finds a child's link, or makes one for a child that needs a whole snapshot.
func (r *runner) linkTo(ctx workflow.Context, id string) *childLink {
	if i := slices.IndexFunc(r.links, func(k *childLink) bool { return k.id == id }); i >= 0 {
		return r.links[i]
	}
	detached := slices.ContainsFunc(r.Detached, func(part string) bool { return run.WorkflowID(r.in.Run, part) == id })
	child := &childLink{id: id, detached: detached, told: -1}
	r.links = append(r.links, child)
	workflow.Go(ctx, func(ctx workflow.Context) { r.keepInSync(ctx, child) })
	return child
}

// passControls makes this workflow the one with which a new child deals, and gives it the controls if they are small.
func (r *runner) passControls(in *state.Input) {
	in.Link = state.Link{Parent: run.WorkflowID(r.in.Run, r.in.Part)}
	if controls := r.ForChild(); run.Size(controls) <= maxControlsInInput {
		in.Progress.Desk = controls
		in.Link.Informed = true
	}
}

// linkInformed links a child that has been started with those controls. Its first change may have come already.
func (r *runner) linkInformed(ctx workflow.Context, id string, given control.Controls) {
	if child := r.linkTo(ctx, id); child.controls == nil {
		child.controls = &given
	}
}

// unlink forgets a child that has ended, since a later one may have its id.
func (r *runner) unlink(id string) {
	r.links = slices.DeleteFunc(r.links, func(child *childLink) bool {
		child.left = child.left || child.id == id
		return child.id == id
	})
}

// childrenInSync reports whether no child waits for a snapshot.
func (r *runner) childrenInSync() bool {
	behind := func(child *childLink) bool { return child.told < r.changes && !child.left && !child.unreachable }
	return !slices.ContainsFunc(r.links, behind)
}

func (r *runner) keepInSync(ctx workflow.Context, child *childLink) {
	for {
		await(ctx, func() bool { return child.told < r.changes })
		telling := r.changes
		if child.left {
			return
		}
		if err := r.sendSnapshot(ctx, child); err != nil {
			child.unreachable = true
			return
		}
		child.told = telling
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
	snapshot.Detached = child.detached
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
	return hasOlderChange(ctx, "skip-repeated-bulletins")
}
