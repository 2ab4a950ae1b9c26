package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/synod/synod/internal/handoff"
)

const (
	// wholePipeline names the check that stands for a pipeline whose jobs do not explain its state.
	wholePipeline = "pipeline"
	// maxChildDepth is how deep GitLab nests child pipelines.
	maxChildDepth = 2
)

// gitLabStates has the states of jobs, pipelines and commit statuses. Any other is still pending.
var gitLabStates = map[string]handoff.CheckState{
	"success": handoff.CheckPassed, "failed": handoff.CheckFailed,
	"canceled": handoff.CheckCancelled,
	"skipped":  handoff.CheckSkipped, "manual": handoff.CheckSkipped,
}

// runnerFaults are the reasons for a job's failure that say nothing about the code.
var runnerFaults = []string{
	"api_failure", "ci_quota_exceeded", "no_matching_runner", "runner_system_failure", "runner_unsupported",
	"scheduler_failure", "stuck_or_timeout_failure",
}

type pipeline struct {
	ID      int64  `json:"id"`
	Project int64  `json:"project_id"`
	SHA     string `json:"sha"`
	Ref     string `json:"ref"`
	Source  string `json:"source"`
	Status  string `json:"status"`
	URL     string `json:"web_url"`
}

// job is also a commit status, or a job that triggers another pipeline.
type job struct {
	ID           int64  `json:"id"`
	Name         string `json:"name"`
	Status       string `json:"status"`
	AllowFailure bool   `json:"allow_failure"`
	URL          string `json:"web_url"`
	Reason       string `json:"failure_reason"`
	// A commit status has these.
	Description string `json:"description"`
	TargetURL   string `json:"target_url"`
	Pipeline    int64  `json:"pipeline_id"`

	Downstream *pipeline `json:"downstream_pipeline"`
}

func (j job) check() handoff.Check {
	check := handoff.Check{
		ID: fmt.Sprint("job-", j.ID), Name: j.Name, State: cmp.Or(gitLabStates[j.Status], handoff.CheckPending),
		URL: cmp.Or(j.URL, j.TargetURL), Summary: summary(j.Description, j.Reason),
	}
	switch {
	case j.AllowFailure && (check.State == handoff.CheckFailed || check.State == handoff.CheckCancelled):
		check.State = handoff.CheckSkipped
	case check.State == handoff.CheckFailed && slices.Contains(runnerFaults, j.Reason):
		check.State = handoff.CheckCancelled
	}
	return check
}

func (g gitLab) Checks(ctx context.Context, commit string) ([]handoff.Check, error) {
	pipelines, err := g.pipelines(ctx, commit)
	if err != nil {
		return nil, err
	}
	external, err := g.commitStatuses(ctx, commit, pipelines)
	if err != nil {
		return nil, err
	}
	var checks []handoff.Check
	for _, p := range pipelines {
		jobs, err := g.jobs(ctx, p, maxChildDepth)
		if err != nil {
			return nil, err
		}
		for _, status := range external {
			isJob := slices.ContainsFunc(jobs, func(c handoff.Check) bool { return c.Name == status.Name })
			if status.Pipeline == p.ID && !isJob {
				jobs = append(jobs, status.check())
			}
		}
		checks = append(checks, p.explained(jobs)...)
	}
	for _, status := range external {
		isKnown := slices.ContainsFunc(checks, func(c handoff.Check) bool { return c.Name == status.Name })
		if status.Pipeline == 0 && !isKnown { // an older GitLab does not tell the pipeline
			checks = append(checks, status.check())
		}
	}
	return onePerName(checks), nil
}

// explained adds the pipeline itself if it is not green and no job says why, as after a mistake in its file.
func (p pipeline) explained(jobs []handoff.Check) []handoff.Check {
	isQuiet := func(state handoff.CheckState) bool {
		return state == handoff.CheckPassed || state == handoff.CheckSkipped
	}
	state := cmp.Or(gitLabStates[p.Status], handoff.CheckPending)
	if isQuiet(state) || slices.ContainsFunc(jobs, func(c handoff.Check) bool { return !isQuiet(c.State) }) {
		return jobs
	}
	return append(jobs, handoff.Check{
		ID: fmt.Sprint("pipeline-", p.ID), Name: wholePipeline, State: state, URL: p.URL,
		Summary: fmt.Sprintf("The pipeline has the status %q, which none of its jobs explains.", p.Status),
	})
}

// pipelines has the latest of each kind. That of a merge request may run in a fork, or on the merged result, and then
// only the merge request leads to it.
func (g gitLab) pipelines(ctx context.Context, commit string) ([]pipeline, error) {
	found, err := pages[pipeline](ctx, g, g.path("pipelines?sha=%s", url.QueryEscape(commit)))
	if err != nil {
		return nil, err
	}
	merges, err := pages[mergeRequest](ctx, g, g.path("repository/commits/%s/merge_requests", url.PathEscape(commit)))
	if err != nil && !hasStatus(err, http.StatusNotFound) {
		return nil, err
	}
	for _, m := range merges {
		if m.SHA != commit {
			continue
		}
		head, err := g.headPipeline(ctx, m.IID, commit)
		if err != nil {
			return nil, err
		}
		if head != nil && !slices.ContainsFunc(found, func(p pipeline) bool { return p.ID == head.ID }) {
			found = append(found, *head)
		}
	}
	return newest(found, func(p pipeline) (string, int64) { return p.Source + " " + p.Ref, p.ID }), nil
}

type gitLabCommit struct {
	Parents []string `json:"parent_ids"`
}

// headPipeline is nil while the merge request still shows the pipeline of an earlier head.
func (g gitLab) headPipeline(ctx context.Context, number int, commit string) (*pipeline, error) {
	m, err := g.mergeRequest(ctx, number)
	head := m.HeadPipeline
	if err != nil || head == nil || head.SHA == commit {
		return head, err
	}
	path := fmt.Sprintf("projects/%d/repository/commits/%s", head.Project, url.PathEscape(head.SHA))
	merged, err := get[gitLabCommit](ctx, g.cli, path)
	if err != nil && !hasStatus(err, http.StatusNotFound) {
		return nil, err
	}
	if len(merged.Parents) < 2 || merged.Parents[1] != commit {
		return nil, nil
	}
	return head, nil
}

// commitStatuses also asks the forks in which a pipeline has run. GitLab lists the jobs among them.
func (g gitLab) commitStatuses(ctx context.Context, commit string, pipelines []pipeline) ([]job, error) {
	var statuses []job
	asked := map[int64]bool{}
	for _, p := range pipelines {
		if asked[p.Project] {
			continue
		}
		asked[p.Project] = true
		path := fmt.Sprintf("projects/%d/repository/commits/%s/statuses", p.Project, url.PathEscape(commit))
		listed, err := pages[job](ctx, g, path)
		if err != nil {
			return nil, err
		}
		statuses = append(statuses, listed...)
	}
	return newest(statuses, func(j job) (string, int64) { return fmt.Sprint(j.Pipeline, " ", j.Name), j.ID }), nil
}

// jobs includes those of child pipelines, under the name of the job that has started them.
func (g gitLab) jobs(ctx context.Context, p pipeline, depth int) ([]handoff.Check, error) {
	path := fmt.Sprintf("projects/%d/pipelines/%d/", p.Project, p.ID)
	jobs, err := pages[job](ctx, g, path+"jobs")
	if err != nil {
		return nil, err
	}
	var checks []handoff.Check
	for _, j := range jobs {
		check := j.check()
		check.Job, check.Project = j.ID, p.Project
		checks = append(checks, check)
	}
	triggers, err := pages[job](ctx, g, path+"bridges")
	if err != nil {
		return nil, err
	}
	for _, trigger := range triggers {
		checks = append(checks, trigger.check())
		child := trigger.Downstream
		if child == nil || child.Project != p.Project || trigger.AllowFailure || depth == 0 {
			continue
		}
		below, err := g.jobs(ctx, *child, depth-1)
		if err != nil {
			return nil, err
		}
		for _, check := range below {
			check.Name = trigger.Name + " / " + check.Name
			checks = append(checks, check)
		}
	}
	return checks, nil
}

func (g gitLab) jobPath(check handoff.Check, action string) string {
	if check.Project == 0 {
		return g.path("jobs/%d/%s", check.Job, action)
	}
	return fmt.Sprintf("projects/%d/jobs/%d/%s", check.Project, check.Job, action)
}

func (g gitLab) CheckLog(ctx context.Context, check handoff.Check) (string, error) {
	return g.readLog(ctx, check, g.jobPath(check, "trace"))
}

func (g gitLab) Rerun(ctx context.Context, check handoff.Check) error {
	return g.rerun(ctx, check, g.jobPath(check, "retry"))
}
