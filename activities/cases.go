package activities

import (
	"context"

	"github.com/synod/synod/internal/cluster"
	"github.com/synod/synod/internal/consensus"
	"github.com/synod/synod/internal/evidence"
	"github.com/synod/synod/internal/lineage"
	"github.com/synod/synod/internal/plan"
	"github.com/synod/synod/internal/record"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// Matter says what a call is to be about.
type Matter struct {
	Kind run.Kind
	// Cases and Note are for a vote.
	Cases []string
	Note  string
}

// DocketOrder is the argument of Docket.
type DocketOrder struct {
	State
	Matter
}

func (a *Activities) texts(s State) (*record.Texts, error) {
	return record.Load(a.Home.Run(s.Run), s.Part, s.Progress)
}

// Docket writes down what a call is about.
func (a *Activities) Docket(_ context.Context, order DocketOrder) (run.Ref, error) {
	texts, err := a.texts(order.State)
	if err != nil {
		return run.Ref{}, err
	}
	docket := texts.Docket(order.Kind, order.Cases, order.Note)
	if err := texts.Err(); err != nil {
		return run.Ref{}, err
	}
	return store.PutByContent(texts.Folder, store.DocketsDir, docket)
}

// Cluster groups the claims with no model.
func (a *Activities) Cluster(_ context.Context, s State) ([][]string, error) {
	texts, err := a.texts(s)
	if err != nil {
		return nil, err
	}
	var findings []cluster.Finding
	for _, claim := range consensus.Groupable(s.Progress.Claims()) {
		findings = append(findings, cluster.Finding{ID: claim.ID, Author: claim.Worker, Text: texts.Statement(claim).Words(), Spans: claim.Spans})
	}
	return cluster.Group(findings, cluster.Threshold), nil
}

// Identified is the result of Identify.
type Identified struct {
	Identities []run.Identity `json:"identities,omitempty"`
	// Earlier holds what became of the last review's findings that have no case now.
	Earlier run.Ref `json:"earlier,omitzero"`
}

// Identify gives each case the id that it keeps from run to run, and applies the dismissals.
func (a *Activities) Identify(ctx context.Context, s State) (Identified, error) {
	texts, err := a.texts(s)
	if err != nil {
		return Identified{}, err
	}
	cases := make([]lineage.Case, len(s.Progress.Cases))
	for i, c := range s.Progress.Cases {
		for _, claim := range c.Members {
			cases[i] = append(cases[i], texts.Statement(claim))
		}
	}
	var resolved []run.Opinion
	for _, analysis := range texts.Analyses() {
		resolved = append(resolved, analysis.Resolved...)
	}
	var result Identified
	var earlier []run.Earlier
	err = withLibrary(ctx, texts.Folder, texts.Spec, nil, func(library *evidence.Library) {
		tracer := lineage.Tracer{Spec: texts.Spec, Locate: library.Check, Blind: len(texts.Analyses()) == 0}
		result.Identities = tracer.Identify(cases)
		earlier = tracer.Unraised(result.Identities, resolved, func(path string) bool {
			return len(texts.Spec.Scope) == 0 || plan.Matches(texts.Spec.Scope, path)
		})
	})
	if err == nil && len(earlier) > 0 {
		result.Earlier, err = store.PutJSON(texts.Folder, "earlier.json", earlier)
	}
	return result, err
}
