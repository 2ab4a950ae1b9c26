package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

// A verifier that is asked often enough passes anything, so a tree that one has rejected is not put to another.

// These bound the rejections and the failed checks in a build's state.
const maxRejected, maxFailures = 25, 100

// takeTree learns which files the commit has, and what earlier runs hold against them.
func (b builder) takeTree(ctx workflow.Context, list activities.CheckList) {
	if list.Tree != "" && hasOlderChange(ctx, "rejections-stand") {
		b.Build.Tree = list.Tree
		b.Build.Objections = list.Objections
	}
}

// needsVerifiers reports whether a verifier's word could make the commit pass.
func (b builder) needsVerifiers() bool { return !b.standing().BlockedBeforeReview() }

// keepRejection remembers the commit's reviews if they stand against it.
func (b builder) keepRejection(context string) {
	standing := b.standing()
	if b.Build.Tree == "" || b.Build.ReviewedBlind() || len(b.Build.Reviews) == 0 {
		return
	}
	if len(standing.Failed)+standing.Serious == 0 {
		return
	}
	b.Build.Rejected = append(b.Build.Rejected, build.RejectedTree{
		Commit: b.Build.Head(), Tree: b.Build.Tree, Context: context,
		Reason: standing.Shortfall(), Reviews: slices.Clone(b.Build.Reviews),
	})
	b.Build.Rejected = b.Build.Rejected[max(len(b.Build.Rejected)-maxRejected, 0):]
}

// repeatRejection gives the commit the reviews that have rejected its files before, and reports whether there are any.
func (b builder) repeatRejection(context string) bool {
	for _, rejected := range b.Build.Rejected {
		if rejected.Tree == b.Build.Tree && rejected.Context == context {
			b.dropGaps(run.KindVerify)
			b.Build.Reviews = slices.Clone(rejected.Reviews)
			b.Build.Repeated = true
			return true
		}
	}
	return false
}

// keepFailure remembers a failed check, so that it counts as flaky if it later passes on the same files.
// A hook is left out, since it may judge the commit's message.
func (b builder) keepFailure(result build.CheckResult) {
	if result.Passed || result.Hook || b.Build.Tree == "" || b.failedBefore(result.Check) {
		return
	}
	b.Build.Failures = append(b.Build.Failures, run.ShortDigest(b.Build.Tree, result.Check))
	b.Build.Failures = b.Build.Failures[max(len(b.Build.Failures)-maxFailures, 0):]
}

func (b builder) failedBefore(check string) bool {
	return slices.Contains(b.Build.Failures, run.ShortDigest(b.Build.Tree, check))
}
