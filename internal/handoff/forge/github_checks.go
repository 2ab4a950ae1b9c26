package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/synod/synod/internal/handoff"
)

// actionsApp makes the check runs that are jobs, under the same ids.
const actionsApp = "github-actions"

// gitHubStates has the conclusions of check runs and the states of commit statuses. Any other is still pending.
var gitHubStates = map[string]handoff.CheckState{
	"success": handoff.CheckPassed,
	"failure": handoff.CheckFailed, "error": handoff.CheckFailed, "timed_out": handoff.CheckFailed,
	"cancelled": handoff.CheckCancelled, "stale": handoff.CheckCancelled, "startup_failure": handoff.CheckCancelled,
	"neutral": handoff.CheckSkipped, "skipped": handoff.CheckSkipped,
}

type checkRun struct {
	ID         int64  `json:"id"`
	Name       string `json:"name"`
	Conclusion string `json:"conclusion"`
	URL        string `json:"html_url"`
	Output     struct {
		Title   string `json:"title"`
		Summary string `json:"summary"`
	} `json:"output"`
	App struct {
		Slug string `json:"slug"`
	} `json:"app"`
	Suite struct {
		ID int64 `json:"id"`
	} `json:"check_suite"`
}

type commitStatus struct {
	ID          int64  `json:"id"`
	Context     string `json:"context"`
	State       string `json:"state"`
	Description string `json:"description"`
	URL         string `json:"target_url"`
}

type workflowRun struct {
	Suite    int64  `json:"check_suite_id"`
	Workflow int64  `json:"workflow_id"`
	Event    string `json:"event"`
}

func (g gitHub) Checks(ctx context.Context, commit string) ([]handoff.Check, error) {
	runs, err := g.checkRuns(ctx, commit)
	if err != nil {
		return nil, err
	}
	path := g.path("commits/%s/status?per_page=100", url.PathEscape(commit))
	statuses, err := paginate[commitStatus](ctx, g.cli, "--jq", ".statuses[]", path)
	if err != nil {
		return nil, err
	}
	var checks []handoff.Check
	for _, r := range runs {
		check := handoff.Check{
			ID: fmt.Sprint("run-", r.ID), Name: r.Name, State: cmp.Or(gitHubStates[r.Conclusion], handoff.CheckPending),
			URL: r.URL, Summary: summary(r.Output.Title, r.Output.Summary),
		}
		if r.App.Slug == actionsApp {
			check.Job = r.ID
		}
		checks = append(checks, check)
	}
	for _, s := range statuses {
		checks = append(checks, handoff.Check{
			ID: fmt.Sprint("status-", s.ID), Name: s.Context, State: cmp.Or(gitHubStates[s.State], handoff.CheckPending),
			URL: s.URL, Summary: summary(s.Description),
		})
	}
	return onePerName(checks), nil
}

// checkRuns leaves out what a later run of the same workflow has replaced. GitHub does so only within one suite.
func (g gitHub) checkRuns(ctx context.Context, commit string) ([]checkRun, error) {
	path := g.path("commits/%s/check-runs?filter=latest&per_page=100", url.PathEscape(commit))
	runs, err := paginate[checkRun](ctx, g.cli, "--jq", ".check_runs[]", path)
	names := map[string]bool{}
	for _, r := range runs {
		names[r.Name] = true
	}
	if err != nil || len(names) == len(runs) {
		return runs, err
	}
	path = g.path("actions/runs?head_sha=%s&per_page=100", url.QueryEscape(commit))
	workflows, err := paginate[workflowRun](ctx, g.cli, "--jq", ".workflow_runs[]", path)
	if err != nil && !hasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return nil, err
	}
	origins := map[int64]string{}
	for _, w := range workflows {
		origins[w.Suite] = fmt.Sprint(w.Workflow, " ", w.Event)
	}
	return newest(runs, func(r checkRun) (string, int64) {
		return cmp.Or(origins[r.Suite.ID], fmt.Sprint(r.Suite.ID)) + "\n" + r.Name, r.Suite.ID
	}), nil
}

func (g gitHub) CheckLog(ctx context.Context, check handoff.Check) (string, error) {
	path := g.path("actions/jobs/%d/logs", check.Job)
	// A recent gh prints no log with colours unless it is told to, and an older one does not know the flag.
	log, err := g.readLog(ctx, check, "--allow-escape-sequences", path)
	if err != nil && strings.Contains(err.Error(), "unknown flag") {
		return g.readLog(ctx, check, path)
	}
	return log, err
}

func (g gitHub) Rerun(ctx context.Context, check handoff.Check) error {
	return g.rerun(ctx, check, g.path("actions/jobs/%d/rerun", check.Job))
}
