package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/workspace"
)

// part has the flags with which diff and apply choose among a run's work.
type part struct {
	stage    string
	findings []string
}

func (p *part) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.stage, "stage", "", "only the stage with this `ID`, verified or not")
	cmd.Flags().StringSliceVar(&p.findings, "finding", nil,
		"the test and the fix of the proven finding with this `ID` (repeatable)")
}

// chosenWork is the change from base to commit or, if it has proven findings, that of their proofs.
type chosenWork struct {
	base, commit string
	proven       []analysis.Finding
}

func (p *part) choose(r *client.Run, current *record.Record) (chosen chosenWork, err error) {
	switch {
	case len(p.findings) == 0:
		chosen.base, chosen.commit, err = r.Work(p.stage)
	case p.stage != "":
		err = fault.Usage("--stage and --finding name different work").Next("give only one of them")
	default:
		chosen.base = current.Snapshot.Commit
		chosen.proven, err = client.ProvenFindings(current, p.findings)
	}
	return chosen, err
}

// commits needs a repository that has the run's objects.
func (w chosenWork) commits(ctx context.Context, source workspace.Source) (base, commit string, err error) {
	if len(w.proven) == 0 {
		return w.base, w.commit, nil
	}
	commit, err = client.JoinProofs(ctx, source, w.proven)
	return w.base, commit, err
}
