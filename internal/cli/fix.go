package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func newFixCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fix RUN [FINDING]...",
		Short: "Fix a run's findings; by default a review's confirmed ones, or a build's open ones",
		Args:  cobra.MinimumNArgs(1),
	}
	o := a.startFlags(cmd)
	o.checkFlag()
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, ids []string) (err error) {
		o.request.FixOf, err = r.Record()
		if err != nil {
			return err
		}
		o.request.Findings, err = findingsToFix(o.request.FixOf, ids)
		if err != nil {
			return err
		}
		o.request.Task = cmp.Or(o.request.Task, r.Spec.Task)
		o.args = append([]string{r.ID}, ids...)
		o.request.FindingsNamed = len(ids) > 0
		source, err := a.sourceOf(ctx, r)
		if err != nil {
			return err
		}
		return a.startIn(ctx, source, o, run.TypeFix, nil)
	})
	return cmd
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
	if len(findings) == 0 {
		return nil, fault.Usage("run %s has no confirmed finding", r.ID).Next("name the findings to fix by their ids")
	}
	return findings, nil
}
