package workflows

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// waitFor blocks until a signal has ended the waits, or their time has come.
func (r *runner) waitFor(ctx workflow.Context, waits ...control.Wait) {
	retrying := waits[0].For == run.ForRetry
	if r.in.Policy.CI && waits[0].Cause == "" && !retrying {
		why := fmt.Sprintf("under --ci nothing waits, and it would for %s: %s", waits[0].For, waits[0].Detail)
		r.halt(ctx, run.Failed, strings.TrimSuffix(why, ": "))
		return
	}
	if r.in.Policy.Automatic && waits[0].For != run.ForLimit && !retrying {
		why := fmt.Sprintf("an automatic review cannot wait, and this one needs to (%s): %s", waits[0].For, waits[0].Detail)
		r.halt(ctx, run.Failed, strings.TrimSuffix(why, ": "))
		return
	}
	for i := range waits {
		waits[i].Stage = r.Build.Stage
	}
	open := func() bool { return slices.ContainsFunc(waits, r.IsOpen) }
	over := func() bool { return r.halted != nil || !open() }
	first := waits[0]
	if first.Worker != "" {
		r.Working--
	}
	r.blocked = append(r.blocked, &waits)
	if keepsHistoryShort(ctx) {
		r.changed() // so that a child's own timeline shows the wait
	}
	r.changeControls(ctx, control.Change{Opens: waits, Idle: r.idleOnceOpen(waits)})
	switch {
	case first.Until.IsZero():
		await(ctx, over)
	case retrying:
		sleep(ctx, first.Until.Sub(now(ctx)), "a failed step waits for its next try", over)
	default:
		summary := fmt.Sprintf("%s waits for its %s to end", first.Worker, cmp.Or(string(first.Cause), "usage limit"))
		sleep(ctx, first.Until.Sub(now(ctx)), summary, over)
	}
	r.blocked = slices.DeleteFunc(r.blocked, func(other *[]control.Wait) bool { return other == &waits })
	if first.Worker != "" {
		r.Working++
	}
	r.changed()
	if open() {
		r.changeControls(ctx, control.Change{Closes: waits})
	}
}
