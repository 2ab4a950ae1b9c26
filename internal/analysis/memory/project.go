package memory

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/workspace"
)

// ProposeFor is Propose with the dismissals of all the repository's branches, and with the checkout's rules.
func ProposeFor(ctx context.Context, source workspace.Source, latest []analysis.Dismissal) ([]Proposal, error) {
	project := config.Project{Root: source.Root}
	own, err := project.Dismissals()
	if err != nil {
		return nil, err
	}
	others, err := OtherDismissals(ctx, source, own)
	if err != nil {
		return nil, err
	}
	var all []analysis.Dismissal
	for _, other := range slices.Backward(others) {
		all = append(all, other.Dismissal)
	}
	rules, err := project.Rules()
	if err != nil {
		return nil, err
	}
	return Propose(latest, append(all, own...), rules), nil
}
