package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
)

// publishRevision pushes to the pull request's branch, and then tells its readers.
func (h handoff) publishRevision(ctx workflow.Context) error {
	request := activities.BranchRequest{Target: activities.Target{Run: h.in.Run}, Commit: h.Result}
	var pushed activities.PushedRevision
	tried, err := h.pushIfClear(ctx, func() (err error) {
		pushed, err = execute(ctx, activities.PushRevision, "onto the head", request)
		return err
	})
	if !tried {
		return err
	}
	if pushed.Moved != "" {
		return h.giveWay(pushed.Moved)
	}
	h.Parcel.Pushed = true
	h.changed()
	h.flush(ctx) // the replies are written from the record
	announced, _ := retryUntilHalted(ctx, h.runner, func() (activities.Opened, error) {
		return execute(ctx, activities.AnnounceRevision, "description and replies", request.Target)
	})
	h.Parcel.URL = announced.URL
	h.Parcel.Left = announced.Left
	return nil
}
