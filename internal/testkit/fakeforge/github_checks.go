package fakeforge

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/synod/synod/internal/handoff"
)

// gitHubConclusions has a job's status and conclusion, and the state of a commit status.
var gitHubConclusions = map[handoff.CheckState]struct{ job, external string }{
	handoff.CheckPending:   {`"status": "in_progress", "conclusion": null`, "pending"},
	handoff.CheckPassed:    {`"status": "completed", "conclusion": "success"`, "success"},
	handoff.CheckFailed:    {`"status": "completed", "conclusion": "failure"`, "failure"},
	handoff.CheckCancelled: {`"status": "completed", "conclusion": "cancelled"`, "error"},
	handoff.CheckSkipped:   {`"status": "completed", "conclusion": "skipped"`, "success"},
}

// checkPage puts a page of a commit's latest checks under a key.
func (g gitHub) checkPage(r request, key string, external bool, show func(*Check) json.RawMessage) response {
	served := page(r, each(g.state.Checks, func(c *Check) bool {
		return c.Commit == r.PathValue("commit") && c.External == external && g.state.isLatest(c)
	}, show))
	items, _ := json.Marshal(served.body) // plain data
	served.body = map[string]json.RawMessage{key: items}
	return served
}

func quote(s string) []byte {
	quoted, _ := json.Marshal(s) // plain data
	return quoted
}

func (g gitHub) checkRuns(r request) response {
	const run = `{"id": %d, "name": %s, %s, "html_url": "https://github.com/acme/calc/actions/runs/1/job/%[1]d",
		"output": {"title": null, "summary": null}, "app": {"slug": "github-actions"}, "check_suite": {"id": 1}}`
	return g.checkPage(r, "check_runs", false, func(c *Check) json.RawMessage {
		return fmt.Appendf(nil, run, c.ID, quote(c.Name), gitHubConclusions[c.State].job)
	})
}

func (g gitHub) statuses(r request) response {
	const status = `{"id": %d, "context": %s, "state": %q, "description": %s, "target_url": null}`
	return g.checkPage(r, "statuses", true, func(c *Check) json.RawMessage {
		return fmt.Appendf(nil, status, c.ID, quote(c.Name), gitHubConclusions[c.State].external, quote(c.Log))
	})
}

func (g gitHub) redirectToLog(r request) response {
	if g.state.job(r.id()) == nil {
		return refusal(http.StatusNotFound)
	}
	return response{http.StatusFound, plainText(""), http.Header{"Location": {fmt.Sprint("/logs/", r.id())}}}
}

// log has the times and the colours of a real one.
func (g gitHub) log(r request) response {
	var log strings.Builder
	for line := range strings.Lines(g.state.job(r.id()).Log) {
		fmt.Fprintf(&log, "2026-01-02T03:04:05.0000000Z \x1b[31m%s\x1b[0m\n", strings.TrimSuffix(line, "\n"))
	}
	return ok(plainText(log.String()))
}

func (g gitHub) rerun(r request) response {
	if g.state.rerun(r.id()) == nil {
		return refusal(http.StatusForbidden)
	}
	return response{status: http.StatusCreated, body: struct{}{}}
}
