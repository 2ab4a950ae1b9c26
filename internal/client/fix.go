package client

import (
	"cmp"
	"context"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// FixRequest is Request for a fix of a run's findings: those with the given ids, or by default those that stand.
func (c Client) FixRequest(ctx context.Context, r *Run, ids []string, o Options) (intake.Request, error) {
	o.Type = run.TypeFix
	request := o.request()
	if err := r.AimFix(&request, ids); err != nil {
		return request, err
	}
	source, err := c.SourceOf(ctx, r)
	if err != nil {
		return request, err
	}
	line := CommandLine{Command: "synod fix", Args: append([]string{r.ID}, ids...), Flags: o.flags()}
	request, err = c.Configure(source, request, line)
	if err != nil {
		return request, err
	}
	return c.Complete(request, line)
}

// AimFix makes a request one for the fix of this run's findings.
func (r *Run) AimFix(request *intake.Request, ids []string) (err error) {
	request.FixOf, err = r.Record()
	if err != nil {
		return err
	}
	request.Findings, err = findingsToFix(request.FixOf, ids)
	request.FindingsNamed = len(ids) > 0
	request.Task = cmp.Or(request.Task, r.Spec.Task)
	return err
}

func findingsToFix(r *record.Record, ids []string) ([]run.Statement, error) {
	if !r.State.Closed() {
		return nil, fault.Usage("run %s has not ended", r.ID).Next("%s", r.Next())
	}
	var findings []run.Statement
	for _, id := range ids {
		matching := r.FindingsLike(id)
		if len(matching) != 1 {
			return nil, fault.Usage("%q names %d of the findings of run %s", id, len(matching), r.ID).
				Next("see their ids in `synod report %s`", r.ID)
		}
		findings = append(findings, matching[0])
	}
	if len(ids) > 0 {
		return findings, nil
	}
	if r.Commit != "" { // the findings of its planning are about the code before its work
		findings = r.VerifierFindings()
		if len(findings) == 0 {
			return nil, fault.Usage("the verifiers of run %s have no open finding", r.ID).Next("see `synod report %s`", r.ID)
		}
		return findings, nil
	}
	for _, f := range r.Findings {
		if f.Status == run.Confirmed {
			findings = append(findings, f.Statement)
		}
	}
	if len(findings) > 0 {
		return findings, nil
	}
	err := fault.Usage("run %s has no confirmed finding", r.ID)
	if len(r.Findings) == 0 && !slices.ContainsFunc(r.Earlier, analysis.Earlier.Open) {
		return nil, err.Next("name another run; `synod list` shows which have findings")
	}
	return nil, err.Next("name the findings to fix by their ids")
}
