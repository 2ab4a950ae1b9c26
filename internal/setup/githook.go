package setup

import (
	"context"
	"fmt"
	"time"

	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/autoreview/queue"
	"github.com/synod/synod/internal/githook"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// GitHookPart is the part that ExamineGitHook reports on.
const GitHookPart = "git hook"

// ExamineGitHook says whether an installed hook still runs, and which branches lack the review of their commits.
func ExamineGitHook(ctx context.Context, home store.Home, repo run.Repository, limit autoreview.Amount) []Finding {
	location, err := githook.Locate(ctx, repo)
	if err != nil {
		return []Finding{Fault(GitHookPart, Warning, err)}
	}
	status, err := queue.StatusOf(home, repo, time.Now())
	if err != nil {
		return []Finding{Fault(GitHookPart, Warning, err)}
	}
	hook := Finding{Part: GitHookPart, Health: Healthy}
	hook.Detail = fmt.Sprintf("%s; today %d of %s, and $%.2f of $%.2f",
		location.Path, status.Spent.Reviews, text.Count(limit.Reviews, "review"), status.Spent.USD, limit.USD)
	if !location.Active() {
		hook.Health = Warning
		hook.Detail = "commits here are not reviewed, since " + location.Path + " does not call synod"
		hook.Fix = "run `synod install git`"
	}
	findings := []Finding{hook}
	for _, branch := range status.Branches {
		if branch.Run != "" {
			continue
		}
		f := Finding{Part: GitHookPart, Health: Healthy, Fix: branch.Notice.Next}
		f.Detail = fmt.Sprintf("the review of %s %s", branch.Name, branch.Notice)
		if branch.Notice.NeedsAttention() {
			f.Health = Warning
		}
		findings = append(findings, f)
	}
	return findings
}
