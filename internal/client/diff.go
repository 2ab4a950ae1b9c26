package client

import (
	"context"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/workspace"
)

// Part chooses among a run's work. The zero value means its whole result.
type Part struct {
	Stage string
	// Findings name proven findings, by the starts of their ids.
	Findings []string
}

// ChosenWork is the change from one commit to another or, if it has proven findings, that of their proofs.
type ChosenWork struct {
	Proven       []analysis.Finding
	base, commit string
}

// Choose looks a part of the run's work up.
func (r *Run) Choose(current *record.Record, p Part) (chosen ChosenWork, err error) {
	switch {
	case len(p.Findings) == 0:
		chosen.base, chosen.commit, err = r.Work(p.Stage)
	case p.Stage != "":
		err = fault.Usage("--stage and --finding name different work").Next("give only one of them")
	default:
		chosen.base = current.Snapshot.Commit
		chosen.Proven, err = ProvenFindings(current, p.Findings)
	}
	return chosen, err
}

// Commits needs a repository that has the run's objects.
func (w ChosenWork) Commits(ctx context.Context, source workspace.Source) (base, commit string, err error) {
	if len(w.Proven) == 0 {
		return w.base, w.commit, nil
	}
	commit, err = JoinProofs(ctx, source, w.Proven)
	return w.base, commit, err
}

// SourceOf is the repository in which a run's commits are to be found.
func (c Client) SourceOf(ctx context.Context, r *Run) (workspace.Source, error) {
	here, _ := c.Source(ctx) // outside any, it is the run's own
	return r.Source(ctx, here)
}

// Diff is a part of a run's work as a patch.
func (c Client) Diff(ctx context.Context, r *Run, p Part) (report.DiffOutcome, error) {
	current, err := r.Record()
	if err != nil {
		return report.DiffOutcome{}, err
	}
	chosen, err := r.Choose(current, p)
	if err != nil {
		return report.DiffOutcome{}, err
	}
	source, err := c.SourceOf(ctx, r)
	if err != nil {
		return report.DiffOutcome{}, err
	}
	base, commit, err := chosen.Commits(ctx, source)
	if err != nil {
		return report.DiffOutcome{}, err
	}
	patch, err := source.Patch(ctx, base, commit)
	return report.DiffOutcome{Base: base, Commit: commit, Patch: string(patch)}, err
}
