package workflows

import (
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run/control"
)

// checkAside runs the result's checks on a commit that is not the build's own, such as a merge, and leaves the build's
// receipts as they are. It reports false after an obstacle or a halt.
func (b builder) checkAside(ctx workflow.Context, base, commit string) (results []build.CheckResult, finished bool) {
	b.aside = commit
	request := activities.CheckListRequest{
		Run: b.in.Run, Purpose: build.OfResult, Base: base, Commit: commit,
		Approval: b.Approval, Contract: b.Supervision.Contract, Releases: b.releases(),
	}
	if request.Contract.Path != "" {
		request.Purpose = build.OfContract
	}
	list, err := execute(ctx, activities.ListChecks, b.summary(), request)
	if b.handleObstacle(ctx, control.Obstacle{}, err) {
		return nil, false
	}
	for i, id := range list.Checks {
		if strings.HasPrefix(id, build.HookPrefix) { // a commit hook judges only what the executor commits
			continue
		}
		result, ran := b.runCheck(ctx, list, i, false)
		if ran && !result.Passed {
			result, ran = b.runCheck(ctx, list, i, true)
		}
		if !ran {
			return results, false
		}
		results = append(results, result)
	}
	return results, true
}

// failingAmong lists the checks that have failed, and that the user has not waived.
func (b builder) failingAmong(results []build.CheckResult) []string {
	return plan.Assess(build.State{Receipts: results}, b.Waivers).Failing
}
