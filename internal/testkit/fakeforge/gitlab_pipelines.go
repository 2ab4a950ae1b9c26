package fakeforge

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/synod/synod/internal/handoff"
)

var gitLabStatuses = map[handoff.CheckState]string{
	handoff.CheckPending: "running", handoff.CheckPassed: "success", handoff.CheckFailed: "failed",
	handoff.CheckCancelled: "canceled", handoff.CheckSkipped: "skipped",
}

// pipeline holds the checks of one commit, and has the id of the first.
type pipeline struct {
	ID      int    `json:"id"`
	Project int    `json:"project_id"`
	SHA     string `json:"sha"`
	Ref     string `json:"ref"`
	Source  string `json:"source"`
	Status  string `json:"status"`
}

type gitLabJob struct {
	ID          int    `json:"id"`
	Name        string `json:"name"`
	Status      string `json:"status"`
	URL         string `json:"web_url,omitempty"`
	Description string `json:"description,omitempty"`
	Pipeline    int    `json:"pipeline_id,omitempty"`
}

func (g *gitLab) latestChecks(commit string) []*Check {
	return slices.DeleteFunc(slices.Clone(g.state.Checks), func(c *Check) bool {
		return c.Commit != commit || !g.state.isLatest(c)
	})
}

// pipelineOf is nil without checks. The head of a merge request gets the kinds that no search by commit finds: from a
// fork one that runs there, and otherwise, if it merges, one on the merged result.
func (g *gitLab) pipelineOf(commit string) *pipeline {
	first := find(g.state.Checks, func(c *Check) bool { return c.Commit == commit })
	if first == nil {
		return nil
	}
	made := &pipeline{ID: first.ID, Project: upstreamProject.ID, SHA: commit, Ref: "branch", Source: "push"}
	made.Status = gitLabStatuses[handoff.CheckPassed]
	for _, c := range g.latestChecks(commit) {
		if c.State == handoff.CheckFailed || c.State == handoff.CheckPending {
			made.Status = gitLabStatuses[c.State]
		}
	}
	pull := find(g.state.Pulls, func(p *Pull) bool { return p.State == handoff.PullOpen && g.head(p) == commit })
	if pull == nil {
		return made
	}
	made.Project, made.Ref, made.Source = sourceOf(pull).ID, g.pullRef(pull), "merge_request_event"
	if !pull.inFork() && g.merges[commit] == "" {
		g.merges[commit], _ = g.mergeResult(pull) // with a conflict the pipeline runs on the head
	}
	if g.merges[commit] != "" {
		made.SHA, made.Ref = g.merges[commit], fmt.Sprintf("refs/merge-requests/%d/merge", pull.Number)
	}
	return made
}

// headPipeline stays that of an earlier head until the new one has its own.
func (g *gitLab) headPipeline(p *Pull) *pipeline {
	own := g.pipelineOf(g.head(p))
	if own != nil {
		return own
	}
	for _, c := range slices.Backward(g.state.Checks) {
		if merged := g.merges[c.Commit]; merged != "" {
			stale := g.pipelineOf(c.Commit)
			stale.SHA, stale.Ref = merged, fmt.Sprintf("refs/merge-requests/%d/merge", p.Number)
			return stale
		}
	}
	return nil
}

func (g *gitLab) listPipelines(r request) response {
	sha := r.URL.Query().Get("sha")
	found := g.pipelineOf(sha)
	if found == nil || found.SHA != sha || found.Project != projectOf(r).ID {
		return page(r, []pipeline{})
	}
	return page(r, []pipeline{*found})
}

func (g *gitLab) commit(r request) response {
	parents, err := g.git("rev-parse", r.PathValue("sha")+"^@")
	if err != nil {
		return refusal(http.StatusNotFound)
	}
	return ok(struct {
		Parents []string `json:"parent_ids"`
	}{strings.Fields(parents)})
}

func (g *gitLab) mergesOfCommit(r request) response {
	return page(r, each(g.state.allPulls(), func(p *Pull) bool { return g.head(p) == r.PathValue("sha") }, g.showMerge))
}

// isHere reports whether a check's pipeline has run in the project that is asked.
func (g *gitLab) isHere(r request, c *Check) bool {
	return c != nil && g.pipelineOf(c.Commit).Project == projectOf(r).ID
}

func (g *gitLab) jobs(r request) response {
	first := find(g.state.Checks, func(c *Check) bool { return c.ID == r.id() })
	if !g.isHere(r, first) {
		return refusal(http.StatusNotFound)
	}
	return page(r, each(g.latestChecks(first.Commit), func(c *Check) bool { return !c.External }, showJob))
}

func showJob(c *Check) gitLabJob {
	url := fmt.Sprintf("https://%s/%s/-/jobs/%d", gitLabHost, gitLabProject, c.ID)
	return gitLabJob{ID: c.ID, Name: c.Name, Status: gitLabStatuses[c.State], URL: url}
}

// statuses has the jobs that ran on the commit itself, and what outside services have reported.
func (g *gitLab) statuses(r request) response {
	sha := r.PathValue("sha")
	ran := g.pipelineOf(sha)
	listed := func(c *Check) bool { return ran.Project == projectOf(r).ID && (c.External || ran.SHA == sha) }
	return page(r, each(g.latestChecks(sha), listed, func(c *Check) gitLabJob {
		status := gitLabJob{ID: c.ID, Name: c.Name, Status: gitLabStatuses[c.State], Pipeline: ran.ID}
		if c.External {
			status.Description = c.Log
		}
		return status
	}))
}

// trace has the sections and the colours of a real one.
func (g *gitLab) trace(r request) response {
	job := g.state.job(r.id())
	if !g.isHere(r, job) {
		return refusal(http.StatusNotFound)
	}
	const trace = "\x1b[0Ksection_start:1:step_script\r\x1b[0K\x1b[31m%s\x1b[0;m\nsection_end:2:step_script\r\x1b[0K"
	return ok(plainText(fmt.Sprintf(trace, job.Log)))
}

func (g *gitLab) retry(r request) response {
	if !g.isHere(r, g.state.job(r.id())) {
		return refusal(http.StatusNotFound)
	}
	again := g.state.rerun(r.id())
	if again == nil {
		return refusal(http.StatusForbidden)
	}
	return response{status: http.StatusCreated, body: showJob(again)}
}
